#include "core/table_review.hpp"

#include "core/canonical.hpp"
#include "core/target_specs.hpp"
#include "core/text.hpp"
#include "core/widening.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace penstock {
namespace {

using enum alteration::kind;
using enum gap::remedy;

/// Its rows would be read wrongly before or after any moment at which the target could change.
constexpr const char* send_types =
    "the messages have no types, so rows sent before or after this may be misread: have the "
    "producer send schemas, or compare the table afterwards";

bool adds_column(std::span<const alteration> steps, std::string_view name) {
  return std::ranges::any_of(steps, [&](const alteration& step) {
    return step.sort == add_column && equal_ignoring_case(step.columns.at(0).shape.name, name);
  });
}

/// Whether the target's existing rows can have got what the source's got.
bool has_its_default(const column& present, const column_spec& added) {
  if (!present.has_default)
    return !added.default_value && (added.shape.nullable || !present.nullable);
  if (!present.plain_default || added.is_computed)
    return true;
  column_spec filled = added;
  give_default(filled);
  std::string one;
  std::string other;
  return filled.default_value && canonical(present, value{*filled.default_value}, one) ==
                                     canonical(present, value{*present.plain_default}, other);
}

class table_review {
public:
  table_review(const rule& by, const table& target) : by_{&by}, target_{&target} {}

  std::vector<gap> review(const alteration& step, std::span<const alteration> later) && {
    reliance_ = step.reliance;
    for (const column_spec& spec : step.columns)
      require_column(spec, step.sort == add_column);
    for (const key_spec& key : step.keys)
      require_key(key, step.sort == add_key);
    if (step.sort == rename_column)
      require_renamed(step, later);
    else if (step.sort == drop_column)
      require_dropped(step.name, later);
    else if (step.sort == drop_key)
      require_no_key(step.name, later);
    else if (step.sort == convert_text)
      require_charset(step.name);
    return std::move(gaps_);
  }

private:
  void add(std::string what, alteration cure, gap::remedy sort, std::string advice = {}) {
    cure.table = target_->name;
    cure.reliance = reliance_;
    gaps_.push_back({std::move(what), std::move(cure), sort, std::move(advice)});
  }

  /// No definition shows whether the target has done the same.
  void add_replacement(const std::string& name) {
    gaps_.push_back({.what = fmt::format("replaces column {} with a new one of that name", name),
                     .advice = "do the same to the target, and skip the message"});
  }

  /// The target's column for one of the source.
  [[nodiscard]] const column* find(std::string_view source_name) const {
    const auto name = by_->target_column(source_name);
    const auto index = name ? target_->find_column(*name) : std::nullopt;
    return index ? &target_->columns[*index] : nullptr;
  }

  [[nodiscard]] bool has_column(const unique_key& index, const column& slot) const {
    return index.has_column(static_cast<std::size_t>(&slot - target_->columns.data()));
  }

  [[nodiscard]] bool is_in_primary_key(const column& slot) const {
    return std::ranges::any_of(target_->unique_keys, [&](const unique_key& index) {
      return index.primary && has_column(index, slot);
    });
  }

  [[nodiscard]] bool has_same_columns(const unique_key& index, const key_spec& given) const {
    return index.parts.size() == given.parts.size() &&
           std::ranges::all_of(given.parts, [&](const key_spec::part& part) {
             const column* slot = find(part.column);
             return slot != nullptr && has_column(index, *slot);
           });
  }

  void require_column(const column_spec& given, bool is_new) {
    auto spec = in_target(*by_, given);
    if (!spec) {
      if (is_new)
        gaps_.push_back(
            {.what = fmt::format("has a new column {}, which the rule drops", given.shape.name),
             .sort = none});
      return;
    }
    if (const column* present = find(given.shape.name)) {
      if (is_new && !present->generated && !has_its_default(*present, *spec))
        gaps_.push_back(
            {.what = fmt::format("gives existing rows another value of {} than the target did",
                                 given.shape.name),
             .sort = only_rows,
             .advice =
                 "give the target's column the source's default, and its older rows that value"});
      require_width(given.shape.name, std::move(*spec), *present);
      return;
    }
    give_default(*spec);
    const bool has_known_values = is_new && !spec->is_computed;
    add(fmt::format("has a new column {}{}", given.shape.name,
                    has_known_values ? "" : ", whose values in existing rows are not known"),
        {.sort = add_column, .columns = {std::move(*spec)}}, has_known_values ? additive : by_hand,
        has_known_values
            ? ""
            : "with the job stopped, add the column and copy its values from the source");
  }

