// Makes sense of the files that are chosen or dropped.

import {byId, find, notify} from "./dom.js";
import {stemOf, valueAt} from "./draft.js";
import {schemaAt} from "./form.js";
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
  return {name: file.name.replace(/[^\w.-]/g, "_").replace(/^[.-]/, "_"), text: await file.text()};
}

/**
 * A Hugging Face config.json, as the map that a scenario has for a model.
 * @type {(config: TextFile) => Promise<string>}
 */
async function modelFrom(config) {
  const text =
    "{platform: {gpu: h100-sxm, nodes: 1}, model: config.json, training: {sequence_length: 1024, global_batch: 8}}";
  const standalone = await run({command: "show", text, files: {"config.json": config.text}});
  return JSON.stringify(valueAt((await edit(standalone.text)).tree, "model"));
}

export class Opener {
  /**
   * @param {import("./draft.js").Draft} scenario
   * @param {import("./server.js").Schema} schema
   * @param {(kind: Kind, source: import("./draft.js").Source) => void} open
   */
  constructor(scenario, schema, open) {
    this.scenario = scenario;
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

  /** @private @param {TextFile[]} files */
  async take(files) {
    notify();
    const contents = await Promise.all(files.map(contentsOf));
    const config = files[contents.indexOf("model")];
    if (contents.includes("foreign")) {
      this.form.reset();
      const model = config ? [`--set=model=${await modelFrom(config)}`] : [];
      return this.import(
        files.filter((file) => file !== config),
        model,
      );
    }
    for (const [index, {name, text}] of files.entries()) {
      const kind = contents[index];
      if (kind === "scenario" || kind === "plan" || kind === "cluster") this.open(kind, {name: stemOf(name), text});
    }
    const platform = files[contents.indexOf("platform")];
    if (platform) await this.replace("platform", JSON.stringify((await edit(platform.text)).tree), platform);
    if (config) await this.replace("model", await modelFrom(config), config);
  }

  /** @private @param {string} key @param {string} value @param {TextFile} file */
  async replace(key, value, file) {
    const {scenario} = this;
    await scenario.edits;
    // A map would merge with what a base file has, so the base is merged in first.
    const whole = scenario.written("base") ? (await run(scenario.request("show"))).text : scenario.source.text;
    const without = await edit(whole, {
      [key]: null,
      name: null,
      "training.micro_batch": null,
      "training.recompute": null,
    });
    const {text} = await edit(without.text, {[key]: value, parallelism: "auto"});
    this.open("scenario", {...scenario.source, text, name: stemOf(file.name)});
    notify(`The ${key} is now that of ${file.name}, and trainsim chooses the layout.`);
  }

  /**
   * Asks for what the files do not tell.
   * @private @param {TextFile[]} files @param {string[]} given
   */
  async import(files, given) {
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
      this.open("scenario", {name: stemOf(files[0].name), text});
      const ignored = result.not_modelled.length > 0 ? [`Not modelled: ${result.not_modelled.join(", ")}.`] : [];
      notify(
        `Imported ${files.map(({name}) => name).join(", ")}.`,
        ...result.warnings.map((/** @type {string} */ line) => `Warning: ${line}`),
        ...ignored,
        ...(result.notes ?? []),
      );
    } catch (error) {
      const {message} = asProblem(error);
      if (!this.dialog.open && !/--(model|gpus?|set)\b/.test(message)) throw error;
      byId("import-problem").textContent = message;
      this.form.onsubmit = (event) => {
        event.preventDefault();
        this.import(files, given);
      };
      if (!this.dialog.open) this.dialog.showModal();
    }
  }
}
