// A dropped file has no folder. So the paths by which dropped files name each other are cut down to bare names.

/** @type {(name: string) => RegExp} */
function pathsTo(name) {
  const startOfValue = /(?<=(?::[ \t]+|\[)["']?)/.source;
  const folders = /(?:[^\s"'#,{}]*[/\\])?/.source;
  const endOfValue = /(?=["'\s,}\]]|$)/.source;
  return new RegExp(startOfValue + folders + name.replace(/\W/g, "\\$&") + endOfValue, "g");
}

/** @type {(text: string, name: string) => boolean} */
export const namesFile = (text, name) => pathsTo(name).test(text);

/** @type {(text: string, names: string[], prefix?: string) => string} */
export const withBareNames = (text, names, prefix = "") =>
  names.reduce((changed, name) => changed.replace(pathsTo(name), () => prefix + name), text);

/**
 * The source, with those of `files` that it names, or that they name in turn.
 * @param {import("./draft.js").Source} source @param {import("./server.js").TextFile[]} files
 * @returns {import("./draft.js").Source}
 */
export function withCompanions(source, files) {
  const kept = new Map(Object.entries(source.files ?? {}));
  const isYaml = (/** @type {string} */ name) => /\.ya?ml$/i.test(name);
  const texts = [source.text, ...[...kept].filter(([name]) => isYaml(name)).map(([, text]) => text)];
  const waiting = new Set(files);
  for (const text of texts) {
    for (const file of [...waiting].filter(({name}) => namesFile(text, name))) {
      waiting.delete(file);
      kept.set(file.name, file.text);
      if (isYaml(file.name)) texts.push(file.text);
    }
  }
  if (kept.size === 0) return source;
  const names = [...kept.keys()];
  const bare = [...kept].map(([name, text]) => [name, isYaml(name) ? withBareNames(text, names) : text]);
  return {...source, text: withBareNames(source.text, names), files: Object.fromEntries(bare)};
}
