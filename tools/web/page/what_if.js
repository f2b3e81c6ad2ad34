import {button, byId, Debounced, element} from "./dom.js";
import {Editor} from "./editor.js";
import {showFigures} from "./figures.js";
import {Form} from "./form.js";
import {chooseLayout, remediesFor, remedyOf} from "./layout.js";
import {Tabs} from "./tabs.js";
import {Task} from "./task.js";

/** @typedef {import("./server.js").Problem} Problem */

const pauseMs = 80;

/** Runs the scenario after every change, and puts each error where it can be mended. */
export class WhatIf {
  /** @param {import("./draft.js").Draft} draft @param {import("./server.js").Schema} schema */
  constructor(draft, schema) {
    this.draft = draft;
    this.form = new Form(draft, schema);
    this.editor = new Editor(byId("scenario-editor"), draft, "The scenario, as YAML");
    this.editors = new Tabs(byId("editors"));
    this.task = new Task(byId("run"), {chartsFirst: true});
    /** @type {any} That of the last good run. */
    this.result = undefined;
    const rerun = new Debounced(pauseMs, () => this.run());
    this.task.retry = () => draft.set({});
    this.task.cancelButton.addEventListener("click", () => rerun.cancel());
    this.task.addEventListener("change", () => (byId("figures").dataset.state = this.task.state));
    draft.on("editing", () => {
      rerun.cancel();
      this.task.stop("running");
    });
    draft.on("settled", () => rerun.soon());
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
    this.form.resolve(task.report.settings(), answer.result);
    showFigures(byId("figures"), answer.result);
    /** @type {{cures: import("./server.js").Cure[]}[]} */
    const remarks = answer.result.remarks;
    const remedies = remarks.flatMap(({cures}) => cures.map((cure) => remedyOf(draft, cure)));
    if (answer.result.memory?.fits === false) remedies.push(chooseLayout(draft));
    const byLabel = new Map(remedies.map((remedy) => [remedy.label, remedy]));
    task.offers.append(...[...byLabel.values()].map((remedy) => this.remedyButton(remedy)));
  }

  /** @private @param {import("./layout.js").Remedy} remedy */
  remedyButton({label, changes}) {
    return button(label, () => this.draft.set(changes));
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
