// Makes sense of the files that are chosen or dropped.

import {fitsInAddress} from "./address.js";
import {namesFile, withCompanions} from "./companions.js";
import {byId, find, notify} from "./dom.js";
import {stemOf, valueAt} from "./draft.js";
import {schemaAt} from "./form.js";
import {withLinesInWords} from "./report.js";
import {asProblem, edit, largestRequestBytes, Problem, run} from "./server.js";

/** @typedef {import("./server.js").Kind} Kind */
/** @typedef {import("./server.js").TextFile} TextFile */
/** @typedef {Kind | "model" | "platform" | "foreign"} Contents */

/** @type {[Contents, string[]][]} The first that has one of its keys in a file tells what the file is. */
const telltaleKeys = [
  ["model", ["model_type", "architectures", "num_hidden_layers"]],
  ["plan", ["candidates", "work"]],
  ["cluster", ["jobs", "history"]],
  ["scenario", ["platform", "base", "training.global_batch"]],
  ["platform", ["gpu"]],
];

/** @type {(file: TextFile) => Promise<Contents>} */
export async function contentsOf({name, text}) {
  if (!/\.(ya?ml|json)$/i.test(name)) return "foreign";
  const parsed = await edit(text).catch(() => undefined);
  if (!parsed && /\.json$/i.test(name)) return "foreign";
  // YAML that does not parse goes to the editor, where it can be mended.
  if (!parsed) return "scenario";
  return telltaleKeys.find(([, keys]) => keys.some((key) => valueAt(parsed.tree, key) !== undefined))?.[0] ?? "foreign";
}

/** @type {(file: File) => Promise<TextFile>} */
async function read(file) {
  if (file.size > largestRequestBytes) {
    throw new Problem({
      message: `${file.name} is more than the 16 MiB that the page takes. \`trainsim import\` reads longer logs.`,
    });
  }
  return {name: file.name, text: await file.text()};
}

/**
 * A Hugging Face config.json as the map that a scenario has for a model, with what the command line would say of it.
 * @type {(config: TextFile) => Promise<{model: string, name: string, remarks: string[]}>}
 */
async function modelFrom(config) {
  const text =
    "{platform: {gpu: h100-sxm, nodes: 1}, model: config.json, training: {sequence_length: 1024, global_batch: 8}}";
  const request = {command: "show", text, beside: {"config.json": config.text}};
  const [standalone, {result}] = await Promise.all([run({...request, arguments: ["--yaml"]}), run(request)]);
  const {tree} = await edit(config.text);
  const named = stemOf(config.name) === "config" ? valueAt(tree, "model_type") : stemOf(config.name);
  return {
    model: JSON.stringify(valueAt((await edit(standalone.text)).tree, "model")),
    name: String(named ?? "model"),
    remarks: remarksOf(result),
  };
}

/** @type {(result: {warnings?: string[], notes?: string[]}) => string[]} */
const remarksOf = ({warnings = [], notes = []}) =>
  [...warnings.map((line) => `Warning: ${line}`), ...notes].map(withLinesInWords);

/** @type {(contents: Contents) => contents is Kind} */
const isEditable = (contents) => contents === "scenario" || contents === "plan" || contents === "cluster";

/** The import dialog's words for the command line's options. */
const boxLabels = {"--gpus": "Number of GPUs", "--gpu": "GPU", "--model": "Model", "--set": "Another key"};

export class Opener {
  /**
   * @param {Record<Kind, import("./draft.js").Draft>} drafts
   * @param {import("./server.js").Schema} schema
   * @param {(kind: Kind, source: import("./draft.js").Source) => Promise<void>} open
   * @param {() => Kind} shownKind
   */
  constructor(drafts, schema, open, shownKind) {
    this.drafts = drafts;
    this.shownKind = shownKind;
    this.open = open;
    this.dialog = find("#import", HTMLDialogElement);
    this.form = find("#import-form", HTMLFormElement);
    for (const [list, key] of [
      ["import-models", "model"],
      ["import-gpus", "platform.gpu"],
    ]) {
      byId(list).append(...(schemaAt(schema, key)["x-choices"] ?? []).map((name) => new Option(name)));
    }
    byId("import-cancel").onclick = () => this.dialog.close();
  }

  /** Takes files from the button, and from a drop anywhere on the page. */
  listen() {
    const chooser = find("#files", HTMLInputElement);
    /** @type {(files: FileList | null | undefined) => void} */
    const take = (files) => {
      Promise.all([...(files ?? [])].map(read))
        .then((texts) => this.take(texts))
        .catch((error) => notify(asProblem(error).message));
    };
    byId("open").onclick = () => chooser.click();
    chooser.onchange = () => {
      take(chooser.files);
      chooser.value = "";
    };
    for (const type of /** @type {const} */ (["dragover", "dragleave", "drop"])) {
      document.addEventListener(type, (event) => {
        if (!event.dataTransfer?.types.includes("Files")) return;
        event.preventDefault();
        document.body.classList.toggle("dropping", type === "dragover");
        if (type === "drop") take(event.dataTransfer.files);
      });
    }
  }

