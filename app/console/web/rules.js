// The editor's tables and their filters.

import { button, card, faint, h, row } from "./dom.js";
import { choiceField, listField, textField, tick, toggled } from "./fields.js";

/** By kind: what it does, and a new one.
 * @type {Record<string, [string, Filter[string]]>} */
const filterKinds = {
  where: ["Keep only rows where", ""],
  drop: ["Leave out columns", []],
  rename: ["Rename a column", { "": "" }],
  mask: ["Mask a column", { "": "all" }],
  set: ["Set a column to a constant", { "": "" }],
  compute: ["Compute a column", { "": "" }],
};

/**
 * @param {Filter} filter
 * @param {string[]} offers The names of columns.
 * @returns {Node[]}
 */
function filterFields(filter, offers) {
  const [[kind, given]] = Object.entries(filter);
  if (kind === "kept")
    return [faint("A script, or a filter with a secret. It stays as the file has it.")];
  const [title] = filterKinds[kind];
  if (Array.isArray(given))
    return [listField(title, given, (names) => (filter[kind] = names), { offers })];
  if (typeof given !== "object")
    return [
      textField(title, String(given), (text) => (filter[kind] = text), { hint: "state = 'paid'" }),
    ];

  const pairs = Object.entries(given);
  return pairs.flatMap((pair) => {
    /** @type {(place: number) => (text: string) => void} */
    const write = (place) => (text) => {
      pair[place] = text;
      filter[kind] = Object.fromEntries(pairs);
    };
    return [
      textField(title, pair[0], write(0), { offers }),
      kind === "mask"
        ? choiceField("How", pair[1], ["all", "last4"], write(1))
        : textField("To", String(pair[1]), write(1)),
    ];
  });
}

/**
 * @param {Draft} draft
 * @param {Rule} rule
 * @param {string[]} offers
 */
function details({ form, redraw }, rule, offers) {
  const filters = rule.filters.map((filter) =>
    row(
      ...filterFields(filter, offers),
      button("Remove", () => {
        rule.filters = rule.filters.filter((each) => each !== filter);
        redraw();
      }),
    ),
  );
  const titles = new Map(Object.entries(filterKinds).map(([kind, [title]]) => [title, kind]));
  const addFilter = choiceField("Add a filter", "", [...titles.keys()], (title) => {
    const kind = titles.get(title) ?? "where";
    rule.filters.push({ [kind]: structuredClone(filterKinds[kind][1]) });
    redraw();
  });
  const outputs = form.targets.map(({ name }) =>
    tick(
      `Only to ${name}`,
      rule.targets?.includes(name) ?? false,
      (isIn) => (rule.targets = toggled(rule.targets, name, isIn)),
    ),
  );
  return [
    row(
      listField("Match rows by", rule.key, (names) => (rule.key = names), {
        offers,
        hint: "the primary key",
      }),
      listField("Columns to leave out", rule.drop, (names) => (rule.drop = names), { offers }),
      textField("Only rows where", rule.where, (text) => (rule.where = text), { hint: "all rows" }),
    ),
    ...filters,
    row(addFilter, ...(outputs.length > 1 ? outputs : [])),
  ];
}

/** @param {Record<string, FoundTable[]> | undefined} servers */
const tablesOf = (servers) => Object.values(servers ?? {}).flat();

/**
 * Those of the sources and the topics, and a glob for each database.
 * @param {Draft} draft
 */
function inputTables({ form, found }) {
  const streamed = (found?.topics ?? [])
    .filter(({ name }) => form.stream?.topics?.includes(name))
    .flatMap(({ tables }) => tables);
  const names = [...streamed, ...tablesOf(found?.sources).map(({ name }) => name)];
  return [...new Set([...names.map((name) => `${name.split(".")[0]}.*`), ...names])];
}

/**
 * @param {Draft} draft
 * @param {Rule} rule
 * @param {number} place
 */
function ruleBox(draft, rule, place) {
  const { form, found, findings, redraw } = draft;
  const columns =
    [...tablesOf(found?.sources), ...tablesOf(found?.targets)].find(
      ({ name }) => name === rule.from || name === rule.to,
    )?.columns ?? [];
  /** @param {boolean} exclude */
  const setExcluded = (exclude) => {
    form.rules[place] = { place: rule.place, from: rule.from, exclude, filters: [] };
    redraw();
  };
  const remove = () => {
    form.rules.splice(place, 1);
    redraw();
  };
  return h(
    "fieldset",
    { className: "rule" },
    h("legend", {}, `Rule ${place + 1}`),
    row(
      textField("From", rule.from, (text) => (rule.from = text), {
        offers: inputTables(draft),
        hint: "DATABASE.TABLE",
      }),
      !rule.exclude &&
        textField("To", rule.to, (text) => (rule.to = text), {
          offers: tablesOf(found?.targets).map(({ name }) => name),
          hint: "the same name",
        }),
      tick("Leave these tables out", Boolean(rule.exclude), setExcluded),
      button("Remove", remove),
    ),
    ...(rule.exclude ? [] : details(draft, rule, columns)),
    ...findings(`rules.${place}`),
  );
}

/** @param {Draft} draft */
export function rulesCard(draft) {
  /** @param {string | null} from */
  const add = (from) => {
    draft.form.rules.push({ from, filters: [] });
    draft.redraw();
  };
  const offered = inputTables(draft);
  return card(
    "Tables and filters",
    faint(
      "The most specific rule wins. What else the file says of a rule, such as its shards, stays as it is.",
    ),
    ...draft.form.rules.map((rule, place) => ruleBox(draft, rule, place)),
    row(
      offered.length > 0 && choiceField("Add tables that were found", "", offered, add),
      button("Add a rule", () => add(null)),
    ),
  );
}
