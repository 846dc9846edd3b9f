#include "core/recheck.hpp"

#include "core/diagnostic.hpp"
#include "core/fit.hpp"
#include "core/table_write.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <ranges>
#include <set>
#include <utility>

namespace penstock {
namespace {

/// Each leaves out the rows that spoiled the one before.
constexpr int max_attempts = 8;

using record_map = std::map<row_key, held_row>;

record_map lock_rechecks(transaction& store, const table& target, std::span<const row_key> keys) {
  record_map records;
  for (held_row& record : store.lock_held(target, shelf::rechecks, keys)) {
    row_key key = record.key;
    records.emplace(std::move(key), std::move(record));
  }
  return records;
}

const char* explain_doubt(const edit& wanted) {
  if (wanted.removes)
    return "it was deleted, and only the source can tell if that stands";
  return wanted.writes
             ? "the message left out values, which only the source has"
             : "it was changed in a paused bucket, or moved to a bucket of the other side";
}

void overlay(held_row& record, const row& newer) {
  record.wanted.image = newer.over(record.wanted.image);
}

bool agree(const origin::rows& one, const origin::rows& other, const row_key& key) {
  const auto under_key = [&](const origin::rows& rows) {
    const auto [first, last] = rows.equal_range(key);
    return std::ranges::subrange{first, last};
  };
  return std::ranges::equal(under_key(one), under_key(other));
}

class repair {
public:
  repair(transaction& store, origin& source, const table& target, std::span<const doubt> doubts,
         const repair_care* care)
      : store_{&store}, source_{&source}, target_{&target}, care_{care} {
    for (const doubt& entry : doubts)
      if (auto& stamp = pending_[entry.key]; !entry.stamp.empty())
        stamp = entry.stamp;
  }

  repair_result run() {
    std::vector<row_key> restless = pending_keys();
    try {
      for (int attempt = 0; attempt < max_attempts && !pending_.empty() && !try_all(); ++attempt) {
      }
    } catch (const unfit_target& unknown) {
      for (const row_key& key : pending_keys())
        give_up(key, unknown.problem().what);
    }
    explain_obstacles();
    std::erase_if(restless, [&](const row_key& key) {
      return obstacles_.contains(key) || (is_committed_ && pending_.contains(key));
    });
    return {settled_, obstacles_, guarded_, std::move(restless)};
  }

private:
  [[nodiscard]] std::vector<row_key> pending_keys() const {
    const auto keys = std::views::keys(pending_);
    return {keys.begin(), keys.end()};
  }

  void give_up(const row_key& key, const std::string& why) {
    obstacles_[key] = "it cannot be repaired yet: " + why;
    pending_.erase(key);
  }

  /// Returns whether all can be settled. A row that is right already needs no write.
  bool leave_out_guarded(const write_guard& guard, std::span<change> changes,
                         std::span<const row_key> keys) {
    const auto protects = [&](const row& image) {
      return guard.protects(*target_->buckets, image).value_or(true);
    };
    std::set<row_key> held; // First, as every writer does.
    for (held_row& record : store_->lock_held(*target_, shelf::rows, keys))
      held.insert(std::move(record.key));
    std::map<row_key, row> rows;
    for (const row& stored : store_->lock_rows(*target_, keys))
      rows[{target_->key(), stored}] = stored;

    for (change& entry : changes) {
      edit& wanted = entry.wanted;
      const auto stored = rows.find(entry.key);
      const bool is_stored = stored != rows.end();
      // Nothing is locked where there is no row, so a user may be inserting it now.
      const bool is_protected = is_stored ? protects(stored->second) : !wanted.writes;
      if (!is_protected && !(wanted.writes && protects(wanted.image)))
        continue;
      if (is_stored != wanted.writes ||
          (is_stored && wanted.image.over(stored->second) != stored->second)) {
        give_up(*guarded_.insert(entry.key).first, "the target's side owns the row");
        continue;
      }
      wanted.removes = wanted.writes = false;
      if (held.contains(entry.key))
        store_->erase_held(*target_, shelf::rows, {&entry.key, 1});
    }
    return pending_.size() == keys.size();
  }

  std::vector<change> changes_for(const origin::rows& found) {
    std::vector<change> changes;
    for (const row_key& key : pending_keys()) {
      std::string obstacle;
      if (auto wanted = choose_repair(*source_, *target_, found, key, obstacle))
        changes.push_back({.key = key, .wanted = std::move(*wanted)});
      else
        give_up(key, obstacle);
    }
    return changes;
  }

  /// Returns the rows as they are. The changes come in the order of their keys.
  std::vector<row> spare(std::vector<change>& changes, std::span<const row_key> keys) {
    std::ignore = store_->lock_held(*target_, shelf::rows, keys); // First, as every writer does.
    std::vector<row> former = store_->lock_rows(*target_, keys);
    std::vector<value> cells(target_->columns.size());
    for (const row& stored : former) {
      edit& wanted =
          std::ranges::lower_bound(changes, row_key{target_->key(), stored}, {}, &change::key)
              ->wanted;
      if (!wanted.writes)
        continue;
      for (const std::size_t index : care_->spared)
        cells[index] = stored[index];
      wanted.image = row{cells}.over(wanted.image).over(stored);
    }
    return former;
  }

  /// Other rows that have the changes' unique values. Writing may displace them.
  std::vector<row> lock_blockers(std::span<const change> changes) {
    std::vector<const row*> images;
    for (const change& entry : changes)
      if (entry.wanted.writes)
        images.push_back(&entry.wanted.image);
    std::set<row_key> owners;
    for (unique_hit& hit : store_->probe(*target_, images))
      if (!pending_.contains(hit.owner))
        owners.insert(std::move(hit.owner));
    return store_->lock_rows(*target_, std::vector(owners.begin(), owners.end()));
  }

