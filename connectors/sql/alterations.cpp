#include "connectors/sql/alterations.hpp"

#include "core/canonical.hpp"
#include "core/fit.hpp"
#include "core/widening.hpp"

#include <fmt/format.h>

namespace penstock {
namespace {

std::string key_columns(const dialect& speech, const key_spec& key) {
  std::string list;
  separator comma{", "};
  for (const key_spec::part& part : key.parts) {
    list.append(comma()).append(speech.quote(part.column));
    if (part.prefix > 0 && speech.alters_freely())
      list += fmt::format("({})", part.prefix);
  }
  return list;
}

std::string constraint(const dialect& speech, const table_name& of, const key_spec& key) {
  return fmt::format("{} ({})",
                     key.primary
                         ? "PRIMARY KEY"
                         : "CONSTRAINT " + speech.quote(speech.key_name(of, key.name)) + " UNIQUE",
                     key_columns(speech, key));
}

std::vector<std::string> creation(const dialect& speech, const alteration& step) {
  std::vector<std::string> items;
  items.reserve(step.columns.size() + step.keys.size());
  for (const column_spec& spec : step.columns)
    items.push_back(speech.definition(spec));
  for (const key_spec& key : step.keys)
    items.push_back(constraint(speech, step.table, key));
  std::vector<std::string> statements;
  if (speech.has_databases())
    statements.push_back(speech.database_creation(step.table.database));
  statements.push_back(
      fmt::format("CREATE TABLE {} ({})", speech.name_of(step.table), fmt::join(items, ", ")));
  return statements;
}

} // namespace

std::vector<std::string>
spell_alteration(const dialect& speech, const std::set<std::string>& collations, alteration step) {
  using enum alteration::kind;
  for (column_spec& spec : step.columns) {
    column& shape = spec.shape;
    const column stored = speech.stored_as(shape);
    if (!reads_alike(stored, shape, step.reliance))
      return {};
    if (std::string scratch;
        stored.is_strict && spec.default_value &&
        misfit(stored, canonical(stored, value{*spec.default_value}, scratch))) {
      if (step.sort == add_column) // Existing rows would need it.
        return {};
      spec.default_value.reset();
    }
    if (step.sort != change_column && !shape.collation.empty() &&
        !collations.contains(shape.collation))
      shape.collation = shape.charset + "_bin";
  }
  if (auto own = speech.own_alteration(step))
    return std::move(*own);

  const std::string table = speech.name_of(step.table);
  const auto alter = [&](const std::string& clause, bool is_possible = true) {
    return is_possible ? std::vector{fmt::format("ALTER TABLE {} {}", table, clause)}
                       : std::vector<std::string>{};
  };
  switch (step.sort) {
  case create_table:
    return creation(speech, step);
  case rename_table:
    return alter("RENAME TO " + speech.name_of(step.other));
  case drop_database:
    return speech.has_databases() ? std::vector{speech.database_removal(step.table.database)}
                                  : std::vector<std::string>{};
  case drop_table:
    return {"DROP TABLE " + table};
  case add_column:
    return alter("ADD COLUMN " + speech.definition(step.columns.at(0)));
  case change_column:
    return alter("MODIFY COLUMN " + speech.definition(step.columns.at(0)), speech.alters_freely());
  case rename_column:
    return alter(fmt::format("RENAME COLUMN {} TO {}", speech.quote(step.name),
                             speech.quote(step.new_name)));
  case drop_column:
    return alter("DROP COLUMN " + speech.quote(step.name));
  case add_key:
    if (const key_spec& key = step.keys.at(0); !key.primary)
      return {fmt::format("CREATE UNIQUE INDEX {} ON {} ({})",
                          speech.index_name(step.table, key.name), table,
                          key_columns(speech, key))};
    return alter("ADD " + constraint(speech, step.table, step.keys.at(0)), speech.alters_freely());
  case replace_key:
    return alter("DROP PRIMARY KEY, ADD " + constraint(speech, step.table, step.keys.at(0)),
                 speech.alters_freely());
  case drop_key:
    return alter("DROP INDEX " + speech.quote(step.name), speech.alters_freely());
  case convert_text:
    return alter("CONVERT TO CHARACTER SET " + speech.quote(step.name), speech.alters_freely());
  default:
    return {};
  }
}

} // namespace penstock
