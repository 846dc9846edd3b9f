// The editor's inputs. Each writes to the form as it is typed in.

import { h } from "./dom.js";

let lists = 0;

/**
 * @param {string} label
 * @param {string | null | undefined} value
 * @param {(text: string) => void} write
 * @param {{ offers?: string[], hint?: string, isSecret?: boolean }} options
 */
export function textField(label, value, write, { offers = [], hint = "", isSecret = false } = {}) {
  const input = h("input", {
    value: value ?? "",
    placeholder: hint,
    type: isSecret ? "password" : "text",
    spellcheck: false,
    autocomplete: "off",
  });
  input.oninput = () => write(input.value.trim());
  const list = h(
    "datalist",
    { id: `offers-${++lists}` },
    ...[...new Set(offers)].map((each) => h("option", { value: each })),
  );
  input.setAttribute("list", list.id);
  return h("label", {}, label, input, list);
}

/**
 * The same for names with commas between them.
 * @param {string} label
 * @param {string[] | null | undefined} names
 * @param {(names: string[]) => void} write
 * @param {{ offers?: string[], hint?: string }} options
 */
export function listField(label, names, write, options = {}) {
  return textField(
    label,
    names?.join(", "),
    (text) => write(text.split(/\s*,\s*/).filter(Boolean)),
    options,
  );
}

/**
 * @param {string} label
 * @param {string | null | undefined} value
 * @param {string[]} choices
 * @param {(choice: string) => void} write
 */
export function choiceField(label, value, choices, write) {
  const all = [...new Set([value ?? "", ...choices])];
  const select = h(
    "select",
    {},
    ...all.map((each) => h("option", { value: each }, each || "choose…")),
  );
  select.onchange = () => write(select.value);
  return h("label", { className: "narrow" }, label, select);
}

/**
 * @param {string} label
 * @param {boolean} checked
 * @param {(checked: boolean) => void} write
 */
export function tick(label, checked, write) {
  const input = h("input", { type: "checkbox", checked });
  input.onchange = () => write(input.checked);
  return h("label", { className: "choice" }, input, label);
}

/**
 * @param {string[] | null | undefined} names
 * @param {string} name
 * @param {boolean} isIn
 */
export function toggled(names, name, isIn) {
  return [...(names ?? []).filter((each) => each !== name), ...(isIn ? [name] : [])];
}
