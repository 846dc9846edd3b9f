#include "migration/table_design.hpp"

#include "core/diagnostic.hpp"
#include "core/target_specs.hpp"
#include "core/text.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <ranges>
#include <utility>

namespace penstock {
namespace {

using index = blueprint::index;

bool has_part(const index& in, const std::string& name) {
  return std::ranges::any_of(
      in.parts, [&](const index::part& part) { return equal_ignoring_case(part.column, name); });
}

bool is_primary(const index& given) {
  return given.sort == index::kind::primary;
}

class designer {
public:
  designer(const rule& by, blueprint source) : by_{&by}, plan_{std::move(source)} {}

  blueprint finish() && {
    find_new_id();
    carry_fields();
    carry_indexes();
    add_products();
    add_origins();
    if (!by_->key.empty())
      add_key();
    settle_ids();
    allow_coerced_nulls();
    if (std::ranges::none_of(plan_.indexes, is_primary))
      plan_.losses.emplace_back("it has no primary key, so the job cannot write it");
    return std::move(plan_);
  }

private:
  [[noreturn]] void refuse(std::string what, std::string fix) const {
    throw failure{{by_->location, std::move(what), "nothing was changed", std::move(fix)}};
  }

  blueprint::field* find_field(const std::string& name) {
    const auto found = std::ranges::find_if(plan_.fields, [&](const blueprint::field& each) {
      return equal_ignoring_case(each.spec.shape.name, name);
    });
    return found == plan_.fields.end() ? nullptr : &*found;
  }

  void find_new_id() {
    for (const blueprint::field& each : plan_.fields) {
      const column& shape = each.spec.shape;
      const auto is_it = [&](const std::string& name) {
        return equal_ignoring_case(name, shape.name);
      };
      if (shape.auto_increment && !by_->key.empty() && !by_->target_column(shape.name) &&
          std::ranges::none_of(std::views::values(by_->rename), is_it))
        new_id_ = shape.name;
    }
  }

  /// Each gives the target's name, or returns false if there is no such column.
  bool carry(std::string& name) const {
    const auto renamed = by_->target_column(name);
    if (renamed)
      name = std::string{*renamed};
    return renamed || name == new_id_;
  }
  bool carry(phrase& words) const {
    return std::ranges::all_of(
        words, [&](phrase_piece& piece) { return !piece.is_column || carry(piece.text); });
  }

  void lose(std::string_view what, const std::string& name) {
    plan_.losses.push_back(
        fmt::format("{} {} is left out: it needs a column that the rule drops", what, name));
  }

  void carry_fields() {
    for (blueprint::field& each : std::exchange(plan_.fields, {})) {
      column& shape = each.spec.shape;
      if (!carry(shape.name))
        continue;
      if (!carry(each.generation)) {
        lose("the formula of", shape.name);
        each.generation.clear();
        shape.generated = false;
      }
      if (!carry(each.default_words)) {
        lose("the default of", shape.name);
        each.default_words.clear();
        shape.has_default = false;
      }
      if (!carry(each.check)) {
        lose("the check of", shape.name);
        each.check.clear();
      }
      add_field(std::move(each));
    }
    for (phrase& check : std::exchange(plan_.checks, {})) {
      if (carry(check))
        plan_.checks.push_back(std::move(check));
      else
        lose("a check of", "the table");
    }
  }

  void add_field(blueprint::field added) {
    if (const std::string& name = added.spec.shape.name; find_field(name) != nullptr)
      refuse(fmt::format("two columns would be called {}", name),
             "correct `rename` or `origin`, or list one of them under `drop`");
    plan_.fields.push_back(std::move(added));
  }

  void carry_indexes() {
    if (!new_id_.empty())
      std::erase_if(plan_.indexes,
                    [&](const index& each) { return is_primary(each) && has_part(each, new_id_); });
    for (index& each : std::exchange(plan_.indexes, {})) {
      const bool is_whole = std::ranges::all_of(each.parts, [&](index::part& part) {
        return part.column.empty() ? carry(part.formula) : carry(part.column);
      });
      if (!is_whole || !carry(each.condition)) {
        lose("index", each.name);
        continue;
      }
      if (is_primary(each) && !new_id_.empty()) {
        each.sort = index::kind::unique;
        each.name = unused_name("old_primary");
      }
      plan_.indexes.push_back(std::move(each));
    }
    if (!new_id_.empty())
      plan_.indexes.insert(plan_.indexes.begin(), {index::kind::primary, "PRIMARY", {{new_id_}}});
  }

