import { ask } from "./api.js";
import {
  badge,
  button,
  card,
  count,
  faint,
  fill,
  h,
  inOneLine,
  notify,
  problemList,
  row,
  table,
} from "./dom.js";

const mostShown = 200;

/** @param {Verification["progress"]} progress */
function progressOf(progress) {
  const bar = h("progress", {});
  if (!progress) return [bar, faint("Comparing…")];
  if (progress.expected > 0)
    Object.assign(bar, { max: Math.max(progress.expected, progress.rows), value: progress.rows });
  return [
    bar,
    faint(
      `${count(progress.rows)} of about ${count(progress.expected)} rows; ${count(progress.mismatches)} mismatched so far`,
    ),
  ];
}

/** @param {Comparison} result */
function report({ verdict, scope, finished_at: at, tables = [], differences = [], problems }) {
  const found = differences
    .slice(0, mostShown)
    .map(({ table: name, key, kind, columns }) => [name, inOneLine(key), kind, columns.join(", ")]);
  const counted = tables
    .slice(0, mostShown)
    .map((each) => [
      each.table,
      count(each.source_rows),
      count(each.target_rows),
      each.not_compared.join("; "),
    ]);
  return [
    card(
      "Result",
      h("p", { id: "comparison" }, badge(verdict ?? "failed"), at && ` ${scope} rows, at ${at}`),
      ...problemList(problems),
    ),
    found.length > 0 &&
      card(
        `Differences: ${count(differences.length)}`,
        table(["Table", "Key", "Found", "Columns"], found),
        faint(h("code", {}, "penstock repair --known"), " plans their repair."),
      ),
    counted.length > 0 &&
      card(
        `Tables: ${count(tables.length)}`,
        table(["Table", "Source rows", "Target rows", "Not compared"], counted),
      ),
  ];
}

/** @returns {Page} */
export function verifyPage() {
  const known = h("p", {});
  const running = h("div", {});
  const results = h("div", { className: "stack" });
  let isSettled = false;
  let orders = 0;

  /** @param {Verification} state */
  const show = ({ running: isRunning, progress, result }) => {
    isSettled = !isRunning;
    starts.hidden = isRunning;
    stop.hidden = !isRunning;
    fill(running, ...(isRunning ? progressOf(progress) : []));
    fill(results, ...(result ? report(result) : []));
  };
  /** @type {(path: string, body: object) => Promise<void>} */
  const order = async (path, body) => {
    /** @type {Verification} */
    const state = await ask(path, body);
    ++orders;
    show(state);
  };
  /** @type {(label: string, scope: string, className?: string) => Node} */
  const start = (label, scope, className) =>
    button(label, () => order("verify", { scope }), className);
  const starts = row(
    start("Compare all rows", "all", "primary"),
    start("Only changed rows", "changed"),
    start("Only known differences", "known"),
  );
  const stop = Object.assign(
    button("Stop", () => order("verify/stop", {})),
    { hidden: true },
  );

  /** @param {Live} live */
  const update = ({ status }) => {
    fill(
      known,
      status &&
        (status.has_sources
          ? `Rows on record as different: ${count(status.differences)}`
          : "The job has no source to compare with."),
    );
    // An answer that an order has overtaken is out of date.
    const askedAfter = orders;
    if (!isSettled) ask("verify").then((state) => askedAfter === orders && show(state), notify);
  };
  return {
    nodes: [card("Compare the targets with the sources", known, starts, running, stop), results],
    update,
  };
}
