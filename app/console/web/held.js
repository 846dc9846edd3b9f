import { ask } from "./api.js";
import {
  button,
  card,
  cell,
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

const mostShown = 100;

/** @param {HeldRow} held */
function besideBlocker({ row: own, blocker, action }) {
  const names = [...new Set([...Object.keys(own), ...Object.keys(blocker ?? {})])];
  const headings = [
    "Column",
    action === "delete" ? "Held delete" : "Held row",
    ...(blocker ? ["Row in the way"] : []),
  ];
  return table(
    headings,
    names.map((name) => [name, cell(own[name]), ...(blocker ? [cell(blocker[name])] : [])]),
  );
}

/**
 * @param {HeldRow} held
 * @param {(path: string, body: object) => Promise<void>} change
 */
function heldCard(held, change) {
  const { id, target, table: name } = held;
  const drop = () =>
    confirm(`Drop this change to ${name}? It will never reach the target.`) &&
    change("held/drop", { id, target, table: name, apply: true });
  return h(
    "section",
    { className: "card held" },
    h("h3", {}, `${target}: ${name} `, inOneLine(held.key)),
    h("p", { className: "bad" }, `${held.reason}: ${held.detail}`),
    besideBlocker(held),
    row(button("Drop", drop, "bad"), faint(`from ${held.origin}`)),
  );
}

/** @returns {Page} */
export function heldPage() {
  const summary = h("p", { id: "held-summary" }, "Reading…");
  const outcome = h("div", {});
  const list = h("div", { className: "stack" });
  /** @type {number | undefined} */
  let listedAt;
  let isLoading = false;

  const load = async () => {
    /** @type {{ rows?: HeldRow[], problems: Problem[] }} */
    const { rows = [], problems } = await ask(`held?limit=${mostShown}`);
    const more =
      rows.length >= mostShown
        ? " These are the first; the command penstock held list has all."
        : "";
    fill(
      summary,
      problems.length > 0
        ? "They cannot be read."
        : rows.length === 0
          ? "No rows are held."
          : `Rows shown: ${count(rows.length)}.${more}`,
    );
    fill(list, ...problemList(problems), ...rows.map((held) => heldCard(held, change)));
  };
  /** @type {(path: string, body: object) => Promise<void>} */
  const change = async (path, body) => {
    /** @type {Result & { released?: number, dropped?: number }} */
    const { problems, released, dropped } = await ask(path, body);
    fill(
      outcome,
      ...problemList(problems),
      released !== undefined && faint(`Written: ${count(released)}`),
      dropped !== undefined && faint(`Dropped: ${count(dropped)}`),
    );
    await load();
  };
  /** @param {Live} live */
  const update = ({ status }) => {
    // A long list stays still while it is read.
    const total = Math.min(status?.rows_held ?? -1, mostShown);
    if (isLoading || total === listedAt) return;
    listedAt = total;
    isLoading = true;
    load()
      .catch(notify)
      .finally(() => (isLoading = false));
  };

  const advice = faint(
    "A held row is safe in the target, and is tried again by itself. Cure the cause, such as the row in its way, and retry.",
  );
  return {
    nodes: [
      card(
        "Held rows",
        summary,
        advice,
        row(
          button("Retry all", () => change("held/retry", {}), "primary"),
          button("Refresh", load),
        ),
        outcome,
      ),
      list,
    ],
    update,
  };
}
