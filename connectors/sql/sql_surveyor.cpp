#include "connectors/sql/sql_surveyor.hpp"

#include "connectors/sql/alterations.hpp"
#include "connectors/sql/conditions.hpp"
#include "connectors/sql/row_store.hpp"
#include "core/text.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace penstock {
namespace {

/// A condition. To MySQL a zero date IS NULL, but equals itself.
std::string has_whole_key(const dialect& speech, const table& of) {
  std::string condition = "1 = 1";
  for (const key_part& part : of.key().parts)
    if (const column& slot = of.columns[part.column]; slot.nullable)
      condition += fmt::format(" AND ({0} = {0}) IS NOT NULL", speech.quote(slot.name));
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
  const dialect& speech = server_->speech();
  blueprint plain{.losses = std::move(plan.losses)};
  for (const blueprint::field& given : plan.fields) {
    const column& was = given.spec.shape;
    column shape = speech.stored_as(was);
    shape.nullable = was.nullable;
    shape.auto_increment = was.auto_increment;
    shape.generated = false; // It gets the source's values.
    shape.plain_default = was.plain_default;
    shape.has_default = was.plain_default.has_value();
    if (was.has_default && !shape.has_default)
      plain.losses.push_back(fmt::format("the default of {} is left out", was.name));
    plain.fields.push_back({.spec = {.shape = shape, .default_value = was.plain_default}});
  }
  for (blueprint::index& index : plan.indexes) {
    if (!index.is_unique() ||
        std::ranges::any_of(index.parts, [](const auto& part) { return part.column.empty(); })) {
      plain.losses.push_back(fmt::format("index {} is left out", index.name));
      continue;
    }
    for (blueprint::index::part& part : index.parts)
      part = {.column = part.column, .prefix = speech.alters_freely() ? part.prefix : 0};
    plain.indexes.push_back(std::move(index));
  }
  if (!plan.checks.empty())
    plain.losses.emplace_back("checks are left out");
  plan = std::move(plain);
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
  return rows.fetch(of, query << fmt::format(" LIMIT {}", count));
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

} // namespace penstock
