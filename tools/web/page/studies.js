// The commands that take long enough to wait for a button.

import {button, byId, find} from "./dom.js";
import {Editor} from "./editor.js";
import {changesOf, curesIn} from "./layout.js";
import {Task} from "./task.js";
import {duration} from "./units.js";

/** @typedef {import("./draft.js").Draft} Draft */
/** @typedef {(changes: import("./server.js").Changes) => void} Apply */

/** @type {(box: HTMLInputElement) => string[]} */
function optionOf({name, type, checked, value, dataset}) {
  if (type === "checkbox") return checked ? [`--${name}`] : [];
  // In a list of times, a blank after a unit parts two of them, as a comma does.
  const listed = "times" in dataset ? value.replace(/([a-z])[\s;]+(?=\d)/gi, "$1,") : value;
  return value.trim() ? [`--${name}=${listed.trim().replace(/,\s+/g, ",")}`] : [];
}

/** A task that its panel's form starts. Each control of the form is named for an option of the command. */
export class Study extends Task {
  /** @param {string} command @param {(options: string[]) => void} start */
  constructor(command, start) {
    super(byId(command));
    this.command = command;
    const form = find(`#${command} form`, HTMLFormElement);
    this.boxes = [...form.querySelectorAll("input")];
    /** The address says that it had a result, so it is run again when it is next looked at. */
    this.isOwed = false;
    this.retry = () => {
      this.isOwed = false;
      start(this.boxes.flatMap(optionOf));
    };
    form.oninput = () => {
      this.outdate();
      this.dispatchEvent(new Event("change"));
    };
    form.onsubmit = (event) => {
      event.preventDefault();
      this.retry();
    };
  }

  /** @returns {[string, string][]} For the address. */
  fields() {
    const given = this.boxes.map(({name, type, checked, value, defaultValue}) => {
      if (type === "checkbox") return [name, checked ? "yes" : ""];
      return [name, value === defaultValue ? "" : value];
    });
    const wasRun = this.isOwed || this.state === "done" || this.state === "running";
    return [...given, ["ran", wasRun ? "yes" : ""]]
      .filter(([, value]) => value)
      .map(([name, value]) => [`${this.command}.${name}`, value]);
  }

  /** @param {Record<string, string>} fields From the address. */
  restore(fields) {
    const before = this.boxes.flatMap(optionOf).join();
    for (const box of this.boxes) {
      const value = fields[`${this.command}.${box.name}`];
      Object.assign(box, box.type === "checkbox" ? {checked: Boolean(value)} : {value: value ?? box.defaultValue});
    }
    if (this.boxes.flatMap(optionOf).join() !== before) this.outdate();
    this.isOwed = `${this.command}.ran` in fields && this.state !== "done" && this.state !== "running";
  }
}

/** @type {(draft: Draft, result: any, apply: Apply) => HTMLElement[]} */
export const cureButtons = (draft, result, apply) =>
  curesIn(draft, result).map(({label, changes}) => button(label, () => apply(changes)));

/** @type {(result: any, apply: Apply) => HTMLElement[]} */
const intervalOffers = ({baseline, results}, apply) =>
  results
    .filter((/** @type {any} */ tuned) => tuned.best_interval_s)
    .map((/** @type {any} */ tuned) => {
      /** @type {(seconds: number) => string} */
      const written = (seconds) => duration(seconds).replace(/[ ,]/g, "");
      const changes = {"checkpoint.interval": written(tuned.best_interval_s)};
      const label = `Save every ${duration(tuned.best_interval_s)}`;
      const isBest = results.every((/** @type {any} */ other) => other.gpu_hours_saved <= tuned.gpu_hours_saved);
      const look = isBest ? "primary" : "";
      if (tuned.restart_s === baseline.restart_s) return button(label, () => apply(changes), look);
      // An interval is the best only for the restart time that it was tuned with.
      const both = {...changes, "recovery.restart": written(tuned.restart_s)};
      return button(`${label}, restart in ${duration(tuned.restart_s)}`, () => apply(both), look);
    });

const offeredLevers = 3;

/** @typedef {{name: string, set: string[], usd_saved: number}} Lever */
/** @type {(draft: Draft, levers: Lever[], apply: Apply) => HTMLElement[]} */
const leverOffers = (draft, levers, apply) =>
  levers
    .filter((lever) => lever.usd_saved > 0)
    .slice(0, offeredLevers)
    .map(({name, set}) => button(`Try ${name}`, () => apply(changesOf(draft, set))));

/** @type {(draft: Draft, apply: Apply) => Study} */
export function tuneStudy(draft, apply) {
  const study = new Study("tune", async (options) => {
    await draft.edits;
    const result = (await study.start(draft.request("tune", options)))?.result;
    if (!result) return;
    study.offers.append(
      ...intervalOffers(result, apply),
      ...leverOffers(draft, result.levers, apply),
      ...cureButtons(draft, result, apply),
    );
  });
  draft.on("editing", () => study.outdate());
  return study;
}

/**
 * A command that reads a file of its own kind.
 * @type {(command: "plan" | "cluster", draft: Draft) => Study}
 */
export function fileStudy(command, draft) {
  const editor = new Editor(byId(`${command}-editor`), draft, `The ${command}, as YAML`);
  /** @type {Apply} */
  const apply = (changes) => {
    draft.replace(changes);
    study.retry();
  };
  const study = new Study(command, async (options) => {
    await draft.edits;
    const answer = await study.start(draft.request(command, options), (problem) => {
      const isInFile = problem.line > 0;
      editor.showProblem(isInFile ? problem : undefined);
      const cures = cureButtons(draft, {remarks: [problem]}, apply);
      study.fail(problem, isInFile ? [...cures, button("Go to the YAML", () => editor.focus(), "link")] : cures);
    });
    if (answer) study.offers.append(...cureButtons(draft, answer.result, apply));
  });
  draft.on("editing", () => study.outdate());
  draft.on("settled", () => editor.showProblem(draft.problem));
  return study;
}
