import {element} from "./dom.js";

/** Shows a static report inside the page, so that both have the same words, tables and charts. */
export class Report {
  /** @param {{chartsFirst: boolean}} options */
  constructor({chartsFirst}) {
    this.chartsFirst = chartsFirst;
    this.node = element("div", {className: "report"});
    this.html = "";
    /** @type {{destroy(): void}[]} */
    this.charts = [];
  }

  /** @param {string} html Written by trainsim, which has escaped every text of the user's. */
  show(html) {
    const {body} = new DOMParser().parseFromString(html, "text/html");
    for (const unwanted of body.querySelectorAll("script:not([type='application/json']), footer")) unwanted.remove();
    const charts = body.querySelector(".charts");
    if (this.chartsFirst && charts) body.querySelector(".scroll")?.before(charts);
    for (const {id} of this.node.querySelectorAll("details[open]")) {
      body.querySelector(`#${id}`)?.setAttribute("open", "");
    }
    for (const chart of this.charts) chart.destroy();
    this.node.replaceChildren(...body.children);
    this.html = html;
    this.charts = drawCharts(this.node);
  }

  /** Every key's value, with those from base files, built-in names and defaults. */
  settings() {
    /** @type {Record<string, string>} */
    const settings = JSON.parse(this.node.querySelector("#settings")?.textContent ?? "{}");
    return new Map(Object.entries(settings));
  }
}
