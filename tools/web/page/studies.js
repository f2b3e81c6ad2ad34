// The commands that take long enough to wait for a button.

import {button, byId, find} from "./dom.js";
import {Editor} from "./editor.js";
import {fixedLayout} from "./layout.js";
import {Task} from "./task.js";
import {duration} from "./units.js";

/** @typedef {import("./draft.js").Draft} Draft */
/** @typedef {(changes: import("./server.js").Changes) => void} Apply */

/**
 * A task that its panel's form starts. Each control of the form is named for an option of the command.
 * @type {(command: string, start: (task: Task, options: string[]) => void) => Task}
 */
export function study(command, start) {
  const task = new Task(byId(command));
  const form = find(`#${command} form`, HTMLFormElement);
  task.retry = () =>
    start(
      task,
      [...form.querySelectorAll("input")].flatMap(({name, type, checked, value}) => {
        if (type === "checkbox") return checked ? [`--${name}`] : [];
        return value.trim() ? [`--${name}=${value.trim().replace(/,\s+/g, ",")}`] : [];
      }),
    );
  form.onsubmit = (event) => {
    event.preventDefault();
    task.retry();
  };
  return task;
}

/** @type {(command: string, draft: Draft, offersFor: (result: any) => HTMLElement[]) => Task} */
function scenarioStudy(command, draft, offersFor) {
  const made = study(command, async (task, options) => {
    await draft.edits;
    const answer = await task.start(draft.request(command, options));
    if (answer) task.offers.append(...offersFor(answer.result));
  });
  draft.on("editing", () => made.outdate());
  return made;
}

/** @type {(draft: Draft, schema: import("./server.js").Schema, apply: Apply) => Task} */
export const searchStudy = (draft, schema, apply) =>
  scenarioStudy("search", draft, ({results}) =>
    results.map((/** @type {any} */ found, /** @type {number} */ rank) => {
      const use = () => apply(fixedLayout(draft, schema, found));
      const offer = rank === 0 ? button("Use the fastest", use, "primary") : button(`Use no. ${rank + 1}`, use);
      return Object.assign(offer, {title: found.layout});
    }),
  );

/** @type {(result: any, apply: Apply) => HTMLElement[]} */
const intervalOffers = ({baseline, results}, apply) =>
  results
    .filter((/** @type {any} */ tuned) => tuned.best_interval_s)
    .map((/** @type {any} */ tuned) => {
      /** @type {(seconds: number) => string} */
      const written = (seconds) => duration(seconds).replace(/[ ,]/g, "");
      const changes = {"checkpoint.interval": written(tuned.best_interval_s)};
      const label = `Save every ${duration(tuned.best_interval_s)}`;
      if (tuned.restart_s === baseline.restart_s) return button(label, () => apply(changes), "primary");
      // An interval is the best only for the restart time that it was tuned with.
      return button(`${label}, restart in ${duration(tuned.restart_s)}`, () =>
        apply({...changes, "recovery.restart": written(tuned.restart_s)}),
      );
    });

const offeredLevers = 3;

/** @typedef {{name: string, change: string, set: string[], usd_saved: number}} Lever */
/** @type {(levers: Lever[], apply: Apply) => HTMLElement[]} */
const leverOffers = (levers, apply) =>
  levers
    .filter((lever) => lever.usd_saved > 0)
    .slice(0, offeredLevers)
    .map(({name, change, set}) => {
      const changes = Object.fromEntries(set.map((setting) => setting.split("=")));
      return Object.assign(
        button(`Try ${name}`, () => apply(changes)),
        {title: change},
      );
    });

/** @type {(draft: Draft, apply: Apply) => Task} */
export const tuneStudy = (draft, apply) =>
  scenarioStudy("tune", draft, (result) => [...intervalOffers(result, apply), ...leverOffers(result.levers, apply)]);

/**
 * A command that reads a file of its own kind.
 * @type {(command: "plan" | "cluster", draft: Draft) => Task}
 */
export function fileStudy(command, draft) {
  const editor = new Editor(byId(`${command}-editor`), draft, `The ${command}, as YAML`);
  const made = study(command, async (task, options) => {
    await draft.edits;
    await task.start(draft.request(command, options), (problem) => {
      const isInFile = problem.line > 0;
      editor.showProblem(isInFile ? problem : undefined);
      task.fail(problem, isInFile ? [button("Go to the YAML", () => editor.focus(), "link")] : []);
    });
  });
  draft.on("editing", () => made.outdate());
  draft.on("settled", () => editor.showProblem(draft.problem));
  return made;
}
