// The pages that `--html` writes have this file and dom.js in them, so it imports nothing else.
import { button, card, count, countOf, faint, fill, h, row, shape, table } from "./dom.js";

const pageLength = 100;
const tones = new Map([
  ...["incompatible", "different", "timed_out", "regressed", "open"].map(
    (name) => /** @type {const} */ ([name, "bad"]),
  ),
  ["slower", "slow"],
  ["ok", "good"],
  ["fixed", "good"],
]);

/** @param {string} name */
const inWords = (name) => name.replaceAll("_", " ");
/** @type {(name: string, before?: string) => Node} */
const mark = (name, before = "") =>
  h("span", { className: `badge ${tones.get(name) ?? "faint"}` }, before + inWords(name));

/** @param {number | null} microseconds */
function time(microseconds) {
  if (microseconds === null) return "–";
  const size = Math.abs(microseconds);
  return size >= 1e6
    ? `${(microseconds / 1e6).toFixed(1)} s`
    : `${(microseconds / 1e3).toFixed(size < 1e4 ? 2 : 0)} ms`;
}

/**
 * @param {string} label
 * @param {string[]} names
 */
function chooser(label, names) {
  const options = names.map((name) => h("option", { value: name }, name));
  const select = h("select", {}, h("option", { value: "" }, "All"), ...options);
  return { select, node: h("label", { className: "narrow" }, label, select) };
}

/**
 * Only a page of them becomes elements, so their number hardly matters.
 * @template {Listed} Entry
 * @param {Entry[]} entries
 * @param {Map<string, Entry[]>} lists
 * @param {(entry: Entry) => [Node[], () => Node[]]} draw Its summary, and what opens below that.
 */
function listing(entries, lists, draw) {
  /** @param {(entry: Entry) => string} name */
  const choices = (name) => [...new Set(entries.map(name))].filter(Boolean).sort();
  const list = chooser("Show", [...lists.keys()]);
  const owner = chooser(
    "Owner",
    choices((entry) => entry.owner),
  );
  const group = chooser(
    "Table group",
    choices((entry) => entry.group),
  );
  const search = h("input", { type: "search", id: "search" });
  const total = h("p", { id: "matches", className: "faint" });
  const shown = h("div", { id: "statements" });
  let matches = entries;

  /** @param {Entry} entry */
  const element = (entry) => {
    const [summary, details] = draw(entry);
    const whose = [entry.sql_id, entry.group, entry.owner].filter(Boolean).join(" · ");
    const made = h(
      "details",
      { className: "statement" },
      h(
        "summary",
        {},
        ...summary,
        h("span", { className: "faint" }, ` ${whose}`),
        h("code", {}, entry.text),
      ),
    );
    made.addEventListener("toggle", () => made.append(...details()), { once: true });
    return made;
  };
  const extend = () => {
    const from = shown.childElementCount;
    shown.append(...matches.slice(from, from + pageLength).map(element));
    more.hidden = shown.childElementCount === matches.length;
  };
  const more = button("Show more", extend);
  const filter = () => {
    const words = search.value.toLowerCase().split(/\s+/).filter(Boolean);
    matches = (lists.get(list.select.value) ?? entries).filter(
      (entry) =>
        [entry.owner, ""].includes(owner.select.value) &&
        [entry.group, ""].includes(group.select.value) &&
        words.every((word) => entry.text.includes(word) || entry.sql_id === word),
    );
    fill(total, `${count(matches.length)} of ${countOf(entries.length, "SQL id")}`);
    fill(shown);
    extend();
  };
  for (const { select } of [list, owner, group]) select.onchange = filter;
  search.oninput = filter;
  filter();
  return card(
    "Statements",
    row(h("label", {}, "Search", search), list.node, owner.node, group.node),
    total,
    shown,
    more,
  );
}

