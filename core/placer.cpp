#include "core/placer.hpp"

#include "core/canonical.hpp"
#include "core/text.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace penstock {
namespace {

const field* find_field(std::span<const field> image, std::string_view name) {
  const auto found = std::ranges::find_if(
      image, [&](const field& sent) { return equal_ignoring_case(sent.name, name); });
  return found == image.end() ? nullptr : &*found;
}

/// A decoder goes by the target's column, and a dropped one has none.
const column& stand_in_for(const field& sent) {
  static const column number{.type = column_type::integer, .width = 64};
  static const column text;
  return sent.form == field::shape::number ? number : text;
}

} // namespace

template <class Use>
auto placer::work_out(const char* key, const expression& formula, const event& given, image which,
                      decoder& format, Use use) {
  const auto blame = [&](std::string_view what, std::string fix) {
    bad_message(fmt::format("for a row of {}, `{}` at {} {}", to_string(source_), key,
                            path_.by->location, what),
                std::move(fix));
  };
  inputs_.clear();
  scratch_.resize(std::max(scratch_.size(), formula.columns().size()));
  for (const std::string& name : formula.columns())
    if (!inputs_.emplace_back(read(name, given, which, format, scratch_[inputs_.size()]))
             .is_known())
      blame(fmt::format("needs column {}, which the row lacks", name),
            "give the source's name of the column, and have the producer send full row images");
  try {
    return use(inputs_);
  } catch (const failure& bad) {
    blame(bad.problem().what, bad.problem().fix);
    throw;
  }
}

const table* placer::find_table(const event& given, image which, decoder& format) {
  const rule& by = *path_.by;
  if (by.where && !work_out("where", *by.where, given, which, format,
                            [&](const auto& inputs) { return by.where->is_true(inputs); }))
    return nullptr;
  if (by.has_parent &&
      !work_out("parent", *by.has_parent, given, which, format,
                [&](const auto& inputs) { return by.has_parent->is_true(inputs); }))
    return nullptr;
  if (!by.shards)
    return path_.destination;
  const sharding::place* shard =
      work_out("shard", by.shards->formula, given, which, format,
               [&](const auto& inputs) { return &by.shards->find(inputs); });
  auto known = shards_->find(shard);
  if (known == shards_->end())
    known = shards_->emplace(shard, catalog_->find_shard(by, source_, *shard)).first;
  return known->second;
}

bucket placer::find_bucket(const event& given, image which, decoder& format) {
  const bucketing& terms = path_.by->sync.value();
  if (!terms.formula)
    return terms.find({});
  return work_out("bucket", *terms.formula, given, which, format,
                  [&](const auto& inputs) { return terms.find(inputs); });
}

value placer::read(const std::string& name, const event& given, image which, decoder& format,
                   std::string& scratch) const {
  if (auto mark = path_.by->origin_value(name, source_))
    return value{scratch = std::move(*mark)};
  const auto renamed =
      follow(path_.by->filters, name).is_replaced ? std::nullopt : path_.by->target_column(name);
  const table& destination = *path_.destination;
  const std::size_t index = destination.find_column(renamed.value_or("")).value_or(max_columns);
  // Taking the new value for the old would leave the row behind in its old place.
  const bool needs_old = which == image::before && given.updates && !format.names_all_changes() &&
                         !destination.index().has_column(index);
  for (const bool is_after : {which == image::after, which != image::after}) {
    const field* sent = find_field(is_after ? given.after : given.before, name);
    if (sent == nullptr || (is_after && needs_old))
      continue;
    const column& slot = index < max_columns ? destination.columns[index] : stand_in_for(*sent);
    if (const value cell = format.read(*sent, slot, scratch); cell.is_known())
      return canonical(slot, cell, scratch);
  }
  return {};
}

} // namespace penstock
