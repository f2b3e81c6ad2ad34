import {byId, element, find} from "./dom.js";
import {isMap, valueAt} from "./draft.js";
import {Field} from "./field.js";
import {automaticLayout, fixedLayout, isAutomatic, layoutFollowing} from "./layout.js";
import {mainKeys} from "./main_keys.js";

/** @typedef {import("./server.js").Schema} Schema */

const profileKeys = ["training.software", "failures", "recovery"];
/** A scenario has only one of these. */
const lengthKeys = ["training.tokens", "training.steps", "training.duration"];

/** @type {(schema: Schema, key: string) => Schema} */
export const schemaAt = (schema, key) => key.split(".").reduce((node, part) => node.properties?.[part] ?? {}, schema);

/**
 * The keys that hold a value or a name, and not only other keys.
 * @type {(schema: Schema, prefix?: string) => string[]}
 */
const settableKeys = (schema, prefix = "") =>
  Object.entries(schema.properties ?? {}).flatMap(([name, child]) => {
    if (name === "base") return [];
    const holdsValue = !child.properties || child["x-choices"] || child.default;
    return [...(holdsValue ? [prefix + name] : []), ...settableKeys(child, `${prefix}${name}.`)];
  });

/** @type {(value: unknown) => string} */
function asYaml(value) {
  if (Array.isArray(value)) return `[${value.map(asYaml).join(", ")}]`;
  return isMap(value)
    ? `{${Object.entries(value)
        .map(([key, item]) => `${key}: ${asYaml(item)}`)
        .join(", ")}}`
    : String(value);
}

/** A field for each key of a scenario, in step with its draft. */
export class Form {
  /** @param {import("./draft.js").Draft} draft @param {Schema} schema */
  constructor(draft, schema) {
    this.draft = draft;
    this.schema = schema;
    /** @type {Map<string, Field>} */
    this.fields = new Map();
    /** @type {Map<string, string>} The last good run's, for the keys that the YAML does not have. */
    this.settings = new Map();
    /** @type {any} */
    this.result = undefined;
    this.automatic = element("input", {type: "checkbox", id: "automatic-layout", onchange: () => this.switchLayout()});
    this.addMainKeys();
    this.addOtherKeys();
    draft.on("opened", () => this.resolve(new Map(), undefined));
    draft.on("settled", () => this.refresh());
  }

  /** @param {Map<string, string>} settings @param {any} result */
  resolve(settings, result) {
    this.settings = settings;
    this.result = result;
    this.refresh();
  }

  /**
   * The field of this key, or of the nearest above it.
   * @param {string} key @returns {Field | undefined}
   */
  fieldFor(key) {
    return this.fields.get(key) ?? (key.includes(".") ? this.fieldFor(key.replace(/\.[^.]*$/, "")) : undefined);
  }

  clearErrors() {
    for (const field of this.fields.values()) field.showError();
  }

  /** @private @param {string} key @param {import("./field.js").Look} look */
  addField(key, look) {
    const field = new Field(key, schemaAt(this.schema, key), look, (value) => this.change(key, value));
    this.fields.set(key, field);
    return field.node;
  }

  /** @private */
  addMainKeys() {
    for (const [title, keys] of Object.entries(mainKeys)) {
      const fields = keys.map(({key, label, stops, choices}) => this.addField(key, {label, stops, choices}));
      const contents =
        title === "Layout"
          ? [
              element("label", {className: "check"}, this.automatic, " Choose it for me"),
              element("div", {className: "degrees"}, ...fields),
            ]
          : fields;
      byId("main-keys").append(element("fieldset", {}, element("legend", {}, title), ...contents));
    }
  }