  /** @private @param {TextFile[]} dropped */
  async take(dropped) {
    notify();
    const kinds = await Promise.all(dropped.map(contentsOf));
    const kindOf = (/** @type {TextFile} */ file) => kinds[dropped.indexOf(file)];
    const isNamed = (/** @type {TextFile} */ file) =>
      dropped.some((other) => other !== file && kindOf(other) !== "foreign" && namesFile(other.text, file.name));
    const leading = dropped.filter((file) => !isNamed(file));
    const shown = this.drafts[this.shownKind()].source;
    const texts = [shown.text, ...Object.values(shown.files ?? {})];
    if (leading.every(({name}) => texts.some((text) => namesFile(text, name))) && dropped.length > 0)
      return this.openWith(this.shownKind(), shown, dropped);

    const config = leading.find((file) => kindOf(file) === "model");
    const model = config && (await modelFrom(config));
    if (leading.some((file) => kindOf(file) === "foreign")) {
      this.form.reset();
      const files = dropped.filter((file) => file !== config);
      return this.import(files, model ? [`--set=model=${model.model}`] : [], model?.remarks ?? []);
    }
    for (const file of leading) {
      const kind = kindOf(file);
      if (isEditable(kind)) await this.openWith(kind, {name: stemOf(file.name), text: file.text}, dropped);
    }
    const platform = leading.find((file) => kindOf(file) === "platform");
    if (platform) {
      await this.replace("platform", JSON.stringify((await edit(platform.text)).tree));
      notify(`The platform is now that of ${platform.name}, and trainsim chooses the layout.`);
    }
    if (config && model) {
      await this.replace("model", model.model, model.name);
      notify(`The model is now that of ${config.name}, and trainsim chooses the layout.`, ...model.remarks);
    }
  }

  /** @private @param {Kind} kind @param {import("./draft.js").Source} source @param {TextFile[]} dropped */
  async openWith(kind, source, dropped) {
    const whole = withCompanions(source, dropped);
    await this.open(kind, whole);
    if (!fitsInAddress(whole.files))
      notify("The files that it names are too large for the address, so drop them again after a reload.");
  }

  /** @private @param {string} key @param {string} value @param {string} [name] The scenario's from now on. */
  async replace(key, value, name) {
    const {scenario} = this.drafts;
    await scenario.edits;
    // A map would merge with what a base file has, so the base is merged in first.
    const hasBase = scenario.written("base");
    const whole = hasBase ? (await run(scenario.request("show", ["--yaml"]))).text : scenario.withoutExampleComment();
    const without = await edit(whole, {
      [key]: null,
      ...(name ? {name: null} : {}),
      "training.micro_batch": null,
      "training.recompute": null,
    });
    const {text} = await edit(without.text, {[key]: value, parallelism: "auto"});
    await this.open("scenario", {...scenario.source, text, name: name ?? scenario.source.name});
  }

  /**
   * Asks for what the files do not tell.
   * @private @param {TextFile[]} files @param {string[]} given @param {string[]} remarks
   */
  async import(files, given, remarks) {
    const answers = [...this.form.querySelectorAll("input")].filter(({value}) => value.trim());
    try {
      const {text, result} = await run({
        command: "import",
        files: Object.fromEntries(files.map((file) => [file.name, file.text])),
        arguments: [...given, ...answers.map(({name, value}) => `${name}=${value.trim()}`)],
      });
      this.dialog.close();
      if (!result.scenario)
        return notify(
          `${files[0].name} is a topology. \`trainsim import\` makes a platform of it, which a scenario can name.`,
        );
      await this.open("scenario", {name: stemOf(files[0].name), text});
      const ignored = result.not_modelled.length > 0 ? [`Not modelled: ${result.not_modelled.join(", ")}.`] : [];
      notify(`Imported ${files.map(({name}) => name).join(", ")}.`, ...remarks, ...remarksOf(result), ...ignored);
    } catch (error) {
      const {message} = asProblem(error);
      if (!this.dialog.open && !/--(model|gpus?|set)\b/.test(message)) throw error;
      byId("import-problem").textContent = Object.entries(boxLabels).reduce(
        (text, [option, label]) => text.replace(new RegExp(`${option}\\b`, "g"), `“${label}”`),
        message,
      );
      this.form.onsubmit = (event) => {
        event.preventDefault();
        this.import(files, given, remarks);
      };
      if (!this.dialog.open) this.dialog.showModal();
    }
  }
}