/** @param {RoundHeading[]} rounds */
function roundTable(rounds) {
  /** @param {RoundSide} side */
  const servers = ({ servers: all, pacing }) =>
    h(
      "div",
      {},
      ...all.map(({ name, version, took_writes: tookWrites, settings }) =>
        h(
          "details",
          {},
          h("summary", {}, `${name}: ${version}${tookWrites ? "" : ", read-only"}`),
          h(
            "pre",
            {},
            Object.entries(settings)
              .map((pair) => pair.join(" = "))
              .join("\n"),
          ),
        ),
      ),
      pacing.late > 0 &&
        h(
          "p",
          { className: "slow" },
          `The client sent ${count(pacing.late)} of ${count(pacing.sent)} late`,
        ),
    );
  return table(
    ["Round", "Began, in UTC", "Capture", "Speed", "Old", "New"],
    rounds.map((each) => [
      each.label + (each.is_complete ? "" : " (incomplete)"),
      each.started_at.slice(0, 16).replace("T", " "),
      `${each.capture}: ${countOf(each.capture_statements, "statement")}${each.hashed ? "" : "; results not compared"}`,
      each.speed === 0 ? "flat out" : `${each.speed}×`,
      servers(each.old_side),
      servers(each.new_side),
    ]),
  );
}

/**
 * @param {string} title
 * @param {Review} review
 * @param {Record<string, number>} counts
 * @param {RoundHeading[]} rounds
 */
function overview(title, review, counts, rounds) {
  return card(
    `${review.job}: ${title}`,
    row(...Object.entries(counts).map(([name, figure]) => mark(name, `${count(figure)} `))),
    faint(
      `Slower means by more than ${review.threshold_percent}% and at least ${review.floor_ms} ms, in the mean.`,
    ),
    roundTable(rounds),
  );
}

/**
 * @param {string} title
 * @param {SqlSample} given
 */
function sample(title, { number, sql, detail }) {
  if (number === 0) return [];
  return [
    h("h3", {}, `${title}: row ${number} of the capture`),
    h("pre", {}, sql),
    h("pre", { className: "faint" }, detail),
  ];
}

/** @param {Judged} entry */
function evidence(entry) {
  const sides = Object.entries({ old: entry.old_side, new: entry.new_side });
  return [
    table(
      [
        "Side",
        "Runs",
        "Errors",
        "Time-outs",
        "Aborted",
        "Skipped",
        "Min",
        "Mean",
        "p95",
        "p99",
        "Max",
      ],
      sides.map(([name, side]) => [
        name,
        ...[side.runs, side.errors, side.timeouts, side.aborted, side.skipped].map(count),
        ...[side.min_us, side.mean_us, side.p95_us, side.p99_us, side.max_us].map((figure) =>
          time(side.slowest.number === 0 ? null : figure),
        ),
      ]),
    ),
    faint(
      `Results: ${count(entry.compared)} compared, ${count(entry.different)} different, ${count(entry.reordered)} in another order; ${count(entry.not_comparable)} not comparable.`,
    ),
    ...entry.unpruned.map((name) =>
      h("p", { className: "slow" }, `It joins ${name} without its shard column.`),
    ),
    ...sample("A different result", entry.differing),
    ...sides.flatMap(([name, side]) => [
      ...sample(`A failure on the ${name} side`, side.failed),
      ...sample(`The slowest on the ${name} side`, side.slowest),
    ]),
  ];
}

/** @param {Judged} entry */
function gist({ verdict, old_side: before, new_side: after, added_us: added, different }) {
  const runs = countOf(after.runs, "run");
  if (verdict === "not_run") return `${count(after.skipped)} skipped`;
  if (verdict === "different") return `in ${count(different)} of ${runs}`;
  if (verdict === "slower" || verdict === "ok") return `${runs}, adding ${time(added)}`;
  return `${runs}: ${(verdict === "unchecked" ? before : after).failed.detail.slice(0, 120)}`;
}

