#include "connectors/postgresql/postgresql_schema.hpp"

#include "connectors/postgresql/postgresql_dialect.hpp"
#include "connectors/postgresql/postgresql_types.hpp"
#include "core/canonical.hpp"
#include "core/fit.hpp"
#include "core/text.hpp"

#include <absl/strings/escaping.h>
#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <charconv>
#include <map>

namespace penstock {
namespace {

bool is_set(value cell) {
  return cell.bytes() == "1";
}

constexpr std::string_view tables_query = R"(
SELECT n.nspname, c.relname FROM pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace
WHERE c.relkind IN ('r', 'p') AND NOT c.relispartition AND c.relpersistence <> 't'
  AND n.nspname NOT IN ('pg_catalog', 'information_schema')
  AND has_any_column_privilege(c.oid, 'SELECT, INSERT, UPDATE'))";

// A domain counts as the type beneath it.
constexpr std::string_view columns_query = R"(
WITH RECURSIVE domains (oid, base, modifier, required) AS (
    SELECT oid, typbasetype, typtypmod, typnotnull FROM pg_type WHERE typtype = 'd'
  UNION ALL
    SELECT d.oid, t.typbasetype, greatest(d.modifier, t.typtypmod), d.required OR t.typnotnull
    FROM domains d JOIN pg_type t ON t.oid = d.base AND t.typtype = 'd')
SELECT n.nspname, c.relname, a.attname, format_type(t.oid, -1), coalesce(d.modifier, a.atttypmod),
  CASE WHEN t.typtype = 'e' THEN to_json(array(
    SELECT enumlabel FROM pg_enum WHERE enumtypid = t.oid ORDER BY enumsortorder))::text END,
  (a.attnotnull OR coalesce(d.required, false))::int, pg_get_expr(f.adbin, f.adrelid),
  a.attidentity::text, (a.attgenerated <> '')::int,
  CASE WHEN NOT k.collisdeterministic THEN k.oid::regcollation::text END,
  (c.relreplident <> 'f')::int
FROM pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace
  JOIN pg_attribute a ON a.attrelid = c.oid AND a.attnum > 0 AND NOT a.attisdropped
  LEFT JOIN (SELECT d.* FROM domains d JOIN pg_type b ON b.oid = d.base AND b.typtype <> 'd') d
    ON d.oid = a.atttypid
  JOIN pg_type t ON t.oid = coalesce(d.base, a.atttypid)
  LEFT JOIN pg_attrdef f ON f.adrelid = c.oid AND f.adnum = a.attnum
  LEFT JOIN pg_collation k ON k.oid = a.attcollation
WHERE c.relkind IN ('r', 'p') AND NOT c.relispartition AND n.nspname IN ({})
ORDER BY c.oid, a.attnum)";

enum column_fact : std::uint8_t {
  name_at = 2,
  type_at,
  modifier_at,
  labels_at,
  required_at,
  default_at,
  identity_at,
  generated_at,
  collation_at,
  logs_only_key_at
};

// Before version 15 there is no column for NULLS NOT DISTINCT.
constexpr std::string_view keys_query = R"(
SELECT n.nspname, c.relname, x.relname, i.indisprimary::int,
  (i.indpred IS NOT NULL OR i.indisexclusion OR NOT i.indisvalid
    OR coalesce(to_jsonb(i) ->> 'indnullsnotdistinct' = 'true', false))::int,
  a.attname, CASE WHEN NOT k.collisdeterministic THEN k.oid::regcollation::text END
FROM pg_index i JOIN pg_class c ON c.oid = i.indrelid JOIN pg_class x ON x.oid = i.indexrelid
  JOIN pg_namespace n ON n.oid = c.relnamespace
  CROSS JOIN generate_series(0, i.indnkeyatts - 1) AS part
  LEFT JOIN pg_attribute a ON a.attrelid = c.oid AND a.attnum = i.indkey[part]
  LEFT JOIN pg_collation k ON k.oid = i.indcollation[part]
WHERE (i.indisunique OR i.indisexclusion) AND i.indisready AND n.nspname IN ({})
ORDER BY c.oid, NOT i.indisprimary, x.relname, part)";

enum key_fact : std::uint8_t { index_at = 2, primary_at, opaque_at, column_at, part_collation_at };

constexpr std::string_view effects_query = R"(
SELECT n.nspname, c.relname, t.tgname::text, 0
FROM pg_trigger t JOIN pg_class c ON c.oid = t.tgrelid JOIN pg_namespace n ON n.oid = c.relnamespace
WHERE NOT t.tgisinternal AND t.tgenabled::text IN ('A',
  CASE current_setting('session_replication_role') WHEN 'replica' THEN 'R' ELSE 'O' END)
UNION ALL
SELECT n.nspname, c.relname, k.conrelid::regclass::text, 1
FROM pg_constraint k JOIN pg_class c ON c.oid = k.confrelid
  JOIN pg_namespace n ON n.oid = c.relnamespace
WHERE k.contype = 'f' AND (k.confdeltype IN ('c', 'n', 'd') OR k.confupdtype IN ('c', 'n', 'd')))";

