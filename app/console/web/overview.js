import { ask } from "./api.js";
import { chart } from "./chart.js";
import {
  badge,
  button,
  card,
  count,
  duration,
  faint,
  fill,
  h,
  notify,
  problemList,
  row,
  table,
} from "./dom.js";
import { flow } from "./flow.js";

/** @param {Status} status */
function tiles(status) {
  /** @type {(id: string, title: string, figure: string, link: string, isBad: boolean) => Node} */
  const tile = (id, title, figure, link, isBad) =>
    h(
      "a",
      { className: "card", href: link },
      faint(title),
      h("p", { id, className: `figure ${isBad ? "bad" : ""}` }, figure),
    );
  return [
    tile("lag", "Lag in messages", count(status.lag), "#overview", false),
    tile("lag-time", "Lag in time", duration(status.lag_seconds), "#overview", false),
    tile("rows-held", "Rows held", count(status.rows_held), "#held", status.rows_held > 0),
    tile(
      "differences",
      "Rows found different",
      count(status.differences),
      "#verify",
      status.differences > 0,
    ),
  ];
}

/** @param {Status} status */
function nodes(status) {
  if (status.nodes.length === 0) return faint("No node has run this job yet.");
  return table(
    ["Host", "Process", "Partitions", "State"],
    status.nodes.map((node) => [
      node.host,
      String(node.process),
      count(node.partitions.length),
      h("span", {}, badge(node.state), ` ${node.cause ?? ""}`),
    ]),
  );
}

/** @param {Status} status */
function partitions(status) {
  const owners = new Map(
    status.nodes.flatMap((node) =>
      node.partitions.map((name) => [name, `${node.host} ${node.process}`]),
    ),
  );
  return table(
    ["Partition", "Offset", "Lag", "Node"],
    status.partitions.map(({ topic, partition, offset, lag, stopped }) => {
      const name = partition === null ? topic : `${topic}:${partition}`;
      return [
        name,
        count(offset),
        count(lag),
        stopped
          ? h("span", { className: "bad" }, `stopped: ${stopped}`)
          : (owners.get(name) ?? "–"),
      ];
    }),
  );
}

/** @param {Cutover} trail */
function cutover({ new_side: moved = [], steps = [], problems }) {
  const recent = steps.slice(-10).reverse();
  return [
    ...problemList(problems),
    h("p", { id: "moved-buckets" }, `Buckets on the new side: ${count(moved.length)}`),
    recent.length > 0 &&
      table(
        ["Time", "Step", "To", "Buckets", "Note"],
        recent.map(({ at, step, to, buckets, note }) => [
          at,
          step,
          to,
          count(buckets.length),
          note,
        ]),
      ),
  ];
}

/** They are made once, so that typing outlasts an update. */
function controls() {
  const rate = h("input", { id: "rate", type: "number", min: "1", placeholder: "no limit" });
  const throttle = () => {
    if (!rate.reportValidity()) return null;
    return ask("throttle", { messages_per_second: rate.value ? Number(rate.value) : null });
  };
  const pause = button("Pause", () => ask("pause", {}));
  const resume = button("Resume", () => ask("resume", {}), "primary");
  const all = row(
    pause,
    resume,
    h("label", { className: "narrow" }, "Messages a second", rate),
    button("Throttle", throttle),
  );
  /** @param {NodeState | null} node */
  const show = (node) => {
    all.hidden = !node;
    resume.hidden = !node?.paused;
    pause.hidden = !resume.hidden;
  };
  show(null);
  return { all, show };
}

/** Keeps the place to which its table was scrolled.
 * @param {HTMLElement} holder
 * @param {import("./dom.js").Child[]} children
 */
function refill(holder, ...children) {
  const place = holder.querySelector(".scroll")?.scrollTop ?? 0;
  fill(holder, ...children);
  holder.querySelector(".scroll")?.scrollTo({ top: place });
}

/** @returns {Page} */
export function overviewPage() {
  const [picture, nodeList, partitionList, moves] = Array.from({ length: 4 }, () => h("div", {}));
  const figures = h("div", { className: "tiles" });
  const charts = h("div", { className: "columns" });
  const valve = controls();
  const movesCard = Object.assign(card("Cut-over", moves), { hidden: true });
  const movesInterval = 15000;
  let movesReadAt = -Infinity;

  /** @param {Live} live */
  const update = (live) => {
    const { status, history } = live;
    fill(picture, ...problemList(live.problems), ...flow(live));
    valve.show(live.node);
    fill(
      charts,
      live.node && chart("Events a second, on this node", history, "events_per_second"),
      chart("Lag in messages", history, "lag"),
    );
    if (!status) return;
    fill(figures, ...tiles(status));
    refill(nodeList, nodes(status));
    refill(
      partitionList,
      partitions(status),
      status.partition_count > status.partitions.length &&
        faint(`The furthest behind of ${count(status.partition_count)}.`),
    );
    movesCard.hidden = !status.syncs;
    if (status.syncs && performance.now() > movesReadAt + movesInterval) {
      movesReadAt = performance.now();
      ask("cutover").then((trail) => fill(moves, ...cutover(trail)), notify);
    }
  };
  return {
    nodes: [
      h("section", { className: "card" }, picture, valve.all),
      figures,
      charts,
      movesCard,
      h(
        "div",
        { className: "columns" },
        card("Nodes", nodeList),
        card("Partitions", partitionList),
      ),
    ],
    update,
  };
}