/** @param {RoundReport} report */
export function reportView(report) {
  const known = new Map(report.statements.map((entry) => [entry.sql_id, entry]));
  const lists = new Map(
    Object.entries(report.lists).map(([name, ids]) => [
      inWords(name),
      ids.flatMap((id) => known.get(id) ?? []),
    ]),
  );
  const groups = report.groups
    .slice(0, pageLength)
    .map((each) => [
      each.group || "(no table)",
      each.owner,
      count(each.sql_ids),
      count(each.regressions),
      time(each.added_us),
    ]);
  return [
    overview("a round of the replay", report, report.verdicts, [report.round]),
    card(
      `Table groups: ${count(groups.length)} of ${count(report.groups.length)}, the worst first`,
      table(["Group", "Owner", "SQL ids", "Regressions", "Time added"], groups),
    ),
    listing(report.statements, lists, (entry) => [
      [mark(entry.verdict), h("span", {}, ` ${gist(entry)}`)],
      () => evidence(entry),
    ]),
  ];
}

/**
 * Each side's mean by round, from zero. A round without a time leaves a gap.
 * @param {Trend["points"]} points
 */
function trendChart(points) {
  const most = Math.max(
    1,
    ...points.flatMap((point) => [point?.old_mean_us ?? 0, point?.new_mean_us ?? 0]),
  );
  /** @type {(index: number, figure: number) => string[]} */
  const place = (index, figure) =>
    [6 + (164 * index) / Math.max(points.length - 1, 1), 43 - (38 * figure) / most].map(String);
  const picture = shape("svg", {
    class: "trend",
    viewBox: "0 0 176 48",
    role: "img",
    "aria-label": points.map((point) => inWords(point?.verdict ?? "not_seen")).join(", "),
  });
  for (const side of /** @type {const} */ (["old_mean_us", "new_mean_us"]))
    points.forEach((point, index) => {
      const [before, figure] = [points[index - 1]?.[side] ?? null, point?.[side] ?? null];
      const isNew = side === "new_mean_us";
      const tone = (isNew && tones.get(point?.verdict ?? "")) || "faint";
      if (before !== null && figure !== null)
        picture.append(
          shape("polyline", {
            class: isNew ? "" : "faint",
            "stroke-dasharray": isNew ? "none" : "2 3",
            points: `${place(index - 1, before)} ${place(index, figure)}`,
          }),
        );
      const [cx, cy] = place(index, figure ?? most);
      if (isNew && (figure !== null || tone === "bad"))
        picture.append(shape("circle", { class: tone, cx, cy, r: "3.5" }));
    });
  return picture;
}

/** @param {Trends} trends */
export function trendView(trends) {
  const { statements, standings, rounds } = trends;
  const names = Object.keys(standings);
  const lists = new Map(
    names.map((name) => [inWords(name), statements.filter((entry) => entry.standing === name)]),
  );
  /** @param {Trend} entry */
  const history = ({ points }) => [
    table(
      ["Round", "Verdict", "Runs", "Old mean", "New mean"],
      points.map((point, index) => [
        rounds[index].label,
        mark(point?.verdict ?? "not_seen"),
        count(point?.runs),
        time(point?.old_mean_us ?? null),
        time(point?.new_mean_us ?? null),
      ]),
    ),
  ];
  return [
    overview(`${countOf(rounds.length, "round")} of the replay`, trends, standings, rounds),
    card(
      "Owners",
      table(
        ["Owner", "still to fix", ...names.map(inWords)],
        trends.owners.map((each) => [
          each.owner || "(nobody)",
          count(each.unsettled),
          ...names.map((name) => count(each.standings[name])),
        ]),
      ),
      statements.length < trends.sql_ids &&
        faint(
          `Below are the ${count(statements.length)} most pressing of ${count(trends.sql_ids)}; replay compare --html has all.`,
        ),
    ),
    faint(
      `Each chart has the new side's mean from zero, for the rounds ${rounds[0].label} to ${rounds[rounds.length - 1].label}, and the old side's dotted. A green dot is ok, an amber one slower, and a red one another fault. Open a statement for its figures.`,
    ),
    listing(statements, lists, (entry) => [
      [
        trendChart(entry.points),
        mark(entry.standing),
        h("span", {}, ` ${entry.unsettled.map(inWords).join(", ")}`),
      ],
      () => history(entry),
    ]),
  ];
}
