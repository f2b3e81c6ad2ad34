import {asProblem, edit} from "./server.js";

/** @typedef {import("./server.js").Changes} Changes */
/**
 * @typedef {object} Source
 * @property {string} text
 * @property {string} name
 * @property {string} [example] The one that it began as, where its relative paths start.
 * @property {Record<string, string>} [files] Those that it names and that were dropped on the page, by name.
 */

/** @type {(value: unknown) => value is Record<string, unknown>} */
export const isMap = (value) => typeof value === "object" && value !== null && !Array.isArray(value);

/** @type {(tree: unknown, key: string) => unknown} */
export const valueAt = (tree, key) =>
  key.split(".").reduce((node, part) => (isMap(node) ? (node[part] ?? undefined) : undefined), tree);

/** @type {(path: string) => string} */
export const stemOf = (path) => path.replace(/^.*\//, "").replace(/\.\w+$/, "");

/**
 * A YAML file that is being edited. Its text is the only state, and only the server parses it.
 * Events: "opened" for another file, "editing" as soon as a change begins, "settled" when none is left to make, and
 * "replacing" before a change that the user may want to go back on.
 */
export class Draft extends EventTarget {
  /** @param {import("./server.js").Example[]} examples */
  constructor(examples) {
    super();
    this.examples = examples;
    /** @type {Source} */
    this.source = {text: "", name: ""};
    /** @type {unknown} */
    this.tree = {};
    /** @type {import("./server.js").Problem | undefined} Why the last change could not be made. */
    this.problem = undefined;
    this.edits = Promise.resolve();
    this.pending = 0;
    /** Counts the times that the text was replaced, which makes the edits that were under way void. */
    this.epoch = 0;
  }

  /** @param {"opened" | "editing" | "settled" | "replacing"} type @param {() => void} listener */
  on(type, listener) {
    this.addEventListener(type, listener);
  }

  /** @param {Source} source */
  open(source) {
    this.source = source;
    this.tree = {};
    this.dispatchEvent(new Event("opened"));
    this.write(source.text);
  }

  /** @param {string} text */
  write(text) {
    this.source = {...this.source, text};
    this.epoch += 1;
    this.set({});
  }

  /** @param {Changes} changes */
  set(changes) {
    const {epoch} = this;
    this.pending += 1;
    this.dispatchEvent(new Event("editing"));
    this.edits = this.edits.then(async () => {
      if (epoch === this.epoch) await this.apply(changes, epoch);
      this.pending -= 1;
      if (this.pending === 0) this.dispatchEvent(new Event("settled"));
    });
  }

  /**
   * Like `set`, but Back undoes it.
   * @param {Changes} changes
   */
  replace(changes) {
    this.dispatchEvent(new Event("replacing"));
    this.set(changes);
  }

  /**
   * An example's opening comment describes it as it was, and is false once a value has changed.
   */
  withoutExampleComment() {
    const {text, example} = this.source;
    const [comment] = /^(#.*\n)*/.exec(this.examples.find(({name}) => name === example)?.text ?? "") ?? [""];
    return text.startsWith(comment) ? text.slice(comment.length) : text;
  }

  /** @private @param {Changes} changes @param {number} epoch */
  async apply(changes, epoch) {
    try {
      const before = Object.keys(changes).length > 0 ? this.withoutExampleComment() : this.source.text;
      const {text, tree} = await edit(before, changes);
      if (epoch !== this.epoch) return;
      Object.assign(this, {source: {...this.source, text}, tree, problem: undefined});
    } catch (error) {
      this.problem = asProblem(error);
      if (!this.problem.line && !this.problem.key) this.problem.key = Object.keys(changes)[0] ?? "";
    }
  }

  /** @param {string} key */
  written(key) {
    return valueAt(this.tree, key);
  }

  /**
   * The changes that give these keys their defaults. Removing a key would only uncover the value in a base file.
   * @param {string[]} keys
   * @returns {Changes}
   */
  defaults(...keys) {
    return Object.fromEntries(keys.map((key) => [key, this.written("base") ? "null" : null]));
  }

  /** @param {string} command @param {string[]} options @returns {import("./server.js").Request} */
  request(command, options = []) {
    const {text, name, example, files} = this.source;
    // A file that arrives on the standard input has no name to give to its results.
    const naming = this.written("name") || !name ? [] : [`--set=name=${JSON.stringify(name)}`];
    return {command, text, example, beside: files, arguments: [...naming, ...options]};
  }
}
