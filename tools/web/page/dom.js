// Strings always become text nodes here, so that nothing a user wrote is read as markup.

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Partial<HTMLElementTagNameMap[Tag]>} properties
 * @param {(Node | string)[]} children
 */
export function element(tag, properties = {}, ...children) {
  const made = document.createElement(tag);
  Object.assign(made, properties);
  made.append(...children);
  return made;
}

/** @type {(label: string, onclick: () => void, className?: string) => HTMLButtonElement} */
export const button = (label, onclick, className = "") =>
  element("button", {type: "button", onclick, className}, label);

/**
 * @template {Element} Kind
 * @param {string} selector
 * @param {new () => Kind} kind
 */
export function find(selector, kind) {
  const found = document.querySelector(selector);
  if (!(found instanceof kind)) throw new Error(`The page has no ${selector}`);
  return found;
}

/** @type {(id: string) => HTMLElement} */
export const byId = (id) => find(`#${id}`, HTMLElement);

/** @type {(name: string, text: string, type: string) => void} */
export function download(name, text, type) {
  const href = URL.createObjectURL(new Blob([text], {type}));
  element("a", {href, download: name}).click();
  // The browser reads it after the click has returned.
  setTimeout(() => URL.revokeObjectURL(href), 60000);
}

/** Calls `action` once the calls to `soon` have paused. */
export class Debounced {
  /** @param {number} pauseMs @param {() => void} action */
  constructor(pauseMs, action) {
    this.pauseMs = pauseMs;
    this.action = action;
    this.timer = 0;
  }

  soon() {
    this.cancel();
    this.timer = setTimeout(() => this.flush(), this.pauseMs);
  }

  flush() {
    if (!this.timer) return;
    this.cancel();
    this.action();
  }

  cancel() {
    clearTimeout(this.timer);
    this.timer = 0;
  }
}

/**
 * Shows lines at the top of the page, until they are dismissed or replaced.
 * @type {(...lines: string[]) => void}
 */
export function notify(...lines) {
  byId("notice-lines").replaceChildren(...lines.map((line) => element("li", {}, line)));
  byId("notice").hidden = lines.length === 0;
}
