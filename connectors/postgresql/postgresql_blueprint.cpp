#include "connectors/postgresql/postgresql_blueprint.hpp"

#include "connectors/postgresql/postgresql_schema.hpp"
#include "core/diagnostic.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>
#include <set>

namespace penstock {
namespace {

using index = blueprint::index;

/// A condition that an object rests only on its table and on what is built in, since nothing is
/// recorded as depending on that.
std::string is_portable(std::string_view catalog, std::string_view oid) {
  return fmt::format(
      "(NOT EXISTS (SELECT FROM pg_depend WHERE classid = '{}'::regclass AND objid = {} AND "
      "refclassid NOT IN ('pg_class'::regclass, 'pg_constraint'::regclass)))::int",
      catalog, oid);
}

constexpr std::string_view fields_query = R"(
SELECT a.attname, CASE WHEN t.typnamespace = 'pg_catalog'::regnamespace
    THEN format_type(a.atttypid, a.atttypmod) END,
  pg_get_expr(f.adbin, f.adrelid), {}, col_description(a.attrelid, a.attnum),
  (a.attcollation <> t.typcollation)::int, format_type(a.atttypid, NULL)
FROM pg_attribute a JOIN pg_type t ON t.oid = a.atttypid
  LEFT JOIN pg_attrdef f ON f.adrelid = a.attrelid AND f.adnum = a.attnum
WHERE a.attrelid = {} AND a.attnum > 0 AND NOT a.attisdropped ORDER BY a.attnum)";

constexpr std::string_view indexes_query = R"(
SELECT x.relname, i.indisprimary::int, i.indisunique::int, m.amname, a.attname,
  pg_get_indexdef(i.indexrelid, part + 1, false), i.indoption[part] & 1,
  pg_get_expr(i.indpred, i.indrelid), least({}, (NOT i.indisexclusion)::int, o.opcdefault::int,
    (to_jsonb(i) ->> 'indnullsnotdistinct' IS DISTINCT FROM 'true')::int)
FROM pg_index i JOIN pg_class x ON x.oid = i.indexrelid JOIN pg_am m ON m.oid = x.relam
  CROSS JOIN generate_series(0, i.indnkeyatts - 1) AS part
  JOIN pg_opclass o ON o.oid = i.indclass[part]
  LEFT JOIN pg_attribute a ON a.attrelid = i.indrelid AND a.attnum = i.indkey[part]
WHERE i.indrelid = {} AND i.indisvalid ORDER BY NOT i.indisprimary, x.relname, part)";

constexpr std::string_view constraints_query = R"(
SELECT k.conname, k.contype::text, pg_get_expr(k.conbin, k.conrelid), {} FROM pg_constraint k
WHERE k.conrelid = {} AND k.contype IN ('c', 'f') ORDER BY 1)";

bool is_set(value cell) {
  return cell.bytes() == "1";
}

bool is_name_letter(unsigned char letter) {
  return std::isalnum(letter) != 0 || letter == '_' || letter == '$' || letter >= 0x80;
}

/// Of the name, the quoted text or the single character that `text` starts with.
std::size_t token_length(std::string_view text) {
  const char mark = text.front();
  if (mark != '\'' && mark != '"')
    return std::max<std::size_t>(
        static_cast<std::size_t>(std::ranges::find_if_not(text, is_name_letter) - text.begin()), 1);
  std::size_t end = 0;
  while (end < text.size() && text[end] == mark)
    end = std::min(text.find(mark, end + 1), text.size() - 1) + 1;
  return end;
}

std::string unquoted(std::string_view token) {
  if (!token.starts_with('"'))
    return std::string{token};
  std::string name;
  for (std::size_t at = 1; at + 1 < token.size(); at += token[at] == '"' ? 2 : 1)
    name += token[at];
  return name;
}

/// A column's name counts, unless it stands where a type's or a function's does.
phrase to_phrase(std::string_view text, const table_schema& of) {
  phrase pieces;
  for (bool is_type = false; !text.empty();) {
    const std::string_view token = text.substr(0, token_length(text));
    text.remove_prefix(token.size());
    const std::string name = unquoted(token);
    const bool is_column = !is_type && !text.starts_with('(') &&
                           std::ranges::count(of.columns, name, &column::name) > 0;
    pieces.push_back({is_column ? name : std::string{token}, is_column});
    // A type may have several words, and an operator that is a word is in capitals.
    is_type = token == ":" ||
              (is_type && (token == " " || (token.front() >= 'a' && token.front() <= 'z')));
  }
  return pieces;
}