  [[nodiscard]] std::string unused_name(const std::string& stem) const {
    std::string name = stem;
    const auto has_it = [&](const index& each) { return equal_ignoring_case(each.name, name); };
    for (int number = 2; std::ranges::any_of(plan_.indexes, has_it); ++number)
      name = fmt::format("{}_{}", stem, number);
    return name;
  }

  [[nodiscard]] bool is_rule_key(const index& given) const {
    return given.is_unique() && given.condition.empty() && given.parts.size() == by_->key.size() &&
           std::ranges::all_of(by_->key,
                               [&](const std::string& name) { return has_part(given, name); });
  }

  void add_products() {
    for (column& made : by_->products()) {
      if (blueprint::field* replaced = find_field(made.name))
        *replaced = {.spec = {std::move(made)}};
      else
        add_field({.spec = {std::move(made)}});
    }
  }

  /// They come last, so that the index still serves the searches that it did.
  void add_origins() {
    for (const auto& [name, text] : by_->origin)
      add_field({.spec = {.shape = origin_column(name)}});
    for (index& each : plan_.indexes)
      if (each.is_unique() && !is_rule_key(each) && (new_id_.empty() || !has_part(each, new_id_)))
        for (const auto& [name, text] : by_->origin)
          each.parts.push_back({name});
  }

  void add_key() {
    index key{.sort = index::kind::unique, .name = unused_name("penstock_key")};
    for (const std::string& name : by_->key) {
      blueprint::field* keyed = find_field(name);
      if (keyed == nullptr)
        refuse(fmt::format("`key` has {}, which the target's table would lack", name),
               "give `key` the target's names of columns that the source has");
      column& shape = keyed->spec.shape;
      if (std::exchange(shape.nullable, false))
        plan_.losses.push_back(fmt::format("{} becomes NOT NULL: it is in `key`", shape.name));
      shape.generated = false; // A key must come from the source.
      keyed->generation.clear();
      key.parts.push_back({shape.name});
    }
    const bool has_primary = std::ranges::any_of(plan_.indexes, is_primary);
    const auto found =
        std::ranges::find_if(plan_.indexes, [&](const index& each) { return is_rule_key(each); });
    index& chosen = found == plan_.indexes.end() ? plan_.indexes.emplace_back(key) : *found;
    if (!has_primary)
      chosen = {index::kind::primary, "PRIMARY", chosen.parts};
  }

  void allow_coerced_nulls() {
    for (blueprint::field& each : plan_.fields) {
      column& shape = each.spec.shape;
      const bool is_in_row_key = std::ranges::any_of(plan_.indexes, [&](const index& given) {
        return (is_primary(given) || is_rule_key(given)) && has_part(given, shape.name);
      });
      if (!is_in_row_key && may_give_null(by_->coercions, shape) &&
          !std::exchange(shape.nullable, true))
        plan_.losses.push_back(fmt::format("{} may be NULL: `coerce` can make it so", shape.name));
    }
  }

  /// Such a column must lead an index.
  void settle_ids() {
    for (blueprint::field& each : plan_.fields) {
      column& shape = each.spec.shape;
      shape.auto_increment =
          shape.auto_increment && std::ranges::any_of(plan_.indexes, [&](const index& given) {
            return equal_ignoring_case(given.parts.front().column, shape.name);
          });
    }
  }

  const rule* by_;
  blueprint plan_;
  /// The column that the rule drops and the target fills anew. Empty if there is none.
  std::string new_id_;
};

} // namespace

blueprint design_table(const rule& by, blueprint source) {
  return designer{by, std::move(source)}.finish();
}

table_schema schema_of(const blueprint& plan, table_name name) {
  table_schema made{.name = std::move(name)};
  for (const blueprint::field& each : plan.fields)
    made.columns.push_back(each.spec.shape);
  for (const index& each : plan.indexes | std::views::filter(&index::is_unique)) {
    unique_key key{
        .name = each.name, .primary = is_primary(each), .opaque = !each.condition.empty()};
    for (const index::part& part : each.parts) {
      const auto place = made.find_column(part.column);
      if (place)
        key.parts.push_back({*place, part.prefix, made.columns[*place].collation});
      key.opaque = key.opaque || !place || made.columns[*place].generated;
    }
    made.unique_keys.push_back(std::move(key));
  }
  return made;
}

} // namespace penstock
