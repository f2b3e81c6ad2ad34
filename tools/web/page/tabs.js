import {byId} from "./dom.js";

/** A tab list, with the keys that WAI-ARIA gives one. A tab goes by its panel's id. */
export class Tabs {
  /** @param {HTMLElement} list @param {(name: string) => void} onSelect */
  constructor(list, onSelect = () => {}) {
    this.tabs = new Map(
      [...list.querySelectorAll("button")].map((tab) => [tab.getAttribute("aria-controls") ?? "", tab]),
    );
    this.onSelect = onSelect;
    const names = [...this.tabs.keys()];
    this.selected = names[0];
    this.mark();
    for (const [name, tab] of this.tabs) tab.onclick = () => this.select(name);
    list.onkeydown = (event) => {
      const at = names.indexOf(this.selected);
      const next = {ArrowLeft: at + names.length - 1, ArrowRight: at + 1, Home: 0, End: names.length - 1}[event.key];
      if (next === undefined || event.altKey) return;
      event.preventDefault();
      this.select(names[next % names.length]);
      this.tabs.get(this.selected)?.focus();
    };
  }

  /** @param {string} name */
  select(name) {
    if (!this.tabs.has(name)) return;
    this.selected = name;
    this.mark();
    this.onSelect(name);
  }

  /** @private */
  mark() {
    for (const [name, tab] of this.tabs) {
      const isSelected = name === this.selected;
      tab.setAttribute("aria-selected", String(isSelected));
      tab.tabIndex = isSelected ? 0 : -1;
      byId(name).hidden = !isSelected;
    }
  }
}
