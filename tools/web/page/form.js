import {button, byId, element, find, notify} from "./dom.js";
import {isMap, valueAt} from "./draft.js";
import {Field} from "./field.js";
import {automaticLayout, fixedLayout, isAutomatic, layoutFollowing} from "./layout.js";
import {mainKeys} from "./main_keys.js";

/** @typedef {import("./server.js").Schema} Schema */

const profileKeys = ["training.software", "failures", "recovery"];
/** A scenario has only one of these. */
const lengthKeys = ["training.tokens", "training.steps", "training.duration"];

const nodePriceKey = "platform.cost.node";
const rentKey = "platform.cost.gpu_hour";
const totalDescription = "The number of GPUs in the whole cluster. Changing it sets the number of nodes";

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
  /** @param {import("./draft.js").Draft} draft @param {Schema} schema @param {(field: Field) => void} reveal */
  constructor(draft, schema, reveal) {
    this.reveal = reveal;
    this.draft = draft;
    this.schema = schema;
    /** @type {Map<string, Field>} */
    this.fields = new Map();
    /** @type {Map<string, string>} The last good run's, for the keys that the YAML does not have. */
    this.settings = new Map();
    /** @type {any} That of the last good run. */
    this.result = undefined;
    this.isResultCurrent = false;
    /** The user wants the layout written down, as soon as there is one for the scenario as it stands. */
    this.awaitsLayout = false;
    this.total = new Field("gpus", {description: totalDescription}, {label: "GPUs in all", empty: ""}, (value) =>
      this.changeTotal(value),
    );
    // The total comes to whole nodes, which the box should then show.
    this.total.control.addEventListener("change", () => (this.total.isTyping = false));
    this.automatic = element("input", {type: "checkbox", id: "automatic-layout", onchange: () => this.switchLayout()});
    this.addMainKeys();
    this.addOtherKeys();
    draft.on("opened", () => {
      this.awaitsLayout = false;
      for (const field of [this.total, ...this.fields.values()]) field.isTyping = false;
      this.resolve(new Map(), undefined);
    });
    draft.on("editing", () => (this.isResultCurrent = false));
    draft.on("settled", () => this.refresh());
  }

  /** @param {Map<string, string>} settings @param {any} result */
  resolve(settings, result) {
    this.settings = settings;
    this.result = result;
    this.isResultCurrent = Boolean(result);
    if (this.awaitsLayout) this.switchLayout();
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
      const fields = keys.map((main) => this.addField(main.key, main));
      if (title === "Cluster") fields.push(this.total.node);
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
      const main = [...this.fields.values()].filter(
        (field) => words.length > 0 && !keys.includes(field.key) && words.every((word) => field.words.includes(word)),
      );
      const links = main.map((field) => button(field.label, () => this.reveal(field), "link"));
      byId("main-matches").replaceChildren(...(main.length > 0 ? ["Among the main settings:", ...links] : []));
      byId("no-keys").hidden = main.length > 0 || [...groups.values()].some((group) => !group.hidden);
    };
  }

  /** @private @param {string} key @param {string | null} value */
  change(key, value) {
    // Choosing a profile keeps the changes that were made to the last one. A model or a GPU starts afresh.
    const keepsChanges = profileKeys.includes(key) && this.holdsKeys(key);
    const rivals = lengthKeys.filter((other) => other !== key);
    const changes = {
      ...layoutFollowing(this.draft, this.settings, key),
      [keepsChanges ? `${key}.base` : key]: value,
      ...Object.fromEntries(value && lengthKeys.includes(key) ? rivals.map((rival) => [rival, null]) : []),
      // A cluster is either bought or rented.
      ...(value && key === nodePriceKey && this.settings.has(rentKey) ? this.without(rentKey) : {}),
      ...(value && key === rentKey ? this.without(nodePriceKey) : {}),
    };
    notify();
    this.settings.delete(key);
    if (key === "model" && value) this.changeModel(value, changes);
    else if (key === "platform.gpu") this.changeGpu(changes);
    else this.draft.set(changes);
  }

  /**
   * A name that came with the file or with the old model would go on heading the results of the new one.
   * @private @param {string} model @param {import("./server.js").Changes} changes
   */
  changeModel(model, changes) {
    const {draft} = this;
    const name = String(draft.written("name") ?? draft.source.name);
    const renames = name === draft.source.name || name.startsWith(String(draft.written("model")));
    draft.replace(renames ? {...changes, name: model} : changes);
    if (renames) draft.source = {...draft.source, name: model};
  }

  /**
   * A quote is for one kind of GPU.
   * @private @param {import("./server.js").Changes} changes
   */
  changeGpu(changes) {
    const basis = this.result?.cost.basis;
    const placeholders = this.result?.cost.placeholder_prices ?? [];
    const isRented = basis === "rented" || Boolean(this.draft.written(rentKey));
    const isQuoted = this.draft.written(nodePriceKey) || (basis && !placeholders.includes(nodePriceKey));
    if (!isRented && !isQuoted) {
      if (this.holdsKeys("platform.gpu")) this.draft.replace(changes);
      else this.draft.set(changes);
      return;
    }
    this.draft.replace({...changes, ...this.without(isRented ? rentKey : nodePriceKey)});
    notify(
      `Your ${isRented ? "rent" : "price"} was for the other GPU, so this cluster is bought at a placeholder price.`,
      "Enter its own price or rent under Prices.",
    );
  }

  /**
   * A null also hides a value in a file that the scenario names.
   * @private @param {string} key @returns {import("./server.js").Changes}
   */
  without(key) {
    const {draft} = this;
    const namesFile = draft.written("base") || draft.written("platform.base") || !isMap(draft.written("platform"));
    return {[key]: namesFile ? "null" : null};
  }

  /** @private @param {string | null} text */
  changeTotal(text) {
    const gpus = Number(text?.replace(/[_,\s]/g, ""));
    const isCount = Number.isInteger(gpus) && gpus > 0;
    this.total.showError(...(isCount || !text ? [] : ["Write a whole number, such as 4096."]));
    if (isCount && this.gpusInNode()) this.change("platform.nodes", String(Math.ceil(gpus / this.gpusInNode())));
  }

  /** @private */
  gpusInNode() {
    return Number(this.settings.get("platform.gpus_per_node")?.replace(/[_,]/g, "") ?? 0);
  }

  /** @private @param {string} key */
  holdsKeys(key) {
    return Boolean(schemaAt(this.schema, key).properties) && isMap(this.draft.written(key));
  }

  /** @private */
  switchLayout() {
    const {draft, schema, result} = this;
    this.awaitsLayout = !this.automatic.checked && !this.isResultCurrent;
    if (this.awaitsLayout) return;
    this.settings = new Map([...this.settings].filter(([key]) => !key.startsWith("parallelism.")));
    draft.replace(this.automatic.checked ? automaticLayout(draft) : fixedLayout(draft, schema, result));
  }

  /** @private @param {string} key */
  inherited(key) {
    if ((key === "model" || key === "platform.gpu") && this.holdsKeys(key)) return "your own";
    // A key that the last run did not read is in a part that is off, and its default would make that look on.
    const isMain = Object.values(mainKeys).some((keys) => keys.some((main) => main.key === key));
    return this.settings.get(key) ?? String((isMain && schemaAt(this.schema, key).default) || "");
  }

  /** @private */
  refresh() {
    if (this.draft.pending > 0) return;
    const outcomes = new Map(
      Object.values(mainKeys)
        .flat()
        .map(({key, outcome}) => [key, this.result && outcome?.(this.result)]),
    );
    this.automatic.checked = !this.awaitsLayout && isAutomatic(this.draft, this.settings);
    this.total.show({value: String(this.result?.gpus.total ?? ""), isWritten: false});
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
