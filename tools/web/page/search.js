// The fastest layouts, each with a button that uses it.

import {button, element} from "./dom.js";
import {changesOf, fixedLayout} from "./layout.js";
import {cureButtons, Study} from "./studies.js";
import {duration, percent} from "./units.js";

/** @type {(found: any, present: any) => string} */
function gainOver(found, present) {
  if (!present) return "";
  if (present.memory.fits === false) return ", and it fits in memory";
  const gain = present.step.time_s / found.step.time_s - 1;
  if (Math.abs(gain) < 0.0005) return found.layout === present.layout ? ", and it is in use" : ", as fast as now";
  return `, ${percent(Math.abs(gain))} ${gain > 0 ? "faster" : "slower"} than now`;
}

/**
 * @param {import("./what_if.js").WhatIf} whatIf
 * @param {import("./server.js").Schema} schema
 * @param {import("./studies.js").Apply} apply
 */
export function searchStudy(whatIf, schema, apply) {
  const {draft} = whatIf;
  /** @type {{found: any, words: HTMLElement}[]} */
  let rows = [];
  let isUsingLayout = false;

  const showGains = () => {
    for (const {found, words} of rows)
      words.textContent = `${found.layout}: ${duration(found.step.time_s)}${gainOver(found, whatIf.result)}`;
  };
  // The search does not depend on the layout that is written, so its other rows still hold.
  const use = (/** @type {any} */ found) => {
    isUsingLayout = true;
    draft.replace(fixedLayout(draft, schema, found));
    isUsingLayout = false;
  };
  /** @type {(row: {found: any, words: HTMLElement}, rank: number) => HTMLElement} */
  const item = ({found, words}, rank) => {
    const label = rank === 0 ? "Use the fastest" : `Use no. ${rank + 1}`;
    return element("li", {}, words, button(label, () => use(found), rank === 0 ? "primary" : ""));
  };

  const study = new Study("search", async (options) => {
    await draft.edits;
    const result = (await study.start(draft.request("search", options)))?.result;
    if (!result) return;
    rows = result.results.map((/** @type {any} */ found) => ({found, words: element("span")}));
    showGains();
    const switches = result.switches.map((/** @type {{set: string[]}} */ {set}) => {
      const changes = {...fixedLayout(draft, schema, result.results[0]), ...changesOf(draft, set)};
      return button(`Use the fastest with ${set[0].replace(/^.*\./, "").replace("=", ": ")}`, () => apply(changes));
    });
    study.offers.append(element("ol", {}, ...rows.map(item)), ...switches, ...cureButtons(draft, result, apply));
  });
  draft.on("editing", () => isUsingLayout || study.outdate());
  whatIf.task.addEventListener("change", showGains);
  whatIf.addEventListener("result", showGains);
  return study;
}
