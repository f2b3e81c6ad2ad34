// The address's fragment holds the files and the view. A browser never sends a fragment to a server.

/** @typedef {import("./draft.js").Source} Source */
/** @typedef {{view: string, sources: Record<string, Source>}} Place */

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
    },
  ];
  return {
    view: fields.get("view") ?? "",
    sources: Object.fromEntries(kinds.filter((kind) => fields.has(kind)).map(entry)),
  };
}

/** @type {(place: Place) => void} */
export function writeAddress({view, sources}) {
  const fields = new URLSearchParams({view});
  for (const [kind, {text, name, example}] of Object.entries(sources)) {
    fields.set(`${kind}.name`, name);
    if (example) fields.set(`${kind}.example`, example);
    fields.set(kind, text);
  }
  history.replaceState(null, "", `#${fields}`);
}
