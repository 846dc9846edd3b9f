#include "migration/table_pages.hpp"

#include "connectors/table_surveyor.hpp"
#include "core/text.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace penstock {
namespace {

constexpr std::size_t page_rows = 4000;
constexpr std::size_t page_rows_with_lobs = 100;

bool is_input(const expression& formula, const column& slot) {
  return std::ranges::any_of(formula.columns(), [&](const std::string& name) {
    return equal_ignoring_case(name, slot.name);
  });
}

} // namespace

table narrow(const table_schema& whole, unique_key key,
             const std::function<bool(const column&)>& is_wanted) {
  table_schema part{.name = whole.name};
  for (std::size_t place = 0; place < whole.columns.size(); ++place) {
    if (key.has_column(place) || is_wanted(whole.columns[place]))
      part.columns.emplace_back(whole.columns[place]).generated = false; // So that it is read.
  }
  for (key_part& each : key.parts)
    each.column = part.find_column(whole.columns[each.column].name).value();
  part.unique_keys = {std::move(key)};
  return {std::move(part), 0};
}

const unique_key* find_sound_key(const table_schema& of) {
  const unique_key* found = nullptr;
  for (const unique_key& key : of.unique_keys) {
    const bool is_sound = !key.opaque && std::ranges::none_of(key.parts, [&](const key_part& part) {
      return of.columns[part.column].nullable;
    });
    if (is_sound && (found == nullptr || key.primary))
      found = &key;
  }
  return found;
}

std::optional<table> narrow(const feeder& from, const table_schema& whole,
                            const std::function<bool(const column&)>& is_wanted) {
  const rule& by = *from.by;
  const auto is_needed = [&](const column& slot) {
    return is_wanted(slot) || !by.filters.empty() ||
           (by.has_parent && is_input(*by.has_parent, slot)) ||
           (by.where && is_input(*by.where, slot)) ||
           (by.shards && is_input(by.shards->formula, slot));
  };
  if (const unique_key* key = find_sound_key(whole))
    return narrow(whole, *key, is_needed);
  if (const std::optional<table>& keyed = from.indexed ? from.indexed : from.definition)
    return narrow(*keyed, keyed->key(), is_needed);
  return std::nullopt;
}

bool table_pages::has_key(const row& stored) const {
  return std::ranges::all_of(
      of_->key().parts, [&](const key_part& part) { return stored[part.column].is_present(); });
}

std::vector<row> table_pages::next(const pace& time) {
  if (is_done_)
    return {};
  const std::size_t count =
      std::ranges::any_of(of_->columns, &column::is_lob) ? page_rows_with_lobs : page_rows;
  std::vector<row> page =
      time.persist([&] { return server_->surveyor().read_page(*of_, after_, count); });
  is_done_ = page.size() < count;
  if (is_done_)
    return page;
  if (!has_key(page.back()) || row_key{of_->key(), page.back()} == after_)
    throw failure{
        {.what = fmt::format("the keys of {} cannot be put in order", to_string(of_->name)),
         .effect = "the table cannot be read to its end",
         .fix = "store only values of the declared type in its key, or exclude it"}};
  const key_range range{after_, row_key{of_->key(), page.back()}};
  if (!is_unique_) { // The page may have ended among the rows of one key.
    page = time.persist([&] { return server_->reader().read_range(*of_, range); });
    std::erase_if(page, [&](const row& each) { return !has_key(each); });
  }
  after_ = range.last;
  return page;
}

} // namespace penstock
