import {button, element} from "./dom.js";
import {Report} from "./report.js";
import {asProblem, run} from "./server.js";

/** @typedef {import("./server.js").Answer} Answer */
/** @typedef {import("./server.js").Problem} Problem */
/** @typedef {"empty" | "running" | "done" | "stale" | "cancelled" | "failed"} State */

/**
 * One command's progress, error and last good report. The panel's `data-state` says which is current.
 * Event: "change".
 */
export class Task extends EventTarget {
  /** @param {HTMLElement} panel */
  constructor(panel, {chartsFirst = false} = {}) {
    super();
    this.panel = panel;
    this.report = new Report({chartsFirst});
    this.progress = element("progress", {ariaLabel: "Progress"});
    this.words = element("span");
    this.cancelButton = button("Cancel", () => this.stop("cancelled"), "cancel");
    this.retryButton = button("Run again", () => this.retry(), "retry");
    this.problemBox = element("div", {className: "problem", hidden: true});
    this.problemBox.setAttribute("role", "alert");
    // Every percent would be too much to hear.
    this.announcement = element("span", {className: "unseen"});
    this.announcement.setAttribute("role", "status");
    /** Buttons that act on the result. */
    this.offers = element("div", {className: "offers"});
    const status = element(
      "div",
      {className: "status"},
      this.progress,
      this.words,
      this.cancelButton,
      this.retryButton,
    );
    panel.tabIndex = -1;
    panel.append(this.announcement, status, this.problemBox, this.offers, this.report.node);
    this.controller = new AbortController();
    this.retry = () => {};
    /** @type {(progress: import("./server.js").Progress) => void} */
    this.onProgress = () => {};
    /** @type {State} */
    this.state = "empty";
    this.enter("empty");
  }

  /**
   * Cancels the run before it. Gives nothing if it is cancelled in turn, or fails.
   * @param {import("./server.js").Request} request
   * @param {(problem: Problem) => void} onProblem
   * @returns {Promise<Answer | undefined>}
   */
  async start(request, onProblem = (problem) => this.fail(problem)) {
    this.stop("running");
    const {signal} = this.controller;
    try {
      const answer = await run(request, signal, (progress) => {
        if (signal.aborted) return;
        this.progress.value = progress.share;
        this.words.textContent = `${progress.task}: ${Math.round(100 * progress.share)}%`;
        this.onProgress(progress);
      });
      if (signal.aborted) return undefined;
      if (this.report.node.contains(document.activeElement)) this.panel.focus({preventScroll: true});
      this.report.show(answer.html, request);
      this.offers.replaceChildren();
      this.enter("done");
      return answer;
    } catch (error) {
      if (!signal.aborted) onProblem(asProblem(error));
      return undefined;
    }
  }

  /** @param {State} state */
  stop(state) {
    this.controller.abort();
    this.controller = new AbortController();
    this.enter(state);
  }

  /** The inputs have changed, so neither the result nor a run that is under way answers for them. */
  outdate() {
    if (this.state !== "empty") this.stop(this.report.html || this.state === "running" ? "stale" : "empty");
  }

  /** @param {Problem} problem @param {HTMLElement[]} remedies */
  fail(problem, remedies = []) {
    this.stop("failed");
    this.problemBox.replaceChildren(
      element("p", {}, problem.message),
      element("div", {className: "offers"}, ...remedies),
    );
    this.problemBox.hidden = false;
    this.retryButton.hidden = problem.kind === "input";
  }

  /** @private @param {State} state */
  enter(state) {
    const old = this.report.html ? "Out of date: this is the last good result." : "";
    const focused = document.activeElement;
    const passing = [this.cancelButton, this.retryButton, this.offers, this.problemBox];
    this.state = this.panel.dataset.state = state;
    this.words.textContent = {
      empty: "",
      running: "Running…",
      done: "",
      stale: this.report.html ? "Out of date: the inputs have changed." : "Stopped: the inputs have changed.",
      cancelled: `Cancelled. ${old}`,
      failed: old,
    }[state];
    this.progress.value = 0;
    this.progress.hidden = this.cancelButton.hidden = state !== "running";
    this.retryButton.hidden = state !== "cancelled" && state !== "stale";
    this.problemBox.hidden = true;
    const headline = this.report.node.querySelector("h1")?.textContent;
    this.announcement.textContent = state === "done" ? `Done. ${headline}` : this.words.textContent;
    // What had the focus may have just gone, and the focus would then fall back to the start of the page.
    if (state !== "done" && passing.some((part) => part.contains(focused))) this.panel.focus({preventScroll: true});
    if (state === "done" && focused === this.cancelButton) this.panel.focus({preventScroll: true});
    this.dispatchEvent(new Event("change"));
  }
}
