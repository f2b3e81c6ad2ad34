import {element} from "./dom.js";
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

/** @type {(list: HTMLElement, result: any) => void} */
export function showFigures(list, result) {
  list.replaceChildren(
    ...figuresOf(result).map(([label, text]) => {
      const className = label === "Memory" && result.memory?.fits === false ? "bad" : "";
      return element("div", {className}, element("dt", {}, label), element("dd", {}, text));
    }),
  );
}
