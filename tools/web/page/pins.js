import {fitsInAddress, parsed} from "./address.js";
import {withBareNames} from "./companions.js";
import {button, byId, element, find, notify} from "./dom.js";
import {isMap} from "./draft.js";
import {figuresOf} from "./figures.js";
import {asProblem, edit, run} from "./server.js";
import {Study} from "./studies.js";
import {dollars} from "./units.js";

/** @typedef {import("./draft.js").Source} Source */
/**
 * @typedef {object} Pin
 * @property {string} name The user's, or empty.
 * @property {string} gpus
 * @property {string} summary
 * @property {Record<string, string>} keys What `standalone` says.
 * @property {Source} source As it was written, to go back to.
 * @property {string} standalone The same with its bases merged in, since designs from different folders run together.
 */

const storageKey = "trainsim.pins";
const mostKeysInName = 3;

/** @type {(tree: unknown, prefix?: string) => [string, string][]} */
const flattened = (tree, prefix = "") =>
  Object.entries(isMap(tree) ? tree : {}).flatMap(([key, value]) =>
    isMap(value) ? flattened(value, `${prefix}${key}.`) : [[prefix + key, String(value)]],
  );

/** @type {(stored: unknown) => Pin[]} */
const pinsIn = (stored) =>
  (Array.isArray(stored) ? stored : []).filter(
    (pin) =>
      isMap(pin?.keys) &&
      [pin.name, pin.gpus, pin.summary, pin.standalone, pin.source?.text].every((text) => typeof text === "string"),
  );

/** @type {(a: Pin, b: Pin) => boolean} */
const areAlike = (a, b) => a.standalone === b.standalone && a.name === b.name;

/**
 * A design goes by its GPUs, and by the settings that tell it from others on the same GPUs.
 * @type {(pins: Pin[]) => string[]}
 */
function namesOf(pins) {
  /** @type {string[]} */
  const names = [];
  for (const pin of pins) {
    const twins = pins.filter(({gpus}) => gpus === pin.gpus);
    const own = Object.entries(pin.keys)
      .filter(([key, value]) => key !== "name" && twins.some((twin) => twin.keys[key] !== value))
      .filter(([key]) => !key.startsWith("model.") || twins.every((twin) => twin.keys.model === pin.keys.model))
      .map(([key, value]) => `${key.replace(/\.base$/, "").replace(/^.*\./, "")} ${value}`);
    const apart = own.length > 0 ? ` (${own.slice(0, mostKeysInName).join("; ")})` : "";
    const wanted = pin.name || pin.gpus + apart;
    let name = wanted;
    for (let copy = 2; names.includes(name); copy += 1) name = `${wanted} (${copy})`;
    names.push(name);
  }
  return names;
}

/** @type {(result: any, model: string | null) => string} */
function summaryOf(result, model) {
  const {basis, unit_price_usd: price} = result.cost;
  const priced = `${dollars(price)} ${basis === "rented" ? "a GPU-hour" : "a node"}`;
  const figures = figuresOf(result).map((figure) => figure.join(" "));
  return `${[model, result.layout, priced].filter(Boolean).join("; ")}\n${figures.join(" · ")}`;
}

/**
 * Designs that are kept to be compared. The address holds them, and so does the browser, for an address that does not.
 * Event: "change".
 */
export class Pins extends EventTarget {
  /** @param {import("./what_if.js").WhatIf} whatIf @param {(source: Source) => void} open */
  constructor(whatIf, open) {
    super();
    this.whatIf = whatIf;
    this.open = open;
    /** @type {Pin[]} */
    this.pins = [];
    /** The user asked for a pin before the result had come. */
    this.isWanted = false;
    /** @type {Study} */
    this.task = new Study("compare", (options) => this.compare(options));
    whatIf.addEventListener("result", () => this.isWanted && this.pin());
    whatIf.draft.on("editing", () => (byId("pinned").textContent = ""));
    whatIf.task.addEventListener("change", () => {
      if (whatIf.task.state === "failed" || whatIf.task.state === "cancelled") this.isWanted = false;
    });
    byId("pin-form").onsubmit = (event) => {
      event.preventDefault();
      this.pin();
    };
    this.show();
  }

  /** For the address, which cannot hold large files. */
  stored() {
    if (this.pins.length === 0) return undefined;
    return this.pins.map((pin) =>
      fitsInAddress(pin.source.files) ? pin : {...pin, source: {...pin.source, files: undefined}},
    );
  }