  /** @private */
  addOtherKeys() {
    /** @type {Map<string, HTMLDetailsElement>} */
    const groups = new Map();
    const keys = settableKeys(this.schema).filter(
      (key) => !this.fields.has(key) && key !== "parallelism" && key !== "format",
    );
    for (const key of keys) {
      const parts = key.split(".");
      const depth = Math.min(2, schemaAt(this.schema, key).properties ? parts.length : parts.length - 1);
      const title = parts.slice(0, depth).join(".") || "scenario";
      const label = parts.slice(depth).join(".") || parts[depth - 1];
      // A section comes before those inside it.
      for (const name of [title.split(".")[0], title]) {
        if (!groups.has(name)) groups.set(name, element("details", {}, element("summary", {}, name)));
      }
      groups.get(title)?.append(this.addField(key, {label, explains: true}));
    }
    byId("key-groups").append(...groups.values());

    const filter = find("#filter", HTMLInputElement);
    filter.oninput = () => {
      const words = filter.value
        .toLowerCase()
        .split(/[\s_]+/)
        .filter(Boolean);
      for (const [key, field] of this.fields)
        field.node.hidden = keys.includes(key) && !words.every((word) => field.words.includes(word));
      for (const group of groups.values()) {
        group.hidden = !group.querySelector(".field:not([hidden])");
        group.open = words.length > 0;
      }
      byId("no-keys").hidden = [...groups.values()].some((group) => !group.hidden);
    };
  }

  /** @private @param {string} key @param {string | null} value */
  change(key, value) {
    // Choosing a profile keeps the changes that were made to the last one. A model or a GPU starts afresh.
    const keepsChanges = profileKeys.includes(key) && this.holdsKeys(key);
    const rivals = lengthKeys.filter((other) => other !== key);
    this.draft.set({
      ...layoutFollowing(this.draft, this.settings, key),
      [keepsChanges ? `${key}.base` : key]: value,
      ...Object.fromEntries(value && lengthKeys.includes(key) ? rivals.map((rival) => [rival, null]) : []),
      ...(key === "model" && this.isNamedForModel() ? {name: value} : {}),
    });
    this.settings.delete(key);
  }

  /**
   * Such a name would go on heading the results of another model.
   * @private
   */
  isNamedForModel() {
    return String(this.draft.written("name") ?? this.draft.source.name).startsWith(String(this.draft.written("model")));
  }

  /** @private @param {string} key */
  holdsKeys(key) {
    return Boolean(schemaAt(this.schema, key).properties) && isMap(this.draft.written(key));
  }

  /** @private */
  switchLayout() {
    const {draft, schema, result} = this;
    this.settings = new Map([...this.settings].filter(([key]) => !key.startsWith("parallelism.")));
    if (this.automatic.checked) draft.set(automaticLayout(draft));
    else
      draft.set(
        result?.parallelism ? fixedLayout(draft, schema, result) : {parallelism: null, "parallelism.tensor": "1"},
      );
  }

  /** @private @param {string} key */
  inherited(key) {
    if ((key === "model" || key === "platform.gpu") && this.holdsKeys(key)) return "your own";
    const fallback = lengthKeys.includes(key) ? "" : schemaAt(this.schema, key).default;
    return this.settings.get(key) ?? String(fallback ?? "");
  }

  /** @private */
  refresh() {
    if (this.draft.pending > 0) return;
    const outcomes = new Map(
      Object.values(mainKeys)
        .flat()
        .map(({key, outcome}) => [key, this.result && outcome?.(this.result)]),
    );
    this.automatic.checked = isAutomatic(this.draft, this.settings);
    for (const [key, field] of this.fields) {
      const written = this.draft.written(this.holdsKeys(key) ? `${key}.base` : key);
      const isSearched = this.automatic.checked && mainKeys.Layout.some((main) => main.key === key);
      const outcome = written === undefined && valueAt(this.result, key);
      const found = outcome ? `${outcome} (auto)` : "auto";
      field.show({
        value: written === undefined ? this.inherited(key) : asYaml(written),
        isWritten: written !== undefined,
        outcome: outcomes.get(key),
        unset: isSearched ? found : undefined,
      });
    }
  }
}
