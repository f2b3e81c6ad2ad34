import {readAddress, writeAddress} from "./address.js";
import {byId, Debounced, download, element, find, notify} from "./dom.js";
import {Draft, stemOf} from "./draft.js";
import {contentsOf, Opener} from "./files.js";
import {Pins} from "./pins.js";
import {asProblem, start} from "./server.js";
import {fileStudy, searchStudy, tuneStudy} from "./studies.js";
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
    this.drafts = {scenario: new Draft(), plan: new Draft(), cluster: new Draft()};
    const {scenario, plan, cluster} = this.drafts;
    /** @type {(changes: import("./server.js").Changes) => void} */
    const apply = (changes) => {
      scenario.set(changes);
      this.views.select("run");
      byId("tab-run").focus();
    };
    const whatIf = new WhatIf(scenario, schema);
    /** @type {Record<string, import("./task.js").Task>} */
    this.tasks = {
      run: whatIf.task,
      compare: new Pins(whatIf, (source) => this.open("scenario", source)).task,
      search: searchStudy(scenario, schema, apply),
      tune: tuneStudy(scenario, apply),
      plan: fileStudy("plan", plan),
      cluster: fileStudy("cluster", cluster),
    };
    // Browsers limit how often the address may be replaced.
    this.remember = new Debounced(100, () => this.writeAddress());
    this.views = new Tabs(byId("views"), () => {
      this.showView();
      this.remember.soon();
    });
    for (const draft of Object.values(this.drafts)) draft.on("settled", () => this.remember.soon());
    for (const task of Object.values(this.tasks)) task.addEventListener("change", () => this.showView());
    new Opener(scenario, schema, (kind, source) => this.open(kind, source)).listen();
    this.offerExamples();
    this.offerDownloads();
    addEventListener("hashchange", () => this.readAddress());
  }

  /** The kind of file that the selected view reads. */
  get kind() {
    return kindNames.find((kind) => kinds[kind].view === this.views.selected) ?? "scenario";
  }

  /** @param {Kind} kind @param {Source} source */
  open(kind, source) {
    notify();
    this.drafts[kind].open(source);
    this.views.select(kinds[kind].view);
  }

  /**
   * Opens the address's files; or else the one that the server was started with; or else examples.
   * @param {import("./server.js").Start["file"]} file
   */
  async begin(file) {
    const sources = Object.fromEntries(kindNames.map((kind) => [kind, this.firstSource(kind)]));
    const contents = file && (await contentsOf(file));
    const kind = kindNames.find((name) => name === contents) ?? "scenario";
    if (file) sources[kind] = {name: stemOf(file.name), text: file.text};
    this.views.select(kinds[kind].view);
    this.readAddress(sources);
  }

  /** @private @param {Kind} kind @returns {Source} */
  firstSource(kind) {
    const example = this.examples.find(({name}) => name === kinds[kind].firstExample);
    return example ? sourceOf(example) : {name: kind, text: ""};
  }

  /** @private @param {Record<string, Source>} fallbacks */
  readAddress(fallbacks = {}) {
    const {view, sources} = readAddress(kindNames);
    for (const kind of kindNames) {
      const source = sources[kind] ?? fallbacks[kind];
      if (source) this.drafts[kind].open(source);
    }
    this.views.select(view);
  }

  /** @private */
  writeAddress() {
    const inUse = kindNames.filter(
      (kind) =>
        kind === "scenario" || kind === this.kind || this.drafts[kind].source.text !== this.firstSource(kind).text,
    );
    writeAddress({
      view: this.views.selected,
      sources: Object.fromEntries(inUse.map((kind) => [kind, this.drafts[kind].source])),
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
      download(`${this.drafts[this.kind].source.name}-${view}.html`, this.tasks[view].report.html, "text/html");
    };
  }
}

byId("dismiss").onclick = () => notify();
byId("skip").onclick = (event) => {
  // Following the link would replace the fragment, which holds the scenario.
  event.preventDefault();
  byId("results").focus();
};
start()
  .then((answer) => {
    byId("version").textContent = answer.version;
    return new Page(answer).begin(answer.file);
  })
  .catch((error) => notify(asProblem(error).message));