  /**
   * Adds the pins of an address to those that are here.
   * @param {unknown} stored
   */
  restore(stored) {
    const found = pinsIn(stored ?? (this.pins.length > 0 ? [] : parsed(localStorage.getItem(storageKey))));
    const added = found.filter((pin) => !this.pins.some((other) => areAlike(pin, other)));
    if (added.length === 0) return;
    this.pins.push(...added);
    this.task.outdate();
    this.show();
  }

  pin() {
    const {result, task} = this.whatIf;
    this.isWanted = !result && task.state === "running";
    if (result) this.add(result).catch((error) => notify(asProblem(error).message));
    else if (!this.isWanted) notify("Only a design that has a result can be pinned.");
  }

  /** @private @param {any} result */
  async add(result) {
    const {draft} = this.whatIf;
    const {source} = draft;
    const nameBox = find("#pin-name", HTMLInputElement);
    const name = nameBox.value.trim();
    nameBox.value = "";
    const {text: standalone} = await run(draft.request("show", ["--yaml"]));
    // A model that was dropped goes by the name of its file.
    const model = result.model.name === "custom" ? source.name : result.model.name;
    const keys = {...(model && {model}), ...Object.fromEntries(flattened((await edit(standalone)).tree))};
    const gpus = `${result.gpus.total} ${result.gpus.type}`;
    const pin = {name, gpus, summary: summaryOf(result, model), keys, source, standalone};
    // A design is pinned once. Pinning it again under a name only renames it.
    const known = this.pins.find((other) => other.standalone === standalone);
    const renamed = {...pin, name: name || (known?.name ?? "")};
    this.keep(known ? this.pins.map((other) => (other === known ? renamed : other)) : [...this.pins, pin]);
    byId("pinned").textContent = `Pinned. ${this.pins.length < 2 ? "Change something, and pin again." : ""}`;
  }

  /** @private @param {string[]} options */
  async compare(options) {
    const names = namesOf(this.pins);
    /** @type {Record<string, string>} */
    const files = {};
    /** @type {Record<string, string>} */
    const beside = {};
    this.task.stop("running");
    try {
      for (const [index, {standalone, source}] of [...this.pins].entries()) {
        const design = `design-${String(index + 1).padStart(3, "0")}`;
        const own = source.files ?? {};
        // Two designs may have different files of one name.
        const text = withBareNames(standalone, Object.keys(own), `${design}-`);
        for (const [name, contents] of Object.entries(own)) beside[`${design}-${name}`] = contents;
        files[`${design}.yaml`] = (await edit(text, {name: JSON.stringify(names[index])})).text;
      }
    } catch (error) {
      return this.task.fail(asProblem(error));
    }
    if (this.task.state !== "running") return;
    const answer = await this.task.start({command: "compare", files, beside, arguments: options});
    const [searches] = this.task.boxes;
    if (searches.checked || !this.task.report.node.textContent?.includes("--best-layouts") || !answer) return;
    const search = () => {
      searches.checked = true;
      this.task.retry();
    };
    this.task.offers.append(button("Compare again, each with its best layout", search));
  }

  /** @private @param {Pin[]} pins */
  keep(pins) {
    this.pins = pins;
    byId("removed").replaceChildren();
    this.task.outdate();
    this.show();
    this.dispatchEvent(new Event("change"));
    localStorage.setItem(storageKey, JSON.stringify(this.stored() ?? []));
  }

  /** @private @param {Pin} pin @param {string} name */
  row(pin, name) {
    const remove = () => {
      this.keep(this.pins.filter((other) => other !== pin));
      const putBack = button(`Put back ${name}`, () => {
        this.keep([...this.pins, pin]);
        byId("tab-compare").focus();
      });
      byId("removed").append(putBack);
      putBack.focus();
    };
    return element(
      "li",
      {},
      element("div", {}, element("strong", {}, name), element("p", {className: "note"}, pin.summary)),
      Object.assign(
        button("Open", () => this.open(pin.source)),
        {ariaLabel: `Open ${name}`},
      ),
      Object.assign(button("Remove", remove), {ariaLabel: `Remove ${name}`}),
    );
  }

  /** @private */
  show() {
    const names = namesOf(this.pins);
    byId("pin-count").textContent = this.pins.length > 0 ? String(this.pins.length) : "";
    find("#compare form button", HTMLButtonElement).disabled = this.pins.length < 2;
    byId("pins").replaceChildren(...this.pins.map((pin, index) => this.row(pin, names[index])));
  }
}