  void report(std::vector<row_key> keys, std::vector<row> former, std::span<const row> blockers) {
    for (const row& blocker : blockers) {
      row_key key{target_->key(), blocker};
      if (store_->lock_rows(*target_, {&key, 1}).empty()) {
        keys.push_back(std::move(key));
        former.push_back(blocker);
      }
    }
    care_->before_commit(keys, former);
  }

  /// A repair never holds a row: the stream's writer could overlook that record, which would later
  /// undo a newer change.
  bool try_all() {
    const origin::rows found = source_->read(*target_, pending_keys());
    std::vector<change> changes = changes_for(found);
    std::vector<const change*> pointers;
    pointers.reserve(changes.size());
    for (const change& entry : changes)
      pointers.push_back(&entry);
    const std::vector<row_key> keys = pending_keys();

    transaction_scope scope{*store_, std::array{target_}};
    const auto guard = store_->lock_guard();
    const record_map records = lock_rechecks(*store_, *target_, keys);
    if (guard && !leave_out_guarded(*guard, changes, keys))
      return false;
    std::vector<row> former;
    std::vector<row> blockers;
    if (care_ != nullptr) {
      former = spare(changes, keys);
      blockers = lock_blockers(changes);
    }
    const write_result result = write_changes(*store_, *target_, pointers);
    for (std::size_t index = 0; index < changes.size(); ++index)
      if (result.held[index])
        give_up(changes[index].key, result.held[index]->detail);

    // Under the locks, so any later change of the source is also written later.
    const origin::rows again = source_->read(*target_, keys);
    std::erase_if(pending_, [&](const auto& entry) { return !agree(found, again, entry.first); });
    if (pending_.size() < keys.size())
      return false;

    std::vector<row_key> cleared;
    for (const auto& [key, record] : records)
      if (record.stamp() == pending_.at(key))
        cleared.push_back(key);
    store_->erase_held(*target_, shelf::rechecks, cleared);
    if (care_ != nullptr)
      report(keys, std::move(former), blockers);
    scope.commit();
    is_committed_ = true;
    settled_ = std::ssize(cleared) + result.superseded;
    return true;
  }

  void explain_obstacles() {
    if (obstacles_.empty())
      return;
    const auto keys = std::views::keys(obstacles_);
    transaction_scope scope{*store_, std::array{target_}};
    std::vector<held_row> changed;
    for (auto& [key, record] :
         lock_rechecks(*store_, *target_, std::vector(keys.begin(), keys.end())))
      if (std::exchange(record.cause.detail, obstacles_.at(key)) != obstacles_.at(key))
        changed.push_back(std::move(record));
    store_->write_held(*target_, changed);
    scope.commit();
  }

  transaction* store_;
  origin* source_;
  const table* target_;
  const repair_care* care_;
  /// With the stamp of the recheck record that has been waited for, if there is one.
  std::map<row_key, std::string> pending_;
  std::map<row_key, std::string> obstacles_;
  std::set<row_key> guarded_;
  std::int64_t settled_ = 0;
  bool is_committed_ = false;
};

} // namespace

void note_doubt(held_row& record, const change& entry) {
  record.origin = message_address(entry.owner->partition, entry.offset);
  record.wanted.removes = entry.wanted.removes;
  record.wanted.writes = !entry.wanted.removes;
  record.cause = {.reason = hold_reason::recheck, .detail = explain_doubt(entry.wanted)};
}

std::optional<edit> choose_repair(origin& source, const table& target, const origin::rows& found,
                                  const row_key& key, std::string& obstacle) {
  if (found.count(key) == 1)
    return found.find(key)->second;
  if (found.contains(key)) {
    const std::vector<std::string> names = source.name_holders(target, key);
    obstacle = fmt::format("several source tables have this key{}{}", names.empty() ? "" : ": ",
                           fmt::join(names, ", "));
  } else if (source.deletes(target)) {
    return edit{key_image(target, key), true};
  } else {
    obstacle = "the source no longer has the row";
  }
  return std::nullopt;
}

void hold_rechecks(transaction& store, const table& target,
                   std::span<const change* const> changes) {
  std::vector<const change*> doubtful;
  std::vector<row_key> keys;
  for (const change* entry : changes) {
    // A key that the target cannot have names no row of it.
    if (entry->needs_recheck && can_be_stored(target, target.key(), entry->wanted.image)) {
      doubtful.push_back(entry);
      keys.push_back(entry->key);
    }
  }
  if (doubtful.empty())
    return;

  record_map records = lock_rechecks(store, target, keys);
  for (const change* entry : doubtful) {
    const auto [found, is_new] = records.try_emplace(
        entry->key, held_row{.key = entry->key, .wanted = {key_image(target, entry->key)}});
    held_row& record = found->second;
    record.renewals += is_new ? 0 : 1;
    note_doubt(record, *entry);
  }
  // This may be the last copy of the row, whose newest values may not have been written yet.
  for (const row& stored : store.lock_rows(target, keys))
    records.at({target.key(), stored}).wanted.image = stored;
  for (const held_row& held : store.lock_held(target, shelf::rows, keys))
    overlay(records.at(held.key), held.wanted.image);
  for (const change* entry : doubtful)
    if (entry->overtaken.size() > 0)
      overlay(records.at(entry->key), entry->overtaken);

  const auto all = std::views::values(records);
  store.write_held(target, std::vector(all.begin(), all.end()));
}

repair_result repair_rows(transaction& store, origin& source, const table& target,
                          std::span<const doubt> doubts, const repair_care* care) {
  return repair{store, source, target, doubts, care}.run();
}

} // namespace penstock
