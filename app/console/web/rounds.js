import { ask } from "./api.js";
import { card, faint, fill, h, notify, problemList } from "./dom.js";
import { trendView } from "./replay.js";

const mostStatements = 2000;

/** @returns {Page} */
export function roundsPage() {
  const all = h("div", { className: "stack" }, faint("Reading the rounds…"));
  /** @param {Trends & { problems: Problem[] }} result */
  const show = (result) =>
    fill(
      all,
      ...(result.rounds ? trendView(result) : [card("Replay", ...problemList(result.problems))]),
    );
  ask(`replay?top=${mostStatements}`).then(show, notify);
  return { nodes: [all] };
}