column read_column(const row& facts) {
  postgresql_type type{std::string{facts[type_at].bytes()},
                       parse_number<int>(facts[modifier_at].bytes()).value()};
  if (facts[labels_at].is_present())
    type.labels = nlohmann::json::parse(facts[labels_at].bytes()).get<std::vector<std::string>>();
  column slot = postgresql_column(type);
  const std::string_view shown = facts[default_at].bytes();
  slot.name = facts[name_at].bytes();
  slot.nullable = !is_set(facts[required_at]);
  slot.generated = is_set(facts[generated_at]);
  slot.is_fixed = facts[identity_at].bytes() == "a";
  slot.auto_increment =
      !facts[identity_at].bytes().empty() || (shown.starts_with("nextval(") && slot.holds_number());
  slot.has_default =
      !slot.generated && !slot.auto_increment && !shown.empty() && !shown.starts_with("NULL::");
  if (slot.has_default && (slot.has_charset() || slot.type == column_type::integer ||
                           slot.type == column_type::decimal))
    slot.plain_default = postgresql_constant(shown, slot);
  if (facts[collation_at].is_present())
    slot.collation = facts[collation_at].bytes();
  return slot;
}

void add_key_part(table_schema& definition, const row& facts) {
  std::vector<unique_key>& keys = definition.unique_keys;
  if (keys.empty() || keys.back().name != facts[index_at].bytes())
    keys.push_back({.name = std::string{facts[index_at].bytes()},
                    .primary = is_set(facts[primary_at]),
                    .opaque = is_set(facts[opaque_at])});
  const auto slot = std::ranges::find(definition.columns, facts[column_at].bytes(), &column::name);
  keys.back().opaque = keys.back().opaque || slot == definition.columns.end() || slot->generated;
  if (slot == definition.columns.end())
    return;
  keys.back().parts.push_back(
      {.column = static_cast<std::size_t>(slot - definition.columns.begin()),
       .collation = slot->collation == "citext" ? slot->collation
                                                : std::string{facts[part_collation_at].bytes()}});
  // An index limits its values, so pages of such rows need not be small.
  slot->is_lob = slot->is_lob && keys.back().opaque;
}

/// Of `'it''s'::text`. Nothing if more follows than its type.
std::optional<std::string> quoted_constant(std::string_view shown) {
  const auto end = shown.rfind("'::");
  if (!shown.starts_with('\'') || end == std::string_view::npos || end == 0 ||
      shown.find_first_of("'|+*", end + 1) != std::string_view::npos)
    return std::nullopt;
  std::string text;
  for (std::size_t at = 1; at < end; at += shown[at] == '\'' ? 2 : 1)
    text += shown[at];
  return text;
}

} // namespace

table_name table_named_in(const row& found, std::size_t at) {
  return {std::string{found[at].bytes()}, std::string{found[at + 1].bytes()}};
}

std::string postgresql_oid(const table_name& name) {
  return fmt::format("CAST({} AS regclass)",
                     postgresql_literal(postgresql_dialect().name_of(name)));
}

std::optional<std::string> postgresql_constant(std::string_view shown, const column& of) {
  if (shown == "true" || shown == "false")
    return shown == "true" ? "1" : "0";
  std::optional<std::string> text = quoted_constant(shown);
  if (!text)
    return plain_decimal(shown);
  if (of.type == column_type::bit) {
    std::uint64_t bits = 0;
    std::from_chars(text->data(), text->data() + text->size(), bits, 2);
    return std::to_string(bits);
  }
  if (of.holds_bytes())
    return absl::HexStringToBytes(text->substr(2));
  if (of.form == refinement::array)
    return text == "{}" ? std::optional<std::string>{"[]"} : std::nullopt;
  if (of.type == column_type::timestamp && text->ends_with("+00"))
    text->resize(text->size() - 3);
  return text;
}

std::vector<table_name> list_postgresql_tables(connection& session) {
  std::vector<table_name> names;
  for (const row& found : session.run({std::string{tables_query}}))
    names.push_back(table_named_in(found));
  return names;
}

std::vector<table_schema> describe_postgresql_tables(connection& session,
                                                     const std::set<table_name>& wanted) {
  if (wanted.empty())
    return {};
  std::set<std::string> schemas;
  for (const table_name& name : wanted)
    schemas.insert(postgresql_literal(name.database));
  const std::string listed = fmt::to_string(fmt::join(schemas, ", "));

  std::map<table_name, table_schema> drafts;
  for (const row& facts : session.run({fmt::format(columns_query, listed)})) {
    if (const table_name name = table_named_in(facts); wanted.contains(name)) {
      table_schema& draft = drafts[name];
      draft.name = name;
      draft.logs_only_key = is_set(facts[logs_only_key_at]);
      draft.columns.push_back(read_column(facts));
    }
  }
  for (const row& facts : session.run({fmt::format(keys_query, listed)}))
    if (const auto draft = drafts.find(table_named_in(facts)); draft != drafts.end())
      add_key_part(draft->second, facts);

  std::vector<table_schema> definitions;
  definitions.reserve(drafts.size());
  for (auto& [name, draft] : drafts)
    definitions.push_back(std::move(draft));
  return definitions;
}

std::vector<side_effect> list_postgresql_side_effects(connection& session) {
  std::vector<side_effect> effects;
  for (const row& found : session.run({std::string{effects_query}}))
    effects.push_back({is_set(found[3]) ? side_effect::kind::cascade : side_effect::kind::trigger,
                       table_named_in(found), std::string{found[2].bytes()}});
  return effects;
}

} // namespace penstock
