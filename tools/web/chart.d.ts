// As much of Chart.js as the reports use. Debian ships no types for it.
declare class Chart {
  static defaults: {plugins: {legend: {labels: object}}};
  constructor(canvas: HTMLCanvasElement, config: object);
  destroy(): void;
}
