import {element} from "./dom.js";

/** @typedef {import("./server.js").Request} Request */

const drawingPauseMs = 50;

/** @type {(tag: "code" | "h2" | "pre", text: string) => string} */
const markupOf = (tag, text) => new XMLSerializer().serializeToString(element(tag, {}, text));

/** @type {(word: string) => string} */
const shellWord = (word) => (/^[\w=.,:/%-]+$/.test(word) ? word : `'${word.replace(/'/g, "'\\''")}'`);

/**
 * The text that was sent has no name, so the command line calls it "-".
 * @type {(text: string) => string}
 */
export const withLinesInWords = (text) => text.replace(/(^|[\s>(])-:(\d+)/g, "$1line $2");

/** Shows a static report inside the page, so that both have the same words, tables and charts. */
export class Report {
  /** @param {{chartsFirst: boolean}} options */
  constructor({chartsFirst}) {
    this.chartsFirst = chartsFirst;
    this.node = element("div", {className: "report"});
    this.html = "";
    /** @type {Request} */
    this.request = {command: ""};
    /** @type {{destroy(): void}[]} */
    this.charts = [];
    this.drawing = 0;
  }

  /**
   * @param {string} html Written by trainsim, which has escaped every text of the user's.
   * @param {Request} request
   */
  show(html, request) {
    const footer = html.indexOf("<footer>");
    const shown = withLinesInWords(html.slice(0, footer));
    const {body} = new DOMParser().parseFromString(shown, "text/html");
    // The first two charts show at a glance what a control has changed, so they go before the table.
    const firstCharts = this.chartsFirst ? [...body.querySelectorAll(".charts figure")].slice(0, 2) : [];
    if (this.chartsFirst) body.querySelector(".scroll")?.before(element("div", {className: "charts"}, ...firstCharts));
    // Several reports share this page, so their ids become names.
    for (const folded of body.querySelectorAll("details[id]")) {
      folded.toggleAttribute("open", Boolean(this.node.querySelector(`details[data-name=${folded.id}][open]`)));
      folded.setAttribute("data-name", folded.id);
      folded.removeAttribute("id");
    }
    // A page has one banner, and it is not this.
    body.querySelector("header")?.setAttribute("role", "none");
    for (const table of body.querySelectorAll(".scroll:has(table:not(.facts))")) table.setAttribute("tabindex", "0");
    for (const chart of this.charts.splice(0)) chart.destroy();
    this.node.replaceChildren(...body.children);
    Object.assign(this, {html: shown + html.slice(footer), request});
    clearTimeout(this.drawing);
    this.draw([...this.node.querySelectorAll("figure")]);
  }

  /**
   * Those in sight are drawn at once, and the others one by one, so that the page answers in between.
   * @private @param {HTMLElement[]} figures
   */
  draw(figures) {
    const inSight = figures.filter((figure) => figure.offsetParent && figure.getBoundingClientRect().top < innerHeight);
    const now = figures.splice(0, Math.max(inSight.length, 1));
    this.charts.push(...now.flatMap((figure) => drawCharts(figure)));
    if (figures.length > 0) this.drawLater(figures);
  }

  /**
   * A run that is under way needs the processor more, and will replace them anyway.
   * @private @param {HTMLElement[]} figures
   */
  drawLater(figures) {
    const isRunning = () => this.node.closest("[data-state=running]");
    this.drawing = setTimeout(() => (isRunning() ? this.drawLater(figures) : this.draw(figures)), drawingPauseMs);
  }

  /**
   * The report with its input files, and with the command that makes it from them.
   * @param {string} name For the file that was edited.
   */
  forDownload(name) {
    const {command, text, files, beside, arguments: options = []} = this.request;
    const operands = text === undefined ? (files ?? {}) : {[`${name}.yaml`]: text};
    const typed = ["trainsim", command, ...Object.keys(operands), ...options, "--html", "report.html"];
    const listings = Object.entries({...operands, ...beside})
      .filter(([file]) => file.endsWith(".yaml"))
      .map(([file, contents]) => markupOf("h2", file) + markupOf("pre", contents));
    return this.html.replace(
      /(<footer>.*?)<code>.*?<\/code>/s,
      (_, start) =>
        `<details><summary>The files that it was made from</summary>${listings.join("")}</details>` +
        `${start}${markupOf("code", typed.map(shellWord).join(" "))}`,
    );
  }

  /** Every key's value, with those from base files, built-in names and defaults. */
  settings() {
    /** @type {Record<string, string>} */
    const settings = JSON.parse(this.node.querySelector("#settings")?.textContent ?? "{}");
    return new Map(Object.entries(settings));
  }

  /**
   * From the report's glossary.
   * @param {string} term
   */
  meaningOf(term) {
    const entry = [...this.node.querySelectorAll("dl dt")].find(({textContent}) => textContent === term);
    return entry?.nextElementSibling?.textContent ?? "its meaning comes with the first result.";
  }
}
