// The one place that makes elements. A string always becomes a text node, and never markup.

/** @typedef {Node | string | null | undefined | false} Child */

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Partial<HTMLElementTagNameMap[Tag]>} properties
 * @param {Child[]} children
 * @returns {HTMLElementTagNameMap[Tag]}
 */
export function h(tag, properties, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  fill(element, ...children);
  return element;
}

/**
 * @param {Element} element
 * @param {Child[]} children
 */
export function fill(element, ...children) {
  element.replaceChildren(
    ...children.filter((child) => typeof child === "string" || child instanceof Node),
  );
}

/**
 * @param {string} tag
 * @param {Record<string, string>} attributes
 */
export function shape(tag, attributes) {
  const element = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  return element;
}

/** @param {string} id */
export function byId(id) {
  return /** @type {HTMLElement} */ (document.getElementById(id));
}

/**
 * @param {string} title
 * @param {Child[]} children
 */
export function card(title, ...children) {
  return h("section", { className: "card" }, h("h2", {}, title), ...children);
}

/** @param {Child[]} children */
export function faint(...children) {
  return h("p", { className: "faint" }, ...children);
}

/** @param {Child[]} children */
export function row(...children) {
  return h("div", { className: "row" }, ...children);
}

/**
 * @param {string[]} headings
 * @param {Child[][]} rows
 */
export function table(headings, rows) {
  const head = h("tr", {}, ...headings.map((text) => h("th", { scope: "col" }, text)));
  const lines = rows.map((cells) => h("tr", {}, ...cells.map((cell) => h("td", {}, cell))));
  return h(
    "div",
    { className: "scroll" },
    h("table", {}, h("thead", {}, head), h("tbody", {}, ...lines)),
  );
}

/** @param {unknown} trouble Nothing clears the notice. */
export function notify(trouble) {
  const notice = byId("notice");
  notice.hidden = !trouble;
  notice.textContent = trouble instanceof Error ? trouble.message : String(trouble ?? "");
  if (trouble) notice.scrollIntoView({ block: "nearest" });
}

/**
 * It is disabled while it acts, and shows what goes wrong.
 * @param {string} label
 * @param {() => unknown} act
 * @param {string} className
 */
export function button(label, act, className = "") {
  const made = h("button", { type: "button", className }, label);
  made.onclick = async () => {
    made.disabled = true;
    notify(null);
    try {
      await act();
    } catch (trouble) {
      notify(trouble);
    }
    made.disabled = false;
  };
  return made;
}

/** @param {Problem[]} problems */
export function problemList(problems) {
  return problems.map(({ severity, what, effect, fix }) =>
    h(
      "div",
      { className: `problem ${severity === "error" ? "bad" : "slow"}` },
      h("p", {}, `${severity === "error" ? "Error" : "Warning"}: ${what}`),
      Boolean(effect) && h("p", {}, `Effect: ${effect}`),
      Boolean(fix) && h("p", {}, `Fix: ${fix}`),
    ),
  );
}

/** @param {number | null | undefined} figure */
export function count(figure) {
  return figure?.toLocaleString("en") ?? "–";
}

/**
 * @param {number | null | undefined} figure
 * @param {string} noun
 */
export function countOf(figure, noun) {
  return `${count(figure)} ${noun}${figure === 1 ? "" : "s"}`;
}

/** @param {number} seconds */
export function duration(seconds) {
  if (seconds < 120) return `${Math.round(seconds)} s`;
  return seconds < 7200 ? `${Math.round(seconds / 60)} min` : `${Math.round(seconds / 3600)} h`;
}

/** @param {Cell | undefined} value Undefined where the row does not tell. */
export function cell(value) {
  const longest = 2000;
  if (value === null || value === undefined)
    return h("em", { className: "faint" }, value === null ? "NULL" : "unknown");
  const text = typeof value === "string" ? value : JSON.stringify(value);
  return h(
    "code",
    {},
    text.slice(0, longest),
    text.length > longest &&
      h("em", { className: "faint" }, ` and ${count(text.length - longest)} more`),
  );
}

/** @param {Values} values */
export function inOneLine(values) {
  return h(
    "span",
    {},
    ...Object.entries(values).flatMap(([name, value], place) => [
      h("span", { className: "faint" }, `${place > 0 ? ", " : ""}${name} = `),
      cell(value),
    ]),
  );
}

/** @param {string} state */
export function badge(state) {
  const tone = ["blocked", "stopped", "different", "failed"].includes(state)
    ? "bad"
    : state === "inconclusive"
      ? "slow"
      : "good";
  return h("span", { className: `badge ${tone}` }, state);
}
