import {button, byId, Debounced, element} from "./dom.js";
import {magnitude} from "./units.js";

/** @typedef {import("./server.js").Schema} Schema */
/**
 * @typedef {object} Look
 * @property {string} label
 * @property {string[]} [stops] Of a slider.
 * @property {string[]} [choices] For a menu, in place of the schema's.
 * @property {string} [empty] What an empty box means.
 * @property {boolean} [explains] Whether the description is always shown, or only while the field has the focus.
 */
/**
 * @typedef {object} Shown
 * @property {string} value What the scenario has, by whatever way.
 * @property {boolean} isWritten Whether the YAML itself has it.
 * @property {number} [outcome] What a word such as `auto` came to.
 * @property {string} [unset] The words for a first choice in a menu, which removes the key.
 */

const typingPauseMs = 400;

/** @type {(stops: string[], size: number) => number} */
function nearestStop(stops, size) {
  const distances = stops.map((stop) => Math.abs(Math.log((magnitude(stop) + 1e-9) / (size + 1e-9))));
  return distances.indexOf(Math.min(...distances));
}

/** @type {(schema: Schema, look: Look) => HTMLInputElement | HTMLSelectElement} */
function controlFor(schema, look) {
  if (schema["x-kind"] === "flag") return element("input", {type: "checkbox"});
  if (look.choices || (schema["x-kind"] === "choice" && !look.stops)) return element("select");
  return element("input", {
    placeholder: look.empty ?? (schema.default ? "off" : (schema["x-default"]?.replace(/`/g, "") ?? "not set")),
    spellcheck: false,
    autocapitalize: "off",
    autocomplete: "off",
  });
}

/** The control for one key, with its label and its error. */
export class Field {
  /** @param {string} key @param {Schema} schema @param {Look} look @param {(value: string | null) => void} onChange */
  constructor(key, schema, look, onChange) {
    const id = `key-${key}`;
    const description = schema.description?.replace(/`/g, "") ?? "";
    this.key = key;
    this.label = look.label;
    this.words = `${key} ${look.label} ${description}`.toLowerCase().replace(/_/g, " ");
    this.choices = look.choices ?? schema["x-choices"] ?? [];
    this.stops = look.stops ?? [];
    this.control = Object.assign(controlFor(schema, look), {id});
    // The arrow keys move it from its box, so it need not be a stop of its own for the Tab key.
    const range = {type: "range", max: String(this.stops.length - 1), ariaLabel: look.label, tabIndex: -1};
    this.slider = look.stops && element("input", range);
    this.error = element("div", {className: "error", id: `${id}-error`});
    this.reset = button(
      "Reset",
      () => {
        this.control.focus();
        onChange(null);
      },
      "link",
    );
    this.reset.ariaLabel = `Reset ${key}`;
    /** Text is never changed under the caret. */
    this.isTyping = false;
    /** What an emptied box goes back to. */
    this.inherited = "";
    this.typing = new Debounced(typingPauseMs, () => onChange(this.control.value.trim() || null));

    const label = element("label", {htmlFor: id}, look.label);
    this.node = element(
      "div",
      {className: "field"},
      label,
      element("div", {className: "control"}, this.slider ?? "", this.control),
    );
    if (look.explains)
      this.node.append(element("p", {className: "note", id: `${id}-note`}, description, " ", this.reset));
    else this.node.addEventListener("focusin", () => (byId("help").textContent = `${description}. (${key})`));
    this.node.append(this.error);
    this.control.setAttribute("aria-describedby", `${this.error.id} ${look.explains ? `${id}-note` : "help"}`);
    this.listen(onChange);
  }

  /** @private @param {(value: string | null) => void} onChange */
  listen(onChange) {
    const {control, slider} = this;
    if (control instanceof HTMLSelectElement) {
      control.onchange = () => onChange(control.value || null);
    } else if (control.type === "checkbox") {
      control.onchange = () => onChange(String(control.checked));
    } else {
      control.oninput = () => {
        this.isTyping = true;
        this.typing.soon();
      };
      control.onblur = () => {
        this.isTyping = false;
        if (control.value === "") control.value = this.inherited;
      };
      control.onchange = () => this.typing.flush();
      if (this.choices.length > 0 && !slider) {
        this.node.append(
          element("datalist", {id: `${control.id}-choices`}, ...this.choices.map((name) => new Option(name))),
        );
        control.setAttribute("list", `${control.id}-choices`);
      }
    }
    if (!slider) return;
    const takeStop = () => {
      this.isTyping = false;
      control.value = slider.ariaValueText = this.stops[slider.valueAsNumber];
      onChange(control.value);
    };
    slider.oninput = takeStop;
    control.onkeydown = (event) => {
      if (event.key !== "ArrowUp" && event.key !== "ArrowDown") return;
      event.preventDefault();
      slider.stepUp(event.key === "ArrowUp" ? 1 : -1);
      takeStop();
    };
  }

  /** @param {Shown} shown */
  show({value, isWritten, outcome, unset}) {
    const {control, slider} = this;
    this.inherited = isWritten ? "" : value;
    this.reset.hidden = !isWritten;
    this.node.classList.toggle("written", isWritten);
    if (control instanceof HTMLSelectElement) {
      const chosen = unset && !isWritten ? "" : value;
      const names = new Set([
        ...(unset ? [""] : []),
        ...(this.choices.includes(chosen) ? [] : [chosen]),
        ...this.choices,
      ]);
      const options = [...names].map((name) => new Option(name || (unset ?? "off"), name));
      // Replacing the options would close a menu that is open.
      if (options.map(({text}) => text).join("\n") !== [...control.options].map(({text}) => text).join("\n"))
        control.replaceChildren(...options);
      control.value = chosen;
    } else if (control.type === "checkbox") {
      control.checked = value === "true";
      control.indeterminate = value !== "true" && value !== "false";
    } else if (!this.isTyping) {
      control.value = value;
    }
    const size = Number.isNaN(magnitude(value)) ? outcome : magnitude(value);
    if (slider && size) slider.value = String(nearestStop(this.stops, size));
    if (slider) slider.ariaValueText = value;
  }

  /** @param {(Node | string)[]} contents None if all is well. */
  showError(...contents) {
    if (this.error.contains(document.activeElement)) this.control.focus();
    this.error.replaceChildren(...contents);
    this.control.setAttribute("aria-invalid", String(contents.length > 0));
  }

  /** @param {string} text Something that is not wrong, but is worth knowing. */
  showRemark(text) {
    this.error.replaceChildren(element("span", {className: "remark"}, text));
  }
}
