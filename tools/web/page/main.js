import {readAddress, writeAddress} from "./address.js";
import {byId, Debounced, download, element, find, notify} from "./dom.js";
import {Draft, stemOf} from "./draft.js";
import {contentsOf, Opener} from "./files.js";
import {Pins} from "./pins.js";
import {searchStudy} from "./search.js";
import {asProblem, start} from "./server.js";
import {fileStudy, tuneStudy} from "./studies.js";
import {Tabs} from "./tabs.js";
import {WhatIf} from "./what_if.js";

/** @typedef {import("./server.js").Kind} Kind */
/** @typedef {import("./server.js").Example} Example */
/** @typedef {import("./draft.js").Source} Source */

/** @type {Record<Kind, {view: string, inputs: string, heading: string, firstExample: string}>} */
const kinds = {
  scenario: {view: "run", inputs: "scenario-inputs", heading: "Scenarios", firstExample: "llama3-70b.yaml"},
  plan: {view: "plan", inputs: "plan-editor", heading: "Plans", firstExample: "plans/quotes.yaml"},
  cluster: {
    view: "cluster",
    inputs: "cluster-editor",
    heading: "Shared clusters",
    firstExample: "cluster/notebooks.yaml",
  },
};
const kindNames = /** @type {Kind[]} */ (Object.keys(kinds));

/** @type {(example: Example) => Source} */
const sourceOf = ({name, text}) => ({name: stemOf(name), text, example: name});

class Page {
  /** @param {import("./server.js").Start} start */
  constructor({examples, schema}) {
    this.examples = examples;
    this.drafts = {scenario: new Draft(examples), plan: new Draft(examples), cluster: new Draft(examples)};
    /** What is open where the address says nothing. */
    this.usualSources = Object.fromEntries(kindNames.map((kind) => [kind, this.firstSource(kind)]));
    const {scenario, plan, cluster} = this.drafts;
    /** @type {(changes: import("./server.js").Changes) => void} */
    const apply = (changes) => {
      scenario.replace(changes);
      this.goTo("run");
    };
    const whatIf = new WhatIf(scenario, schema, (command) => this.followAdvice(command));
    /** @type {Pins} */
    this.pins = new Pins(whatIf, (source) => this.open("scenario", source).then(() => this.goTo("run")));
    /** @type {Record<string, import("./studies.js").Study>} */
    this.studies = {
      compare: this.pins.task,
      search: searchStudy(whatIf, schema, apply),
      tune: tuneStudy(scenario, apply),
      plan: fileStudy("plan", plan),
      cluster: fileStudy("cluster", cluster),
    };
    /** @type {Record<string, import("./task.js").Task>} */
    this.tasks = {run: whatIf.task, ...this.studies};
    // Browsers limit how often the address may be replaced.
    this.remember = new Debounced(100, () => this.writeAddress());
    this.views = new Tabs(byId("views"), (view) => {
      if (this.studies[view]?.isOwed) this.studies[view].retry();
      this.showView();
      this.remember.soon();
    });
    for (const draft of Object.values(this.drafts)) {
      draft.on("settled", () => this.remember.soon());
      draft.on("replacing", () => this.addToHistory());
    }
    for (const task of Object.values(this.tasks)) task.addEventListener("change", () => this.showView());
    for (const study of Object.values(this.studies)) study.addEventListener("change", () => this.remember.soon());
    this.pins.addEventListener("change", () => this.writeAddress());
    const open = (/** @type {Kind} */ kind, /** @type {Source} */ source) => this.open(kind, source);
    new Opener(this.drafts, schema, open, () => this.kind).listen();
    this.offerExamples();
    this.offerDownloads();
    addEventListener("popstate", () => this.readAddress(Boolean(history.state?.isOurs)));
    byId("inputs").onkeydown = ({key}) => {
      if (key === "Escape") this.goTo(this.views.selected);
    };
  }

  /** The kind of file that the selected view reads. */
  get kind() {
    return kindNames.find((kind) => kinds[kind].view === this.views.selected) ?? "scenario";
  }

  /**
   * What was open before stays in the history, for Back.
   * @param {Kind} kind @param {Source} source
   */
  async open(kind, source) {
    notify();
    await this.drafts[kind].edits;
    this.addToHistory();
    this.drafts[kind].open(source);
    this.views.select(kinds[kind].view);
  }

  /** @private */
  addToHistory() {
    this.writeAddress();
    history.pushState(history.state, "");
  }

