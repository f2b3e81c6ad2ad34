const secondsIn = {y: 31557600, w: 604800, d: 86400, h: 3600, min: 60, s: 1, ms: 0.001};

/** @type {(value: number) => string} */
export const rounded = (value) => value.toLocaleString("en-US", {maximumSignificantDigits: 3});

/** @type {(value: number) => string} */
export const compact = (value) => value.toLocaleString("en-US", {notation: "compact", maximumSignificantDigits: 3});

/** @type {(usd: number) => string} */
export const dollars = (usd) => `$${usd < 100 ? usd.toFixed(2) : Math.round(usd).toLocaleString("en-US")}`;

/** @type {(share: number) => string} */
export const percent = (share) => `${(100 * share).toFixed(1)}%`;

/** @type {(seconds: number) => string} */
export function duration(seconds) {
  if (seconds < 1) return `${rounded(seconds * 1000)} ms`;
  const unit = /** @type {const} */ (["d", "h", "min"]).find((name) => seconds >= 2 * secondsIn[name]) ?? "s";
  return `${rounded(seconds / secondsIn[unit])} ${unit}`;
}

/**
 * A count, a ratio or a duration in seconds, well enough to place a slider; otherwise NaN.
 * @type {(text: string) => number}
 */
export function magnitude(text) {
  const [, digits, unit] = /^([\d.]+)\s*([a-z]*)/.exec(text.replace(/[_,]/g, "")) ?? [];
  return Number(digits) * (unit ? (Object.entries(secondsIn).find(([name]) => name === unit)?.[1] ?? NaN) : 1);
}
