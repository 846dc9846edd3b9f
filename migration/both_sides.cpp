#include "migration/both_sides.hpp"

#include "core/canonical.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <chrono>
#include <future>
#include <ranges>

namespace penstock {
namespace {

void add_rows(const table& destination, std::vector<row> stored, origin::rows& found) {
  for (row& image : stored) {
    row_key key{destination.key(), image};
    found.emplace(std::move(key), edit{.image = std::move(image)});
  }
}

/// A lax server stores 31 February, and then finds no such day.
bool is_impossible_date(const column& slot, std::string_view text) {
  if (slot.type != column_type::date && slot.type != column_type::datetime)
    return false;
  const auto number = [&](std::size_t at, std::size_t length) {
    return parse_number<unsigned>(text.substr(std::min(at, text.size()), length)).value_or(0);
  };
  const std::chrono::year year{static_cast<int>(number(0, 4))};
  return number(5, 2) > 0 && number(8, 2) > 0 &&
         !(year / std::chrono::month{number(5, 2)} / std::chrono::day{number(8, 2)}).ok();
}

/// Looking for a mismatched row again must find it, or it would pass for deleted on both sides.
void require_findable(const table_pair& pair, const table& in, const row& stored) {
  const auto is_valid = [&](const key_part& part) {
    const value cell = stored[part.column];
    return cell.is_present() && !is_impossible_date(in.columns[part.column], cell.bytes());
  };
  if (std::ranges::all_of(in.key().parts, is_valid)) {
    const row_key own{in.key(), stored};
    std::vector<value> parts = own.parts();
    std::vector<std::string> scratch(parts.size());
    for (std::size_t index = 0; index < parts.size(); ++index)
      parts[index] =
          canonical(pair.destination().columns[pair.destination().key().parts[index].column],
                    parts[index], scratch[index]);
    if (respell(row_key{parts}, in) == own)
      return;
  }
  throw failure{
      {.what = fmt::format("a row of {} has a key that is NULL, is invalid for its column, or "
                           "changes on its way to the target",
                           to_string(in.name)),
       .effect = "the comparison stops, since that row could not be told from another",
       .fix = "correct the row, give the key's columns the same types on both sides, or exclude "
              "the table"}};
}

} // namespace

table_reader& both_sides::reader(const table_pair::side& of) {
  return (of.from == nullptr ? *link_ : sources_.server_of(*of.from)).reader();
}

origin::rows both_sides::read_target(const table& destination, std::span<const row_key> keys) {
  std::vector<row_key> storable;
  std::ranges::copy_if(keys, std::back_inserter(storable),
                       [&](const row_key& key) { return respell(key, destination) == key; });
  origin::rows found;
  add_rows(destination, link_->read_rows(destination, storable), found);
  return found;
}

std::vector<mismatch> both_sides::compare_keys(const table_pair& pair,
                                               std::span<const row_key> keys) {
  auto copy = std::async(std::launch::async, [&] { return read_target(pair.destination(), keys); });
  const origin::rows source = sources_.find(pair.destination(), keys);
  return pair.comparison.compare(source, copy.get());
}

sighting both_sides::compare_range(const table_pair& pair, const key_range& within) {
  origin::rows source;
  origin::rows copy;
  for (const table_pair::side& each : pair.sides)
    read_range(pair, each, within, each.from == nullptr ? copy : source);
  return {{std::ssize(source), std::ssize(copy)}, pair.comparison.compare(source, copy)};
}

sighting both_sides::compare_from(const table_pair& pair, const table_pair::side& lead,
                                  const key_range& within) {
  origin::rows led;
  read_range(pair, lead, within, led);
  std::vector<row_key> keys;
  std::ranges::unique_copy(std::views::keys(led), std::back_inserter(keys));
  if (lead.from == nullptr)
    return {{.target = std::ssize(led)},
            pair.comparison.compare(sources_.find(pair.destination(), keys), led)};
  return {{.source = std::ssize(led)},
          pair.comparison.compare(led, read_target(pair.destination(), keys))};
}

void both_sides::read_range(const table_pair& pair, const table_pair::side& of,
                            const key_range& within, origin::rows& found) {
  std::vector<row> stored = reader(of).read_range(*of.definition, within);
  for (const row& each : stored)
    require_findable(pair, of.from == nullptr ? pair.destination() : of.from->definition.value(),
                     each);
  if (of.from == nullptr)
    add_rows(pair.destination(), std::move(stored), found);
  else
    sources_.route(*of.from, stored, found);
}

} // namespace penstock
