import {element} from "./dom.js";

/** A draft's YAML, in a text box that stays in step with it. */
export class Editor {
  /** @param {HTMLElement} parent @param {import("./draft.js").Draft} draft @param {string} label */
  constructor(parent, draft, label) {
    this.box = element("textarea", {spellcheck: false, autocapitalize: "off", ariaLabel: label});
    this.error = element("p", {className: "error", id: `${parent.id}-error`});
    this.line = 0;
    this.box.setAttribute("aria-describedby", this.error.id);
    parent.append(this.error, this.box);
    this.box.oninput = () => draft.write(this.box.value);
    const follow = () => {
      if (this.box.value !== draft.source.text) this.box.value = draft.source.text;
    };
    draft.on("opened", follow);
    draft.on("settled", follow);
  }

  /** @param {import("./server.js").Problem | undefined} problem */
  showProblem(problem) {
    this.line = problem?.line ?? 0;
    this.error.textContent = problem ? (this.line ? `Line ${this.line}: ` : "") + problem.message : "";
    this.box.setAttribute("aria-invalid", String(Boolean(problem)));
  }

  /** Selects the line that is wrong, if there is one. */
  focus() {
    this.box.focus();
    const lines = this.box.value.split("\n").slice(0, this.line);
    const end = lines.join("\n").length;
    this.box.setSelectionRange(end - (lines.pop()?.length ?? 0), end);
  }
}
