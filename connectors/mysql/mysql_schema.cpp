#include "connectors/mysql/mysql_schema.hpp"

#include "connectors/mysql/mysql_dialect.hpp"
#include "core/mysql_type.hpp"
#include "core/text.hpp"

#include <fmt/core.h>

#include <map>

namespace penstock {
namespace {

bool contains(value cell, std::string_view part) {
  return cell.bytes().find(part) != std::string_view::npos;
}

std::optional<std::size_t> size_in(value cell) {
  return parse_number<std::size_t>(cell.bytes());
}

table_name name_in(const row& found, std::size_t at = 0) {
  return {std::string{found[at].bytes()}, std::string{found[at + 1].bytes()}};
}

constexpr std::string_view columns_query =
    "SELECT table_schema, table_name, column_name, data_type, column_type, "
    "character_maximum_length, numeric_precision, COALESCE(numeric_scale, datetime_precision), "
    "character_set_name, collation_name, is_nullable, column_default, extra "
    "FROM information_schema.columns WHERE table_schema = {} ORDER BY ordinal_position";
enum column_fact : std::uint8_t {
  name_at = 2,
  data_type_at,
  full_type_at,
  length_at,
  precision_at,
  scale_at,
  charset_at,
  collation_at,
  nullable_at,
  default_at,
  extra_at
};

column read_column(const row& facts) {
  column slot = mysql_type(facts[data_type_at].bytes()).value_or(column{});
  const bool counts_digits = slot.type == column_type::bit || slot.type == column_type::decimal;
  slot.name = facts[name_at].bytes();
  slot.width = size_in(facts[counts_digits ? precision_at : length_at]).value_or(slot.width);
  slot.scale = size_in(facts[scale_at]);
  slot.charset = facts[charset_at].bytes();
  slot.collation = facts[collation_at].bytes();
  slot.rounds_json = slot.type == column_type::json;
  slot.nullable = facts[nullable_at].bytes() == "YES";
  set_default(slot, facts[default_at]);
  slot.auto_increment = contains(facts[extra_at], "auto_increment");
  // Not DEFAULT_GENERATED, which is an ordinary column.
  slot.generated = contains(facts[extra_at], " GENERATED");
  if (slot.type == column_type::enumeration || slot.type == column_type::set)
    slot.labels = parse_labels(facts[full_type_at].bytes());
  else
    slot.is_unsigned = slot.is_unsigned || contains(facts[full_type_at], "unsigned");
  return slot;
}

constexpr std::string_view keys_query =
    "SELECT table_schema, table_name, index_name, column_name, sub_part "
    "FROM information_schema.statistics WHERE non_unique = 0 AND table_schema = {} "
    "ORDER BY index_name, seq_in_index";

void add_key_part(table_schema& definition, const row& facts) {
  const std::string_view index_name = facts[2].bytes();
  std::vector<unique_key>& keys = definition.unique_keys;
  if (keys.empty() || keys.back().name != index_name)
    keys.push_back({.name = std::string{index_name}, .primary = index_name == "PRIMARY"});
  const auto at = definition.find_column(facts[3].bytes());
  if (at)
    keys.back().parts.push_back({.column = *at,
                                 .prefix = size_in(facts[4]).value_or(0),
                                 .collation = definition.columns[*at].collation});
  keys.back().opaque = keys.back().opaque || !at || definition.columns[*at].generated;
}

} // namespace

std::vector<table_name> list_mysql_tables(connection& session) {
  std::vector<table_name> names;
  for (const row& found :
       session.run({"SELECT table_schema, table_name FROM information_schema.tables "
                    "WHERE table_type = 'BASE TABLE' "
                    "AND table_schema NOT IN ('mysql', 'sys', 'information_schema', "
                    "'performance_schema')"}))
    names.push_back(name_in(found));
  return names;
}

std::vector<table_schema> describe_mysql_tables(connection& session,
                                                const std::set<table_name>& wanted) {
  std::map<table_name, table_schema> drafts;
  std::set<std::string> databases;
  for (const table_name& name : wanted) {
    drafts[name].name = name;
    databases.insert(name.database);
  }
  for (const std::string& database : databases) {
    const auto draft_for = [&](const row& facts) {
      // The search ignored letter case.
      return facts[0].bytes() == database ? drafts.find(name_in(facts)) : drafts.end();
    };
    for (const row& facts : session.run({fmt::format(columns_query, mysql_literal(database))}))
      if (const auto draft = draft_for(facts); draft != drafts.end())
        draft->second.columns.push_back(read_column(facts));
    for (const row& facts : session.run({fmt::format(keys_query, mysql_literal(database))}))
      if (const auto draft = draft_for(facts); draft != drafts.end())
        add_key_part(draft->second, facts);
  }

  std::vector<table_schema> definitions;
  definitions.reserve(drafts.size());
  for (auto& [name, draft] : drafts)
    definitions.push_back(std::move(draft));
  return definitions;
}

std::vector<side_effect> list_mysql_side_effects(connection& session) {
  std::vector<side_effect> effects;
  for (const row& found : session.run({"SELECT event_object_schema, event_object_table, "
                                       "trigger_name FROM information_schema.triggers"}))
    effects.push_back({side_effect::kind::trigger, name_in(found), std::string{found[2].bytes()}});
  for (const row& found : session.run(
           {"SELECT unique_constraint_schema, referenced_table_name, constraint_schema, table_name "
            "FROM information_schema.referential_constraints "
            "WHERE delete_rule IN ('CASCADE', 'SET NULL') OR update_rule IN ('CASCADE', 'SET "
            "NULL')"}))
    effects.push_back({side_effect::kind::cascade, name_in(found), to_string(name_in(found, 2))});
  return effects;
}

} // namespace penstock
