// @ts-check
/* global Chart */
/* exported drawCharts */

/** @typedef {{left: number, top: number, right: number, bottom: number}} Box */
/** @typedef {{axis: "x" | "y", value: number, label: string}} Limit */

const ink = "#1c2026";
const lineHeight = 14;

/** @type {(a: Box, b: Box) => boolean} */
const overlap = (a, b) => a.left < b.right && b.left < a.right && a.top < b.bottom && b.top < a.bottom;

/** @type {(box: Box, x: number, y: number) => [number, number]} */
const nearestIn = (box, x, y) => [Math.min(Math.max(x, box.left), box.right), Math.min(Math.max(y, box.top), box.bottom)];

/**
 * Draws the limits, and returns the room that they and their labels take.
 * @type {(chart: any, limits: Limit[]) => Box[]}
 */
function drawLimits({ctx, chartArea: area, scales}, limits) {
  ctx.strokeStyle = ctx.fillStyle = "#b3420a";
  ctx.setLineDash([6, 4]);
  return limits.flatMap(({axis, value, label}) => {
    const at = scales[axis].getPixelForValue(value);
    const width = ctx.measureText(label).width;
    const line = axis === "x" ? {...area, left: at, right: at} : {...area, top: at, bottom: at};
    ctx.stroke(new Path2D(`M${line.left} ${line.top}L${line.right} ${line.bottom}`));
    const [left, top] = axis === "x" ? [Math.max(area.left, at - width - 4), area.bottom - lineHeight] : [area.left + 4, at + 2];
    ctx.fillText(label, left, top);
    return [line, {left, top, right: left + width, bottom: top + lineHeight}];
  });
}

/**
 * The free place for a label that is nearest to its point.
 * @type {(x: number, y: number, width: number, area: Box, taken: Box[]) => Box | undefined}
 */
function placeLabel(x, y, width, area, taken) {
  let best;
  let least = Infinity;
  for (let top = area.top; top + lineHeight <= area.bottom; top += 3) {
    for (let left = area.left + 2; left === area.left + 2 || left + width <= area.right; left += 6) {
      const box = {left, top, right: left + width, bottom: top + lineHeight};
      const [nearX, nearY] = nearestIn(box, x, y);
      const cost = Math.hypot(nearX - x, nearY - y) + Math.abs(top + lineHeight / 2 - y) / 2;
      if (cost < least && !taken.some((other) => overlap(box, other))) [best, least] = [box, cost];
    }
  }
  return best;
}

/** Draws `limits`, and writes beside each point that has a `name`. */
const annotations = {
  id: "annotations",
  /** @type {(chart: any, args: unknown, options: {limits?: Limit[]}) => void} */
  afterDatasetsDraw(chart, _args, {limits = []}) {
    const {ctx} = chart;
    ctx.save();
    Object.assign(ctx, {font: "12px system-ui, sans-serif", textBaseline: "top", textAlign: "left", lineWidth: 1});
    const taken = drawLimits(chart, [...limits]);
    /** @type {{x: number, y: number, name: string}[]} */
    const points = chart.getSortedVisibleDatasetMetas().flatMap((/** @type {any} */ {index, data}) =>
      data.map((/** @type {any} */ {x, y}, /** @type {number} */ at) => ({x, y, name: chart.data.datasets[index].data[at]?.name})));
    const named = points.filter(({name}) => name).sort((a, b) => a.y - b.y);
    for (const {x, y} of named) {
      // In a crowd, labels stand back, so that the lines to them can be followed.
      const room = named.filter((other) => Math.hypot(other.x - x, other.y - y) < lineHeight).length > 1 ? 44 : 8;
      taken.push({left: x - room, top: y - Math.min(room, 30), right: x + room, bottom: y + Math.min(room, 30)});
    }
    ctx.setLineDash([]);
    Object.assign(ctx, {strokeStyle: "#6b7280", fillStyle: ink});
    const labels = named.flatMap(({x, y, name}) => {
      const width = ctx.measureText(name).width + 4;
      const box = placeLabel(x, y, width, chart.chartArea, taken) ?? placeLabel(x, y, width, chart.chartArea, taken.slice(2 * limits.length));
      if (!box) return [];
      taken.push(box);
      ctx.stroke(new Path2D(`M${x} ${y}L${nearestIn(box, x, y).join(" ")}`));
      return [{box, name}];
    });
    Object.assign(ctx, {strokeStyle: "#fff", lineWidth: 3});
    for (const {box, name} of labels) {
      ctx.strokeText(name, box.left + 2, box.top + 1);
      ctx.fillText(name, box.left + 2, box.top + 1);
    }
    ctx.restore();
  },
};

/**
 * Draws each canvas under `root` from the JSON beside it.
 * @type {(root: ParentNode) => {destroy(): void}[]}
 */
function drawCharts(root) {
  Object.assign(Chart.defaults, {animation: false, maintainAspectRatio: false, color: ink, devicePixelRatio: 2});
  Object.assign(Chart.defaults.plugins.legend.labels, {boxWidth: 12, filter: (/** @type {{text: string}} */ {text}) => text});
  return [...root.querySelectorAll("canvas")].map(
    (canvas) => new Chart(canvas, {...JSON.parse(canvas.nextElementSibling?.textContent ?? ""), plugins: [annotations]}));
}
