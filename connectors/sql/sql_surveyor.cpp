#include "connectors/sql/sql_surveyor.hpp"

#include "connectors/sql/alterations.hpp"
#include "connectors/sql/conditions.hpp"
#include "connectors/sql/row_store.hpp"
#include "connectors/sql/translation.hpp"
#include "core/text.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace penstock {
namespace {

/// A condition.
std::string has_whole_key(const dialect& speech, const table& of) {
  std::string condition = "1 = 1";
  for (const key_part& part : of.key().parts)
    if (const column& slot = of.columns[part.column]; slot.nullable)
      condition += " AND NOT " + speech.is_null(speech.quote(slot.name));
  return condition;
}

} // namespace

blueprint sql_surveyor::read_blueprint(const table_schema& of) {
  using kind = blueprint::index::kind;
  blueprint plan;
  for (const column& slot : of.columns)
    plan.fields.push_back({.spec = {.shape = slot, .default_value = slot.plain_default}});
  for (const unique_key& key : of.unique_keys) {
    if (key.opaque) {
      plan.losses.push_back(fmt::format("key {} is left out: it rests on an expression", key.name));
      continue;
    }
    blueprint::index& index = plan.indexes.emplace_back(
        blueprint::index{.sort = key.primary ? kind::primary : kind::unique, .name = key.name});
    for (const key_part& part : key.parts)
      index.parts.push_back({.column = of.columns[part.column].name, .prefix = part.prefix});
  }
  return plan;
}

void sql_surveyor::adapt(blueprint& plan) {
  plan = translate(std::move(plan), server_->speech(), detail::least);
}

std::vector<std::string> sql_surveyor::creation(const blueprint& plan, const table_name& name) {
  alteration step{.sort = alteration::kind::create_table, .table = name};
  std::set<std::string> collations; // `adapt` has left only those that exist.
  for (const blueprint::field& each : plan.fields) {
    step.columns.push_back(each.spec);
    collations.insert(each.spec.shape.collation);
  }
  for (const blueprint::index& index : plan.indexes) {
    key_spec& key = step.keys.emplace_back(
        key_spec{.name = index.name, .primary = index.sort == blueprint::index::kind::primary});
    for (const blueprint::index::part& part : index.parts)
      key.parts.push_back({part.column, part.prefix});
  }
  return spell_alteration(server_->speech(), collations, std::move(step));
}

std::string sql_surveyor::script_settings() const {
  return server_->speech().script_settings();
}

std::string sql_surveyor::spell(const column_spec& spec) const {
  const dialect& speech = server_->speech();
  return speech.definition(spec).substr(speech.quote(spec.shape.name).size() + 1);
}

std::vector<row> sql_surveyor::read_page(const table& of, const std::optional<row_key>& after,
                                         std::size_t count) {
  const dialect& speech = server_->speech();
  row_store rows{server_->session(), speech};
  statement query = rows.select(of);
  append_range_condition(query, speech, of, {.after = after});
  query << " AND " << has_whole_key(speech, of) << " ORDER BY ";
  separator comma{", "};
  for (const key_part& part : of.key().parts)
    query << comma() << speech.quote(of.columns[part.column].name) << speech.ordering(part);
  return rows.fetch(of, query << speech.limit(count, 0));
}

std::int64_t sql_surveyor::count_keyless_rows(const table& of) {
  const dialect& speech = server_->speech();
  const std::vector<row> found =
      server_->session().run({fmt::format("SELECT COUNT(*) FROM {} WHERE NOT ({})",
                                          speech.name_of(of.name), has_whole_key(speech, of))});
  return parse_number<std::int64_t>(found.at(0)[0].bytes()).value();
}

std::vector<reference> sql_surveyor::ask_references(std::string query) {
  std::vector<reference> all;
  for (const row& found : server_->session().run({std::move(query)})) {
    const auto cell = [&](std::size_t place) { return std::string{found[place].bytes()}; };
    all.push_back({{cell(0), cell(1)}, cell(2), {cell(3), cell(4)}, cell(5)});
  }
  return all;
}

inventory sql_surveyor::ask_inventory(std::string sizes, std::string others) {
  const auto name_in = [](const row& found) {
    return table_name{std::string{found[0].bytes()}, std::string{found[1].bytes()}};
  };
  const auto number = [](value cell) {
    return parse_number<std::int64_t>(cell.bytes()).value_or(0);
  };
  inventory all;
  for (const row& found : server_->session().run({std::move(sizes)}))
    all.tables[name_in(found)] = {number(found[2]), number(found[3])};
  for (const row& found : server_->session().run({std::move(others)}))
    all.others.push_back({std::string{found[2].bytes()}, name_in(found)});
  return all;
}

} // namespace penstock
