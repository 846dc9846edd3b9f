#include "core/loading.hpp"

#include "core/fencing.hpp"
#include "core/fit.hpp"
#include "core/row_writer.hpp"
#include "core/table_write.hpp"

#include <algorithm>
#include <array>
#include <ranges>

namespace penstock {
namespace {

constexpr std::size_t page_rows = 500;
/// The pages get smaller, so that one busy row spoils fewer others.
constexpr std::array<std::size_t, 3> pages_by_round{page_rows, page_rows / 10, 1};

std::vector<row_key> keys_of(const origin::rows& rows) {
  std::vector<row_key> keys;
  std::ranges::unique_copy(std::views::keys(rows), std::back_inserter(keys));
  return keys;
}

std::set<row_key> find_taken(transaction& store, const table& target, const origin::rows& rows) {
  std::vector<row_key> keys = keys_of(rows);
  std::erase_if(keys, [&](const row_key& key) {
    return !can_be_stored(target, target.key(), rows.find(key)->second.image);
  });
  std::set<row_key> taken;
  for (held_row& record : store.lock_held(target, shelf::rows, keys))
    taken.insert(std::move(record.key));
  for (const row& stored : store.lock_rows(target, keys))
    taken.emplace(target.key(), stored);
  return taken;
}

void hold_obstacles(row_writer& to, const table& target, const origin::rows& rows,
                    const std::map<row_key, std::string>& obstacles, const std::string& label) {
  std::vector<held_row> records;
  records.reserve(obstacles.size());
  for (const auto& [key, why] : obstacles)
    records.push_back({key, rows.find(key)->second, {hold_reason::recheck, why}, label});
  to.request_rechecks(target, std::move(records));
}

} // namespace

std::optional<rows_by_table> load_rows(transaction& store, const rows_by_table& rows,
                                       const load_terms& terms) {
  // Every lane and node takes tables in one order.
  std::vector<const table*> tables;
  std::ranges::copy(std::views::keys(rows), std::back_inserter(tables));
  std::ranges::sort(tables, {}, &table::name);

  transaction_scope scope{store};
  if (!lock_claims(store, terms.claims).empty())
    return std::nullopt;
  const auto guard = store.lock_guard();
  // After a cut-over, what was read may have been waiting for an echo, which no replay would bring.
  if (guard && guard->state.epoch > 0)
    return std::nullopt;
  const auto from = std::make_shared<const claim>(claim{{terms.label}});
  rows_by_table doubtful;
  for (const table* target : tables) {
    const origin::rows& given = rows.at(target);

    const std::set<row_key> taken =
        terms.may_collide ? find_taken(store, *target, given) : std::set<row_key>{};
    std::vector<change> changes;
    changes.reserve(given.size());
    for (const auto& [key, wanted] : given) {
      if (guard && guard->protects(*target->buckets, wanted.image).value_or(true))
        continue;
      if (taken.contains(key) || (!changes.empty() && changes.back().key == key))
        doubtful[target].emplace(key, wanted);
      else
        changes.push_back({.key = key, .wanted = wanted, .owner = from, .offset = no_offset});
    }
    std::vector<const change*> pointers;
    pointers.reserve(changes.size());
    for (const change& entry : changes)
      pointers.push_back(&entry);
    std::ignore = write_changes(store, *target, pointers);
  }
  scope.commit();
  return doubtful;
}

void reload_rows(row_writer& to, origin& source, const table& target, const origin::rows& rows,
                 const std::string& label) {
  std::vector<row_key> keys = keys_of(rows);
  std::map<row_key, std::string> obstacles;
  for (const std::size_t size : pages_by_round) {
    std::vector<doubt> doubts;
    for (row_key& key : std::exchange(keys, {}))
      doubts.push_back({&target, std::move(key)});
    for (std::span<const doubt> rest{doubts}; !rest.empty();) {
      const auto page = rest.first(std::min(size, rest.size()));
      repair_result result = to.repair(source, target, page, nullptr);
      std::erase_if(result.obstacles,
                    [&](const auto& entry) { return result.guarded.contains(entry.first); });
      obstacles.merge(result.obstacles);
      std::ranges::move(result.restless, std::back_inserter(keys));
      rest = rest.subspan(page.size());
    }
  }
  for (const row_key& key : keys)
    obstacles[key] = "the source kept changing it during the copy";
  if (!obstacles.empty())
    hold_obstacles(to, target, rows, obstacles, label);
}

} // namespace penstock