bool is_now(std::string_view shown) {
  return shown == "now()" || shown.starts_with("CURRENT_TIMESTAMP") ||
         shown.starts_with("LOCALTIMESTAMP");
}

void add_field(blueprint& plan, const row& facts, const table_schema& of) {
  const auto slot = std::ranges::find(of.columns, facts[0].bytes(), &column::name);
  if (slot == of.columns.end())
    throw failure{{.what = fmt::format("table {} has a new column", to_string(of.name)),
                   .effect = "it can be neither rebuilt nor compared",
                   .fix = "run it again"}};
  blueprint::field& made =
      plan.fields.emplace_back(blueprint::field{.spec = {.shape = *slot},
                                                .type = std::string{facts[1].bytes()},
                                                .comment = std::string{facts[4].bytes()}});
  if (const std::string_view shown = facts[2].bytes(); slot->has_default) {
    made.spec.default_value = made.constant = postgresql_constant(shown, *slot);
    made.defaults_to_now = is_now(shown);
  }
  if (is_set(facts[3]) && (slot->generated || slot->has_default))
    (slot->generated ? made.generation : made.default_words) = to_phrase(facts[2].bytes(), of);
  if (is_set(facts[5]))
    plan.losses.push_back(fmt::format("the collation of {} is left out", slot->name));
  if (made.type.empty() && slot->labels.empty() && slot->form != refinement::opaque)
    plan.losses.push_back(fmt::format("{} loses its type {}, and what that checks or ignores",
                                      slot->name, facts[6].bytes()));
}

void add_indexes(blueprint& plan, const std::vector<row>& parts, const table_schema& of) {
  std::set<std::string> left_out;
  for (const row& facts : parts) {
    if (plan.indexes.empty() || plan.indexes.back().name != facts[0].bytes()) {
      index& made = plan.indexes.emplace_back(index{.name = std::string{facts[0].bytes()},
                                                    .condition = to_phrase(facts[7].bytes(), of)});
      if (is_set(facts[2]))
        made.sort = is_set(facts[1]) ? index::kind::primary : index::kind::unique;
      if (facts[3].bytes() != "btree")
        made.options = fmt::format(" USING {}", facts[3].bytes());
    }
    index& made = plan.indexes.back();
    made.parts.push_back({.column = std::string{facts[4].bytes()},
                          .descends = is_set(facts[6]),
                          .formula = facts[4].is_null()
                                         ? to_phrase(fmt::format("({})", facts[5].bytes()), of)
                                         : phrase{}});
    if (!is_set(facts[8]) && made.sort != index::kind::primary)
      left_out.insert(made.name);
  }
  std::erase_if(plan.indexes, [&](const index& each) { return left_out.contains(each.name); });
  for (const std::string& name : left_out)
    plan.losses.push_back(fmt::format(
        "index {} is left out: it has operators or options that are not carried over", name));
}

} // namespace

blueprint read_postgresql_blueprint(connection& session, const table_schema& of) {
  const std::string oid = postgresql_oid(of.name);
  blueprint plan{.is_verbatim = true, .engine = "postgresql"};
  for (const row& facts :
       session.run({fmt::format(fields_query, is_portable("pg_attrdef", "f.oid"), oid)}))
    add_field(plan, facts, of);
  add_indexes(
      plan, session.run({fmt::format(indexes_query, is_portable("pg_class", "i.indexrelid"), oid)}),
      of);

  for (const row& facts :
       session.run({fmt::format(constraints_query, is_portable("pg_constraint", "k.oid"), oid)})) {
    if (facts[1].bytes() == "f")
      plan.losses.push_back(fmt::format(
          "foreign key {} is left out: rows arrive in any order, and may go to other shards",
          facts[0].bytes()));
    else if (is_set(facts[3]))
      plan.checks.push_back(to_phrase(facts[2].bytes(), of));
    else
      plan.losses.push_back(fmt::format("constraint {} is left out", facts[0].bytes()));
  }

  const row whole = session
                        .run({"SELECT obj_description(oid, 'pg_class'), (relkind = 'p')::int, "
                              "(EXISTS (SELECT FROM pg_inherits WHERE inhparent = oid))::int FROM "
                              "pg_class WHERE oid = " +
                              oid})
                        .at(0);
  plan.comment = whole[0].bytes();
  if (is_set(whole[1]))
    plan.losses.emplace_back(
        "its partitions are left out; Debezium must have publish.via.partition.root=true");
  else if (is_set(whole[2]))
    plan.losses.emplace_back("the rows of the tables that inherit from it are copied as its own, "
                             "and the stream does not keep those up");
  return plan;
}

} // namespace penstock
