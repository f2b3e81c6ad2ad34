import {button, byId, element, find, notify} from "./dom.js";
import {figuresOf} from "./figures.js";
import {asProblem, edit, run} from "./server.js";
import {study} from "./studies.js";

/** @typedef {import("./draft.js").Source} Source */
/**
 * @typedef {object} Pin
 * @property {string} name
 * @property {string} summary
 * @property {Record<string, string>} settings
 * @property {Source} source As it was written, to go back to.
 * @property {string} standalone The same with no other file named, since designs from different folders run together.
 */

const storageKey = "trainsim.pins";

/** Designs that are kept to be compared. They last as long as the browser's tab. */
export class Pins {
  /** @param {import("./what_if.js").WhatIf} whatIf @param {(source: Source) => void} open */
  constructor(whatIf, open) {
    this.whatIf = whatIf;
    this.open = open;
    /** @type {Pin[]} */
    this.pins = JSON.parse(sessionStorage.getItem(storageKey) ?? "[]");
    this.task = study("compare", (task, options) => {
      const files = Object.fromEntries(
        this.pins.map(({standalone}, index) => [`design-${String(index + 1).padStart(3, "0")}.yaml`, standalone]),
      );
      task.start({command: "compare", files, arguments: options});
    });
    whatIf.task.addEventListener(
      "change",
      () => (find("#pin", HTMLButtonElement).disabled = whatIf.task.state !== "done"),
    );
    byId("pin-form").onsubmit = (event) => {
      event.preventDefault();
      this.add().catch((error) => notify(asProblem(error).message));
    };
    this.show();
  }

  /** @private */
  async add() {
    const {draft, result} = this.whatIf;
    const {source} = draft;
    const nameBox = find("#pin-name", HTMLInputElement);
    const settings = Object.fromEntries(this.whatIf.form.settings);
    const wanted = nameBox.value.trim() || this.nameFor(`${result.gpus.total} ${result.gpus.type}`, settings);
    nameBox.value = "";
    const {text} = await run(draft.request("show"));
    let name = wanted;
    for (let copy = 2; this.has(name); copy += 1) name = `${wanted} (${copy})`;
    const standalone = (await edit(text, {name: JSON.stringify(name)})).text;
    const figures = figuresOf(result)
      .map((figure) => figure.join(" "))
      .join(" · ");
    const summary = `${result.model?.name ?? source.name}; ${result.layout}\n${figures}`;
    this.keep([...this.pins, {name, summary, settings, source, standalone}]);
  }

  /**
   * A design goes by its GPUs; or, if another has the same, also by the first setting that tells them apart.
   * @private @param {string} gpus @param {Record<string, string>} settings
   */
  nameFor(gpus, settings) {
    const twin = this.pins.find(({name}) => name === gpus);
    const key = twin && Object.keys(settings).find((each) => each !== "name" && settings[each] !== twin.settings[each]);
    return key ? `${gpus} (${key.split(".").pop()} ${settings[key]})` : gpus;
  }

  /** @private @param {string} name */
  has(name) {
    return this.pins.some((pin) => pin.name === name);
  }

  /** @private @param {Pin[]} pins */
  keep(pins) {
    this.pins = pins;
    this.task.outdate();
    this.show();
    sessionStorage.setItem(storageKey, JSON.stringify(pins));
  }

  /** @private */
  show() {
    byId("pin-count").textContent = this.pins.length > 0 ? String(this.pins.length) : "";
    find("#compare form button", HTMLButtonElement).disabled = this.pins.length < 2;
    byId("pins").replaceChildren(
      ...this.pins.map((pin) =>
        element(
          "li",
          {},
          element("div", {}, element("strong", {}, pin.name), element("p", {className: "note"}, pin.summary)),
          Object.assign(
            button("Open", () => this.open(pin.source)),
            {ariaLabel: `Open ${pin.name}`},
          ),
          Object.assign(
            button("Remove", () => {
              this.keep(this.pins.filter((other) => other !== pin));
              byId("tab-compare").focus();
            }),
            {ariaLabel: `Remove ${pin.name}`},
          ),
        ),
      ),
    );
  }
}
