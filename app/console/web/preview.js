// Sample events, through each stage.

import { card, faint, h, inOneLine, table } from "./dom.js";

const mostShown = 12;

/** @param {Message} message */
function stages({ events, stages: filtered, changes, problem }) {
  /** @param {string} text */
  const bad = (text) => h("p", { className: "bad" }, text);
  const lines = [
    ...events.map(({ action, table: name, before, after }) => [
      `read: ${action} ${name ?? ""}`,
      inOneLine(after ?? before ?? {}),
    ]),
    ...filtered.map(({ filter, row }) => [
      `filter: ${filter}`,
      row ? inOneLine(row) : "stops the row",
    ]),
    ...changes.map(({ action, target, table: name, row, misfit, fault }) => [
      `${action}: ${target} ${name}`,
      h("div", {}, inOneLine(row), (misfit ?? fault) && bad(`held: ${misfit ?? fault}`)),
    ]),
  ];
  if (problem) lines.push(["error", bad(`${problem.what}; ${problem.fix}`)]);
  else if (changes.length === 0) lines.push(["filtered", "nothing is written"]);
  return table(["Stage", "Row"], lines);
}

/** @param {Message[]} messages */
export function previewCard(messages) {
  const hasRows = (/** @type {Message} */ message) =>
    message.events.some(({ before, after }) => before ?? after);
  const shown = [...messages.filter(hasRows), ...messages.filter((each) => !hasRows(each))].slice(
    0,
    mostShown,
  );
  return card(
    "Sample events",
    shown.length === 0 && faint("The input has no message yet."),
    ...shown.map((message) => h("fieldset", {}, h("legend", {}, message.address), stages(message))),
  );
}
