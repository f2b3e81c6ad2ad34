// The address's fragment holds all the work. A browser never sends a fragment to a server.

/** @typedef {import("./draft.js").Source} Source */
/**
 * @typedef {object} Place
 * @property {string} view
 * @property {Record<string, Source>} sources
 * @property {unknown} pins Undefined if the address says nothing of them.
 * @property {Record<string, string>} studies Their options and whether they were run, as in tune.restart.
 */

/** Browsers refuse addresses of a megabyte or two. */
const mostFileCharacters = 200000;

/** @type {(files: Record<string, string> | undefined) => boolean} */
export const fitsInAddress = (files) => JSON.stringify(files ?? {}).length <= mostFileCharacters;

/** @type {(text: string | null) => any} */
export function parsed(text) {
  try {
    return JSON.parse(text ?? "");
  } catch (error) {
    // An address that was cut short still opens with what is left.
    return undefined;
  }
}

/** @type {(kinds: string[]) => Place} */
export function readAddress(kinds) {
  const fields = new URLSearchParams(location.hash.slice(1));
  /** @type {(kind: string) => [string, Source]} */
  const entry = (kind) => [
    kind,
    {
      text: fields.get(kind) ?? "",
      name: fields.get(`${kind}.name`) ?? kind,
      example: fields.get(`${kind}.example`) ?? undefined,
      files: parsed(fields.get(`${kind}.files`)),
    },
  ];
  return {
    view: fields.get("view") ?? "",
    sources: Object.fromEntries(kinds.filter((kind) => fields.has(kind)).map(entry)),
    pins: parsed(fields.get("pins")),
    studies: Object.fromEntries(fields),
  };
}

/** @type {(place: Place) => void} */
export function writeAddress({view, sources, pins, studies}) {
  const fields = new URLSearchParams({view, ...studies});
  for (const [kind, {text, name, example, files}] of Object.entries(sources)) {
    fields.set(`${kind}.name`, name);
    if (example) fields.set(`${kind}.example`, example);
    fields.set(kind, text);
    if (files && fitsInAddress(files)) fields.set(`${kind}.files`, JSON.stringify(files));
  }
  if (pins) fields.set("pins", JSON.stringify(pins));
  history.replaceState({isOurs: true}, "", `#${fields}`);
}
