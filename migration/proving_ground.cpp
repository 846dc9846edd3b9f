#include "migration/proving_ground.hpp"

#include "connectors/registry.hpp"
#include "connectors/table_surveyor.hpp"
#include "connectors/tokens.hpp"
#include "core/canonical.hpp"
#include "core/fencing.hpp"
#include "core/mysql_type.hpp"
#include "core/text.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <ranges>

namespace penstock {
namespace {

constexpr const char* job_name = "conformance";

blueprint::field field_of(std::string name, std::string_view type,
                          const std::vector<std::string>& sizes = {}) {
  column shape = mysql_type(type, sizes).value();
  shape.name = std::move(name);
  return {.spec = {std::move(shape)}};
}

/// The first column is the key.
blueprint design(std::vector<blueprint::field> fields) {
  blueprint plan{.fields = std::move(fields)};
  column& key = plan.fields.front().spec.shape;
  key.nullable = false;
  plan.indexes.push_back({blueprint::index::kind::primary, "PRIMARY", {{key.name}}});
  return plan;
}

std::map<std::string, blueprint> designs() {
  blueprint items = design(
      {field_of("id", "bigint"), field_of("code", "varchar", {"20"}), field_of("amount", "int")});
  items.fields.front().spec.shape.auto_increment = true;
  items.indexes.push_back({blueprint::index::kind::unique, "code", {{"code"}}});

  // Where the server has such a collation, two keys can collide.
  blueprint words = design({field_of("word", "varchar", {"20"}), field_of("amount", "int")});
  words.fields.front().spec.shape.charset = "utf8mb4";
  words.fields.front().spec.shape.collation = "utf8mb4_general_ci";

  const blueprint kinds = design(
      {field_of("id", "bigint"), field_of("exact", "decimal", {"38", "10"}),
       field_of("single", "float"), field_of("wide", "double"),
       field_of("note", "varchar", {"100"}), field_of("essay", "longtext"),
       field_of("bytes", "longblob"), field_of("born", "date"), field_of("clock", "time", {"6"}),
       field_of("moment", "datetime", {"6"}), field_of("instant", "timestamp", {"6"})});
  return {{"items", items}, {"words", words}, {"kinds", kinds}};
}

std::string as_line(const row& stored) {
  std::vector<std::string_view> texts;
  texts.reserve(stored.size());
  for (std::size_t index = 0; index < stored.size(); ++index)
    texts.push_back(stored[index].is_null() ? "NULL" : stored[index].bytes());
  return fmt::to_string(fmt::join(texts, "|"));
}

} // namespace

void require(bool holds, const std::string& otherwise) {
  if (!holds)
    throw broken_promise{otherwise};
}

proving_ground::proving_ground(endpoint address) : address_{std::move(address)} {
  address_.scratch_database = fmt::format("penstock_trial_{:x}", draw_token());
  address_.sync.reset();
}

std::unique_ptr<target> proving_ground::connect() const {
  return open_target(address_, job_name);
}

void proving_ground::build() {
  link_ = connect();
  link_->prepare();
  std::vector<rule> rules;
  for (auto& [called, plan] : designs()) {
    link_->surveyor().adapt(plan);
    for (const std::string& statement : link_->surveyor().creation(plan, {name(), called}))
      link_->alter(statement);
    rules.push_back({.from = {name(), called}});
  }
  std::vector<diagnostic> problems;
  tables_.emplace(rules, link_->describe(rules), link_->names(), partitioning::single, problems);
  if (has_errors(problems))
    throw failure{problems.front()};
}

void proving_ground::remove() {
  link_ = connect();
  // Oracle has the three tables under the name in capitals.
  for (const std::string& database : {name(), ascii_upper(name())})
    for (const std::string& statement :
         link_->speller()({.sort = alteration::kind::drop_database, .table = {database}}))
      if (database == name() || link_->names().ignores_case)
        link_->alter(statement);
}

const table& proving_ground::operator[](const std::string& table_name) const {
  return *tables_.value().find_table({name(), table_name});
}

void proving_ground::reset() {
  link_ = connect();
  owner_ = claim_partition(*link_, 0);
  for (const table* each : tables_.value().tables()) {
    std::map<row_key, change> removals;
    const auto add = [&](const row_key& key) {
      removals[key] = {.key = key, .wanted = {key_image(*each, key), true}};
    };
    for (const row& stored : link_->reader().read_range(*each, {}))
      add({each->key(), stored});
    for (const held_row& record : link_->store().list_held(*each, {}, {}, 10'000))
      add(record.key);
    const auto all = std::views::values(removals);
    apply(*each, {all.begin(), all.end()});
  }
}

claim_ptr proving_ground::claim_partition(target& over, std::int32_t number) {
  const std::array claims{std::make_shared<const claim>(claim{{job_name, number}, draw_token()})};
  std::ignore = despite_rivals([&] { return take_claims(over.store(), claims); });
  return claims[0];
}

change proving_ground::put(const table& into, const cells& given) {
  std::vector<value> values(into.columns.size());
  std::vector<std::string> scratch(values.size());
  for (std::size_t index = 0; index < given.size(); ++index)
    values[index] = given[index]
                        ? canonical(into.columns[index], value{*given[index]}, scratch[index])
                        : value::null();
  const row image{values};
  return {.key = {into.key(), image},
          .wanted = {.image = image, .writes = true, .complete = given.size() == values.size()}};
}

change proving_ground::removal(const table& from, const std::string& key) {
  change made = put(from, {key});
  made.wanted = {.image = made.wanted.image, .removes = true};
  return made;
}

outcomes proving_ground::apply(target& over, const claim_ptr& owner, const table& into,
                               std::vector<change> changes) {
  for (change& each : changes)
    each.owner = owner;
  const std::array batches{batch{&into, std::move(changes)}};
  return despite_rivals([&] { return over.rows().apply(batches); }).at(0);
}

void proving_ground::retry_held() {
  while (link_->rows().retry(tables_.value(), {}).released > 0) {
  }
}

std::int64_t proving_ground::count_held() {
  return total_held(link_->store().count_held());
}

void proving_ground::expect(const table& in, lines wanted) {
  constexpr std::size_t shown_characters = 60;
  lines found;
  for (const row& stored : link_->reader().read_range(in, {}))
    found.push_back(as_line(stored));
  std::ranges::sort(found);
  std::ranges::sort(wanted);
  const auto [ours, theirs] = std::ranges::mismatch(wanted, found);
  const auto show = [&](auto at, const lines& among) {
    return at == among.end() ? "no more rows" : printable(at->substr(0, shown_characters));
  };
  require(found == wanted, fmt::format("the table should have {}, and has {}", show(ours, wanted),
                                       show(theirs, found)));
}

} // namespace penstock