  void require_width(const std::string& name, column_spec spec, const column& present) {
    column& wanted = spec.shape;
    wanted.nullable = wanted.nullable && !is_in_primary_key(present);
    const bool is_readable = reads_alike(present, wanted, reliance_);
    if (present.generated || (is_readable && holds_all(present, wanted)))
      return;
    // The statement defines the whole column anew, so it must repeat what the target chose.
    wanted.nullable = wanted.nullable || present.nullable;
    wanted.auto_increment = present.auto_increment;
    if (wanted.has_charset() && holds_charset(present, wanted.charset)) {
      wanted.charset = present.charset;
      wanted.collation = present.collation;
    }
    if (present.plain_default) // It may be the one that late rows of the old shape need.
      spec.default_value = present.plain_default;
    else if (present.has_default)
      give_default(spec);
    const bool widens = wanted.type == present.type && holds_all(wanted, present);
    add(fmt::format("gives column {} a type that the target's does not match", name),
        {.sort = change_column, .columns = {std::move(spec)}},
        widens && is_readable ? additive : by_hand, is_readable ? "" : send_types);
  }

  void require_key(const key_spec& given, bool is_new) {
    const auto key = in_target(*by_, given);
    const auto is_it = [&](const unique_key& index) { return has_same_columns(index, given); };
    // A table that was made for the job has the keys that its maker chose.
    if (!key || !is_new || std::ranges::any_of(target_->unique_keys, is_it))
      return;
    add(key->primary ? "has a new primary key" : "has a new unique key " + key->name,
        {.sort = key->primary && std::ranges::any_of(target_->unique_keys, &unique_key::primary)
                     ? replace_key
                     : add_key,
         .keys = {*key}},
        key->primary ? by_hand : optional);
  }

  void require_renamed(const alteration& step, std::span<const alteration> later) {
    const column* old = find(step.name);
    const auto name = by_->target_column(step.new_name);
    // A schemaless target would learn the new name, and get the column after all.
    if (target_->layout && name &&
        (!by_->target_column(step.name) || follow(by_->filters, step.name).is_replaced) &&
        !follow(by_->filters, step.new_name).is_replaced) {
      gaps_.push_back(
          {.what = fmt::format("renames column {}, which the job drops or replaces, to {}",
                               step.name, step.new_name),
           .advice = "do the same for the new name in the job file; skipping the message alone "
                     "would let the column through"});
      return;
    }
    if (old == nullptr || !name || old == find(step.new_name))
      return;
    if (adds_column(later, step.name)) {
      add_replacement(step.name);
      return;
    }
    add(fmt::format("renames column {} to {}", step.name, step.new_name),
        {.sort = rename_column, .name = old->name, .new_name = std::string{*name}}, by_hand,
        fmt::format("add {} = \"{}\" to the rule's `rename`, for rows of the old shape", step.name,
                    *name));
  }

  void require_dropped(const std::string& name, std::span<const alteration> later) {
    const column* old = find(name);
    if (old == nullptr)
      return;
    if (adds_column(later, name)) {
      add_replacement(name);
      return;
    }
    // Left in place, it would keep its old values if the source added the name again.
    add(fmt::format("drops column {}", name), {.sort = drop_column, .name = old->name}, by_hand,
        fmt::format("list {} under the rule's `drop` until rows of the old shape have passed",
                    name));
  }

  void require_no_key(const std::string& name, std::span<const alteration> later) {
    // Where a schema's indexes share their names, Penstock has put the table's in front.
    const auto is_it = [&](const auto& key) {
      return equal_ignoring_case(key.primary ? "PRIMARY" : key.name, name) ||
             equal_ignoring_case(key.name, target_->name.table + "_" + name);
    };
    const auto found = std::ranges::find_if(target_->unique_keys, is_it);
    const auto is_its_successor = [&](const alteration& step) {
      return step.sort == add_key && ((found->primary && step.keys.at(0).primary) ||
                                      has_same_columns(*found, step.keys.at(0)));
    };
    if (found != target_->unique_keys.end() && std::ranges::none_of(later, is_its_successor))
      add(fmt::format("drops the unique key {}", name), {.sort = drop_key, .name = found->name},
          by_hand);
  }

  void require_charset(const std::string& charset) {
    const auto is_enough = [&](const column& slot) { return holds_charset(slot, charset); };
    if (!std::ranges::all_of(target_->columns, is_enough))
      add("converts its text to " + charset, {.sort = convert_text, .name = charset}, by_hand);
  }

  const rule* by_;
  const table* target_;
  type_reliance reliance_ = type_reliance::none;
  std::vector<gap> gaps_;
};

} // namespace

std::vector<gap> find_gaps(const rule& by, const table& target, const alteration& step,
                           std::span<const alteration> later) {
  return table_review{by, target}.review(step, later);
}

} // namespace penstock
