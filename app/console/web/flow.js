// The pipeline as a picture, with its bottleneck marked.

import { count, countOf, faint, h } from "./dom.js";

/** @param {number} share The last poll may take the budget a little past one. */
const percent = (share) => `${Math.round(Math.min(share, 1) * 100)}%`;

/**
 * Each stage's name, title, figure, and what the figure is.
 * @param {Live} live
 * @returns {string[][]}
 */
function stages({ status, node, history }) {
  const stream = [
    "stream",
    "Stream",
    count(status?.lag),
    `messages wait, on ${countOf(status?.partition_count, "partition")}`,
  ];
  if (!node)
    return [
      stream,
      [
        "routing",
        "Nodes",
        count(status?.nodes.filter(({ state }) => state !== "stopped").length),
        "are running",
      ],
      [
        "target",
        "Targets",
        count(status?.targets.length),
        status?.targets.map(({ name }) => name).join(", ") ?? "",
      ],
    ];
  const limit = node.messages_per_second
    ? `, of at most ${countOf(node.messages_per_second, "message")}`
    : "";
  return [
    stream,
    [
      "intake",
      "Read",
      node.paused ? "paused" : count(history.at(-1)?.events_per_second),
      node.paused ? "by an operator" : `events a second${limit}`,
    ],
    [
      "routing",
      "Route and merge",
      percent(node.in_flight_bytes / node.budget_bytes),
      `of the memory budget; ${count(node.merged)} merged, ${count(node.filtered)} filtered`,
    ],
    [
      "target",
      `Write to ${node.targets.map(({ name }) => name).join(", ")}`,
      percent(Math.max(...node.targets.map(({ busy }) => busy))),
      `of the lanes' time; ${count(node.written)} written`,
    ],
  ];
}

/** @param {Live} live */
export function flow(live) {
  const { bottleneck } = live;
  const tone = bottleneck?.stuck ? "bad" : "slow";
  const boxes = stages(live).map(([stage, title, figure, meaning]) => {
    const isMarked = stage === bottleneck?.stage;
    return h(
      "li",
      { id: `stage-${stage}`, className: isMarked ? tone : "" },
      h("h3", {}, title),
      h(
        "p",
        { className: "figure" },
        figure,
        " ",
        isMarked &&
          h("span", { className: `badge ${tone}` }, bottleneck.stuck ? "stuck" : "bottleneck"),
      ),
      faint(meaning),
    );
  });
  const isWell = bottleneck?.stage === "none";
  const verdict =
    bottleneck &&
    h(
      "p",
      { id: "verdict", className: `verdict ${isWell ? "good" : tone}` },
      isWell ? "Flowing" : bottleneck.stuck ? "Stuck" : "Behind",
      `: ${bottleneck.why}`,
    );
  return [verdict, h("ol", { className: "flow" }, ...boxes)];
}
