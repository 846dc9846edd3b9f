#include "connectors/store/store_surveyor.hpp"

#include "connectors/store/definitions.hpp"

#include <nlohmann/json.hpp>

#include <ranges>

namespace penstock {
namespace {

using index_kind = blueprint::index::kind;

class store_surveyor final : public table_surveyor {
public:
  explicit store_surveyor(naming names) : names_{names} {}

  blueprint read_blueprint(const table_schema& of) override {
    blueprint plan;
    for (const column& slot : of.columns)
      plan.fields.push_back({.spec = {slot}});
    for (const unique_key& key : of.unique_keys | std::views::filter(&unique_key::primary)) {
      blueprint::index& index =
          plan.indexes.emplace_back(blueprint::index{index_kind::primary, key.name});
      for (const key_part& part : key.parts)
        index.parts.push_back({of.columns[part.column].name});
    }
    return plan;
  }

  void adapt(blueprint& plan) override {
    blueprint plain;
    for (const blueprint::field& each : plan.fields)
      plain.fields.push_back({.spec = {without_limits(each.spec.shape)}});
    for (const blueprint::index& index : plan.indexes) {
      if (index.sort != index_kind::primary)
        continue;
      plain.indexes.push_back({index.sort, index.name});
      for (const blueprint::index::part& part : index.parts)
        plain.indexes.back().parts.push_back({part.column});
    }
    plan = std::move(plain);
  }

  std::vector<std::string> creation(const blueprint& plan, const table_name& name) override {
    alteration step{.sort = alteration::kind::create_table, .table = name};
    for (const blueprint::field& each : plan.fields)
      step.columns.push_back(each.spec);
    for (const blueprint::index& index : plan.indexes) {
      key_spec& key = step.keys.emplace_back(key_spec{.primary = true});
      for (const blueprint::index::part& part : index.parts)
        key.parts.push_back({part.column});
    }
    return spell_definition(step, names_, true);
  }

  [[nodiscard]] std::string script_settings() const override { return {}; }

  [[nodiscard]] std::string spell(const column_spec& spec) const override {
    auto shape = nlohmann::json::parse(
        spell_definition({.sort = alteration::kind::add_column, .columns = {spec}}, names_)
            .at(0))["columns"][0];
    shape.erase("name");
    return shape.dump();
  }

  std::vector<reference> list_references() override { return {}; }

  std::vector<std::string> weigh(const column& /*of*/, const key_part& /*part*/,
                                 std::span<const std::string_view> texts) override {
    return {texts.begin(), texts.end()};
  }

  std::vector<row> read_page(const table& of, const std::optional<row_key>& /*after*/,
                             std::size_t /*count*/) override {
    throw failure{{.what = to_string(of.name) + " cannot be read in the order of its keys",
                   .effect = "its rows are not audited",
                   .fix = "use `penstock verify`, which finds misplaced rows too"}};
  }

  std::int64_t count_keyless_rows(const table& /*of*/) override { return 0; }

private:
  naming names_;
};

} // namespace

std::unique_ptr<table_surveyor> make_store_surveyor(naming names) {
  return std::make_unique<store_surveyor>(names);
}

} // namespace penstock
