import {button, byId, element} from "./dom.js";
import {compact, duration, percent, rounded} from "./units.js";

/** @type {(value: number | null | undefined, format: (value: number) => string) => string} */
const known = (value, format) => (typeof value === "number" ? format(value) : "–");

/**
 * The few numbers of a `run` result that are watched while a slider moves, as labels and texts.
 * @type {(result: any) => [string, string][]}
 */
export const figuresOf = ({step, run, memory, cost}) => [
  ["Step", known(step?.time_s, duration)],
  ["MFU", known(step?.mfu, percent)],
  ["Goodput", known(run?.goodput?.mean, percent)],
  run?.is_window ? ["Tokens", known(run.tokens, compact)] : ["Time", known(run?.wall_time_s?.mean, duration)],
  ["Cost", known(cost?.run_usd, (usd) => `$${compact(usd)}`)],
  [
    "Memory",
    memory?.fits === false ? "too big" : known(memory?.reserved_bytes, (bytes) => `${rounded(bytes / 1e9)} GB`),
  ],
];

const figuresOfStep = 2;

/** The row of figures above the result. Each label is a button that shows what the figure means. */
export class Figures {
  /** @param {(term: string) => string} meaningOf */
  constructor(meaningOf) {
    this.meaningOf = meaningOf;
    this.list = byId("figures");
    this.meaning = byId("meaning");
    this.tiles = figuresOf({}).map(([label, text]) => {
      const name = button(label, () => this.explain(name), "term");
      name.setAttribute("aria-expanded", "false");
      name.setAttribute("aria-controls", this.meaning.id);
      return {name, value: element("dd", {}, text)};
    });
    this.list.append(...this.tiles.map(({name, value}) => element("div", {}, element("dt", {}, name), value)));
  }

  /** @param {any} result */
  show(result) {
    for (const [index, [label, text]] of figuresOf(result).entries()) {
      const {name, value} = this.tiles[index];
      name.textContent = label;
      value.textContent = text;
      value.className = label === "Memory" && result.memory?.fits === false ? "bad" : "";
    }
  }

  /**
   * The step is known long before the faults have been replayed.
   * @param {unknown} step
   */
  showStep(step) {
    for (const [index, [, text]] of figuresOf({step}).entries()) {
      const isKnown = index < figuresOfStep;
      Object.assign(this.tiles[index].value, {textContent: isKnown ? text : "…", className: isKnown ? "fresh" : ""});
    }
  }

  /** @param {import("./task.js").State} state */
  follow(state) {
    this.list.dataset.state = state;
    for (const {value} of this.tiles) value.classList.remove("fresh");
  }

  /** @private @param {HTMLElement} pressed */
  explain(pressed) {
    const opens = pressed.getAttribute("aria-expanded") === "false";
    for (const {name} of this.tiles) name.setAttribute("aria-expanded", String(opens && name === pressed));
    const term = pressed.textContent ?? "";
    this.meaning.textContent = opens ? `${term}: ${this.meaningOf(term)}` : "";
  }
}