  /** @private @param {string} view */
  goTo(view) {
    this.views.select(view);
    byId(`tab-${view}`).focus();
  }

  /** @private @param {string} command @returns {void} */
  followAdvice(command) {
    if (command === "compare") return this.pins.pin();
    this.goTo(command);
    this.studies[command].retry();
  }

  /**
   * Opens the address's files; or else the one that the server was started with; or else examples.
   * @param {import("./server.js").Start["file"]} file
   */
  async begin(file) {
    const contents = file && (await contentsOf(file));
    const kind = kindNames.find((name) => name === contents) ?? "scenario";
    if (file) this.usualSources[kind] = "kind" in file ? sourceOf(file) : {name: stemOf(file.name), text: file.text};
    this.views.select(kinds[kind].view);
    this.readAddress(false);
  }

  /** @private @param {Kind} kind @returns {Source} */
  firstSource(kind) {
    const example = this.examples.find(({name}) => name === kinds[kind].firstExample);
    return example ? sourceOf(example) : {name: kind, text: ""};
  }

  /** @private @param {boolean} isStepInHistory Then the pins stay as they are, so that Back loses none. */
  readAddress(isStepInHistory) {
    const {view, sources, pins, studies} = readAddress(kindNames);
    notify();
    for (const kind of kindNames) {
      const source = sources[kind] ?? this.usualSources[kind];
      const {text, name, files} = this.drafts[kind].source;
      if (source.text !== text || source.name !== name || Boolean(source.files) !== Boolean(files))
        this.drafts[kind].open(source);
    }
    if (!isStepInHistory) this.pins.restore(pins);
    for (const study of Object.values(this.studies)) study.restore(studies);
    this.views.select(view || this.views.selected);
  }

  /** @private */
  writeAddress() {
    this.remember.cancel();
    const inUse = kindNames.filter(
      (kind) =>
        kind === "scenario" || kind === this.kind || this.drafts[kind].source.text !== this.firstSource(kind).text,
    );
    writeAddress({
      view: this.views.selected,
      sources: Object.fromEntries(inUse.map((kind) => [kind, this.drafts[kind].source])),
      pins: this.pins.stored(),
      studies: Object.fromEntries(Object.values(this.studies).flatMap((study) => study.fields())),
    });
  }

  /** @private */
  showView() {
    const {name, example} = this.drafts[this.kind].source;
    document.body.dataset.view = this.views.selected;
    document.title = `${name} – trainsim`;
    for (const kind of kindNames) byId(kinds[kind].inputs).hidden = kind !== this.kind;
    const isUntouched = this.examples.some(
      (other) => other.name === example && other.text === this.drafts[this.kind].source.text,
    );
    find("#examples", HTMLSelectElement).value = isUntouched ? (example ?? "") : "";
    find("#download-report", HTMLButtonElement).disabled = this.tasks[this.views.selected].state !== "done";
  }

  /** @private */
  offerExamples() {
    const menu = find("#examples", HTMLSelectElement);
    for (const kind of kindNames) {
      const names = this.examples.filter((example) => example.kind === kind).map(({name}) => name);
      names.sort((a, b) => Number(a.includes("/")) - Number(b.includes("/")) || a.localeCompare(b));
      menu.append(
        element(
          "optgroup",
          {label: kinds[kind].heading},
          ...names.map((name) => new Option(name.replace(/\.yaml$/, ""), name)),
        ),
      );
    }
    menu.onchange = () => {
      const example = this.examples.find(({name}) => name === menu.value);
      if (example) this.open(example.kind, sourceOf(example));
    };
  }

  /** @private */
  offerDownloads() {
    byId("download-yaml").onclick = async () => {
      const draft = this.drafts[this.kind];
      await draft.edits;
      download(`${draft.source.name}.yaml`, draft.source.text, "application/yaml");
    };
    byId("download-report").onclick = () => {
      const view = this.views.selected;
      const {name} = this.drafts[this.kind].source;
      download(`${name}-${view}.html`, this.tasks[view].report.forDownload(name), "text/html");
    };
  }
}

byId("dismiss").onclick = () => notify();
byId("to-results").onclick = () => byId("results").focus();
byId("to-inputs").onclick = () => byId("inputs").focus();
start()
  .then((answer) => {
    byId("version").textContent = answer.version;
    return new Page(answer).begin(answer.file);
  })
  .catch((error) => notify(asProblem(error).message));
