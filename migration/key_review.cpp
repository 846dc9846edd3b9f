#include "migration/key_review.hpp"

#include "core/identity.hpp"
#include "core/text.hpp"
#include "migration/table_design.hpp"
#include "migration/table_pages.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <utility>

namespace penstock {
namespace {

using enum alteration::kind;

/// Reviews one table, of either side.
struct review {
  const rule& by;
  const table_schema& of;
  std::string label;
  /// Gives nothing for a table that is yet to be created.
  std::function<std::vector<std::string>(const alteration&)> spell;
  audit_report& report;

  void add(audit_kind kind, std::string what, std::string fix,
           const std::optional<alteration>& cure = {}) const {
    audit_finding& found = report.add({kind, by.location, std::move(what), std::move(fix)});
    if (found.tables.empty() && cure)
      found.statements = spell(*cure);
    found.tables.try_emplace(label);
  }

  void add_nullable(std::string_view side, column slot) const {
    slot.nullable = false;
    add(audit_kind::nullable_key,
        fmt::format("the {}'s {} may be NULL, and rows are matched by it", side, slot.name),
        "give every row a value and forbid NULL, or choose another `key`",
        alteration{
            .sort = change_column, .table = of.name, .columns = {{slot, slot.plain_default}}});
  }
};

void review_source(const review& source, const table_schema& destination) {
  const rule& by = source.by;
  std::vector<std::string> wanted = by.key;
  for (const unique_key& key : destination.unique_keys)
    for (const key_part& part : key.parts)
      if (key.primary && by.key.empty())
        wanted.push_back(destination.columns[part.column].name);

  key_spec natural{.primary = true};
  for (const std::string& name : wanted) {
    const auto slot = std::ranges::find_if(source.of.columns, [&](const column& each) {
      return equal_ignoring_case(by.target_column(each.name).value_or(""), name);
    });
    if (slot != source.of.columns.end()) {
      natural.parts.push_back({slot->name});
      if (slot->nullable)
        source.add_nullable("source", *slot);
    } else if (!by.origin_value(name, by.from)) {
      source.add(audit_kind::keyless,
                 fmt::format("the source gives no {}, and rows are matched by it", name),
                 "set `key` to columns that the source has, or correct `rename` and `drop`");
    }
  }
  if (find_sound_key(source.of) != nullptr)
    return;
  const column counter{.name = "row_id",
                       .type = column_type::integer,
                       .width = 64,
                       .nullable = false,
                       .auto_increment = true};
  source.add(audit_kind::keyless, "the source's table has no key that is unique and NOT NULL",
             "add a primary key there, so that the producer keeps each row's changes in order",
             natural.parts.empty()
                 ? alteration{.sort = add_column, .table = source.of.name, .columns = {{counter}}}
                 : alteration{.sort = add_key, .table = source.of.name, .keys = {natural}});
}

/// Gives the table the index that `key` needs, if it has the columns.
void settle_rule_key(const review& target, table_schema& of) {
  unique_key key{.name = "penstock_key"};
  for (const std::string& name : target.by.key) {
    const auto place = of.find_column(name);
    if (!place)
      return;
    key.parts.push_back({.column = *place, .collation = of.columns[*place].collation});
  }
  for (const key_part& part : key.parts)
    if (column& slot = of.columns[part.column]; std::exchange(slot.nullable, false))
      target.add_nullable("target", slot);
  if (std::ranges::any_of(of.unique_keys, [&](const unique_key& each) {
        return !each.opaque && std::ranges::is_permutation(each.parts, key.parts, {},
                                                           &key_part::column, &key_part::column);
      }))
    return;
  target.add(audit_kind::keyless, "the target's table has no unique index on `key`",
             "add it, or change `key`",
             alteration{.sort = add_key, .table = of.name, .keys = {spec_of(of, key)}});
  of.unique_keys.push_back(std::move(key));
}

void review_target(const review& target, table_schema& of, const table_schema& expected) {
  const auto is_primary = &unique_key::primary;
  if (!target.by.key.empty()) {
    settle_rule_key(target, of);
  } else if (std::ranges::none_of(of.unique_keys, is_primary)) {
    std::optional<key_spec> key;
    if (const unique_key* own = find_sound_key(of))
      key = spec_of(of, *own);
    else if (const unique_key* wanted = find_sound_key(expected))
      key = spec_of(expected, *wanted);
    std::optional<alteration> cure;
    if (key)
      cure = {.sort = add_key, .table = of.name, .keys = {{.parts = key->parts, .primary = true}}};
    target.add(audit_kind::keyless, "the target's table has no primary key",
               "add one, or set `key` to unique, non-null columns", cure);
    return;
  }
  try {
    std::ignore = identify(std::array{&target.by}, of);
  } catch (const failure& refused) {
    std::string what = refused.problem().what;
    if (const std::string start = "table " + to_string(of.name); what.starts_with(start))
      what.replace(0, start.size(), "the target's table");
    target.add(audit_kind::unwritable, std::move(what), refused.problem().fix);
  }
}

/// A column that counts up must be made a key in the same statement.
auto speller_of(target& server, const pace& time) {
  return [&server, &time](const alteration& step) {
    const bool counts_up = step.sort == add_column;
    if (counts_up && !time.persist([&] { return server.names().has_databases; }))
      return std::vector<std::string>{};
    std::vector<std::string> statements = time.persist([&] { return server.speller(); })(step);
    if (counts_up && !statements.empty()) // Oracle has the column in parentheses.
      statements.back().insert(
          statements.back().size() - (statements.back().ends_with(')') ? 1 : 0), " PRIMARY KEY");
    return statements;
  };
}

} // namespace

key_spec spec_of(const table_schema& in, const unique_key& key) {
  key_spec spec{.name = key.name, .primary = key.primary};
  for (const key_part& part : key.parts)
    spec.parts.push_back({in.columns[part.column].name, part.prefix});
  return spec;
}

void review_keys(layout& on, const family& kin, audit_report& report) {
  table_schema expected = schema_of(on.expect(kin), {});
  for (const table_name& name : kin.destinations) {
    expected.name = name;
    const auto [entry, is_absent] = on.existing.try_emplace(on.names.fold(name), expected);
    table_schema& definition = entry->second;
    audit_report unheard;
    review target{*kin.model.by, definition, on.describe(name), speller_of(on.link, on.time),
                  on.covers(name) ? report : unheard};
    if (is_absent || !on.covers(name))
      target.spell = [](const alteration&) { return std::vector<std::string>{}; };
    review_target(target, definition, expected);
  }
  for (const source_table& from : kin.members)
    review_source({*from.by, *from.definition, describe(from),
                   speller_of(on.sources.server(from.server), on.time), report},
                  *on.find(kin.destinations.front()));
}

} // namespace penstock
