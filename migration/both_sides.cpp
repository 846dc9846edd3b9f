#include "migration/both_sides.hpp"

#include "core/canonical.hpp"
#include "core/misplacement.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <chrono>
#include <future>
#include <ranges>
#include <set>
#include <utility>

namespace penstock {
namespace {

void add_rows(const table& destination, std::vector<row> stored, origin::rows& found) {
  for (row& image : stored) {
    row_key key{destination.key(), image};
    found.emplace(std::move(key), edit{.image = std::move(image)});
  }
}

std::optional<write_guard> read_guard(target& link) {
  try {
    return link.store().lock_guard();
  } catch (const outage&) { // The connection has idled for as long as the sources took.
    return link.store().lock_guard();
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
/// `arriving` are the destination's parts for the table's key.
void require_findable(const table& destination, std::span<const key_part> arriving, const table& in,
                      const row& stored) {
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
          canonical(destination.columns[arriving[index].column], parts[index], scratch[index]);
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
  if (of.from == nullptr)
    return link_->reader();
  return (reads_replicas_ ? sources_.replica_of(*of.from) : sources_.server_of(*of.from)).reader();
}

origin::rows both_sides::read_target(const table& destination, std::span<const row_key> keys) {
  std::vector<row_key> storable;
  std::ranges::copy_if(keys, std::back_inserter(storable),
                       [&](const row_key& key) { return respell(key, destination) == key; });
  origin::rows found;
  add_rows(destination, link_->read_rows(destination, storable), found);
  return found;
}

rows_by_table both_sides::read_range(const table_pair& pair, const table_pair::side& of,
                                     const key_range& within, std::int64_t& rows_read) {
  const table& destination = pair.destination();
  std::vector<row> stored = reader(of).read_range(*of.definition, within);
  rows_read += std::ssize(stored);
  const table& in = of.from == nullptr ? destination : of.from->definition.value();
  const auto arriving =
      of.from == nullptr ? destination.key().parts : of.from->carried_parts(destination);
  // A child without a parent goes nowhere.
  std::erase_if(stored, [&](const row& each) {
    for (std::size_t index = 0; destination.layout && index < arriving.size(); ++index)
      if (destination.layout->is_implied(arriving[index].column) &&
          each[in.key().parts[index].column].is_null())
        return true;
    return false;
  });
  for (const row& each : stored)
    require_findable(destination, arriving, in, each);

  rows_by_table found;
  if (of.from == nullptr)
    add_rows(destination, std::move(stored), found[&destination]);
  else
    sources_.route(*of.from, stored, found);
  std::erase_if(found, [&](const auto& entry) { return find_pair_(*entry.first) == nullptr; });
  return found;
}

std::vector<mismatch> both_sides::judge(const table_pair& pair, const origin::rows& source,
                                        const origin::rows& copy) {
  const table& destination = pair.destination();
  std::vector<mismatch> found = pair.comparison.compare(source, copy);
  if (found.empty())
    return found;
  leave_out_foreign(destination, source, copy, found);

  std::set<const rule*> rules;
  for (const feeder* from : sources_.feeders_of(destination))
    rules.insert(from->by);
  for (mismatch& each : found)
    if (each.kind == verdict::extra && std::ranges::all_of(rules, [&](const rule* by) {
          return is_misplaced(*by, destination, copy.find(each.key)->second.image);
        }))
      each.kind = verdict::misplaced;
  return found;
}

void both_sides::leave_out_foreign(const table& destination, const origin::rows& source,
                                   const origin::rows& copy, std::vector<mismatch>& found) {
  std::erase_if(found, [&](const mismatch& each) {
    return std::ranges::none_of(sources_.feeders_of(destination),
                                [&](const feeder* from) { return from->is_origin_of(each.key); });
  });
  const auto guard = destination.buckets ? read_guard(*link_) : std::nullopt;
  if (!guard)
    return;

  // A row that differs in its bucket's column is in two buckets, and counts in either.
  const auto is_ours = [&](mismatch& each, const origin::rows& rows) {
    const auto stored = rows.find(each.key);
    if (stored == rows.end())
      return false;
    each.lies_in = destination.buckets->find(stored->second.image);
    return !each.lies_in || destination.buckets->terms.is_owned_by(opposite(guard->here),
                                                                   *each.lies_in, guard->state);
  };
  for (mismatch& each : std::exchange(found, {}))
    if (is_ours(each, source) || is_ours(each, copy))
      found.push_back(std::move(each));
}

std::vector<mismatch> both_sides::compare_keys(const keys_by_table& keys, search how) {
  auto reading = std::async(std::launch::async, [&] {
    rows_by_table found;
    for (const auto& [destination, own] : keys)
      found[destination] = read_target(*destination, own);
    return found;
  });
  rows_by_table source = sources_.find(keys, how);
  std::vector<mismatch> found;
  for (const auto& [destination, copy] : reading.get())
    std::ranges::move(judge(*find_pair_(*destination), source[destination], copy),
                      std::back_inserter(found));
  return found;
}

sighting both_sides::compare_range(const table_pair& pair, const key_range& within) {
  origin::rows source;
  origin::rows copy;
  sighting seen;
  for (const table_pair::side& each : pair.sides)
    (each.from == nullptr ? copy : source)
        .merge(read_range(pair, each, within, seen.rows_read)[&pair.destination()]);
  seen.rows_read = std::max(seen.rows_read - std::ssize(copy), std::ssize(copy));
  seen.rows[&pair.destination()] = {std::ssize(source), std::ssize(copy)};
  seen.mismatches = judge(pair, source, copy);
  return seen;
}

sighting both_sides::compare_from(const table_pair& pair, const table_pair::side& lead,
                                  const key_range& within) {
  sighting seen;
  for (const auto& [destination, led] : read_range(pair, lead, within, seen.rows_read)) {
    std::vector<row_key> keys;
    std::ranges::unique_copy(std::views::keys(led), std::back_inserter(keys));
    (lead.from == nullptr ? seen.rows[destination].target : seen.rows[destination].source) =
        std::ssize(led);
    std::ranges::move(
        lead.from == nullptr
            ? judge(pair, sources_.find({{destination, keys}}, search::likely_first)[destination],
                    led)
            : judge(*find_pair_(*destination), led, read_target(*destination, keys)),
        std::back_inserter(seen.mismatches));
  }
  return seen;
}

sighting both_sides::compare_listed(const table_pair& pair, std::vector<row_key> keys) {
  const table& destination = pair.destination();
  for (const row_key& key : keys)
    require_findable(destination, destination.key().parts, destination,
                     key_image(destination, key));
  const origin::rows copy = read_target(destination, keys);
  std::erase_if(keys, [&](const row_key& key) { return !copy.contains(key); });
  return {
      {{&destination, {.target = std::ssize(copy)}}},
      std::ssize(copy),
      judge(pair, sources_.find({{&destination, keys}}, search::likely_first)[&destination], copy)};
}

} // namespace penstock
