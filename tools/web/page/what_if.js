import {button, byId, Debounced, element} from "./dom.js";
import {Editor} from "./editor.js";
import {Figures} from "./figures.js";
import {Form} from "./form.js";
import {chooseLayout, curesIn, remediesFor} from "./layout.js";
import {Tabs} from "./tabs.js";
import {Task} from "./task.js";

/** @typedef {import("./server.js").Problem} Problem */

const typingPauseMs = 250;

/** The button that stands in for each command that a report advises. */
const adviceLabels = {search: "Find the best layout", tune: "See what to fix first", compare: "Pin it to compare"};

/**
 * Runs the scenario after every change, and puts each error where it can be mended.
 * Event: "result", once `result` is that of the scenario as it stands.
 */
export class WhatIf extends EventTarget {
  /**
   * @param {import("./draft.js").Draft} draft
   * @param {import("./server.js").Schema} schema
   * @param {(command: string) => void} followAdvice
   */
  constructor(draft, schema, followAdvice) {
    super();
    this.draft = draft;
    this.followAdvice = followAdvice;
    this.form = new Form(draft, schema, (field) => this.reveal(field));
    this.editor = new Editor(byId("scenario-editor"), draft, "The scenario, as YAML");
    this.editors = new Tabs(byId("editors"));
    this.task = new Task(byId("run"), {chartsFirst: true});
    this.figures = new Figures((term) => this.task.report.meaningOf(term));
    /** @type {any} Undefined from a change until its result comes. */
    this.result = undefined;
    const rerun = new Debounced(typingPauseMs, () => this.run());
    this.task.retry = () => draft.set({});
    this.task.cancelButton.addEventListener("click", () => rerun.cancel());
    this.task.addEventListener("change", () => this.figures.follow(this.task.state));
    this.task.onProgress = ({step}) => step && this.figures.showStep(step);
    draft.on("editing", () => {
      this.result = undefined;
      rerun.cancel();
      this.task.stop("running");
    });
    draft.on("settled", () => {
      if (document.activeElement === this.editor.box) rerun.soon();
      else this.run();
    });
  }

  /** @private */
  async run() {
    const {draft, task} = this;
    if (draft.problem) return this.showProblem(draft.problem);
    const answer = await task.start(draft.request("run"), (problem) => this.showProblem(problem));
    if (!answer) return;
    this.result = answer.result;
    this.form.clearErrors();
    this.editor.showProblem(undefined);
    this.figures.show(answer.result);
    const remedies = curesIn(draft, answer.result);
    if (answer.result.memory?.fits === false) remedies.push(chooseLayout(draft));
    task.offers.append(...remedies.map((remedy) => this.remedyButton(remedy)));
    for (const [command, label] of Object.entries(adviceLabels)) {
      const advice = task.report.node.querySelector(`.advice[data-command=${command}]`);
      advice?.append(button(label, () => this.followAdvice(command)));
    }
    for (const {concern, key, text} of answer.result.remarks) {
      if (concern === "no_effect") this.form.fields.get(key)?.showRemark(text.replace(/^-:\d+: /, ""));
    }
    this.form.resolve(task.report.settings(), answer.result);
    // Resolving the form may itself have changed the scenario.
    if (this.result) this.dispatchEvent(new Event("result"));
  }

  /** @private @param {import("./layout.js").Remedy} remedy */
  remedyButton({label, changes}) {
    return button(label, () => this.draft.replace(changes));
  }

  /** @private @param {Problem} problem */
  showProblem(problem) {
    this.form.clearErrors();
    this.editor.showProblem(problem.kind === "input" ? problem : undefined);
    if (problem.kind !== "input") return this.task.fail(problem);
    const field = this.form.fieldFor(problem.key);
    const remedies = () => remediesFor(this.draft, problem).map((remedy) => this.remedyButton(remedy));
    field?.showError(
      problem.key === field.key ? problem.text : problem.message,
      element("div", {className: "offers"}, ...remedies()),
    );
    this.task.fail(problem, [
      ...remedies(),
      button(field ? "Go to the field" : "Go to the YAML", () => this.reveal(field), "link"),
    ]);
  }

  /** @private @param {import("./field.js").Field | undefined} field */
  reveal(field) {
    this.editors.select(field?.node.closest("[role=tabpanel]")?.id ?? "scenario-editor");
    if (!field) return this.editor.focus();
    field.node.hidden = false;
    Object.assign(field.node.closest("details") ?? {}, {open: true, hidden: false});
    field.control.focus();
  }
}
