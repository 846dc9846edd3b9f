#include "core/table_write.hpp"

#include "core/fit.hpp"
#include "core/write_plan.hpp"

#include <algorithm>
#include <functional>
#include <map>
#include <unordered_map>
#include <unordered_set>
#include <utility>

namespace penstock {
namespace {

// A second round names the rows that the first one wrote in the way; a third allows for a race.
constexpr int max_rounds = 3;
// Each rewrites the whole group, and may rid it of one row only.
constexpr int max_rotations = 8;

/// A row's newest state, while the transaction decides what becomes of it.
struct candidate {
  row_key key;
  edit wanted;
  /// Null in a retry.
  const change* arrival = nullptr;
  /// Its record before this transaction.
  std::optional<held_row> stored;
  /// The image already lies over whatever the target has under its key.
  bool covers_row = false;
  /// If that filled it: the image as it came, and only what an upsert cannot do without. It leaves
  /// the row's other columns, and their ON UPDATE clauses, to the target. Void once the row is
  /// gone.
  std::optional<row> update;
  /// The last reason that it could not be written.
  hold_cause cause;
  bool held = false;

  [[nodiscard]] const row& full_image() const { return wanted.image; }
  [[nodiscard]] const row& image_to_write() const { return update ? *update : wanted.image; }
};

using group = std::vector<candidate*>;
using attempt = std::function<std::optional<refusal>(std::span<candidate* const>)>;

/// Moves the members that match out of `from`, keeping the order of both.
template <class Predicate>
group extract(group& from, Predicate matches) {
  group taken;
  for (candidate* entry : std::exchange(from, {}))
    (matches(entry) ? taken : from).push_back(entry);
  return taken;
}

bool may_take_a_value(const candidate* entry) {
  return entry->stored || entry->arrival->released != entry->arrival->taken;
}

/// Halves the group until each refusal belongs to one row. Returns those rows.
group isolate_refusals(const group& members, const attempt& try_to) {
  group refused;
  std::vector<std::span<candidate* const>> stack{members};
  while (!stack.empty()) {
    const auto part = stack.back();
    stack.pop_back();
    auto answer = part.empty() ? std::nullopt : try_to(part);
    if (!answer)
      continue;
    if (part.size() == 1) {
      part.front()->cause = {.reason = answer->reason, .detail = std::move(answer->detail)};
      refused.push_back(part.front());
    } else {
      stack.push_back(part.subspan(part.size() / 2));
      stack.push_back(part.first(part.size() / 2));
    }
  }
  return refused;
}

std::vector<const row*> images_of(std::span<candidate* const> members, auto which) {
  std::vector<const row*> images;
  images.reserve(members.size());
  for (const candidate* member : members)
    images.push_back(&std::invoke(which, member));
  return images;
}

std::vector<bool> known_columns(const row& image) {
  std::vector<bool> known(image.size());
  for (std::size_t index = 0; index < known.size(); ++index)
    known[index] = image[index].is_known();
  return known;
}

/// An upsert is checked as an insert even when it updates, and uses up a generated id.
bool upsert_needs(const column& slot) {
  return slot.auto_increment || (!slot.nullable && !slot.has_default);
}

row needed_values(const table& target, const row& stored) {
  std::vector<value> cells(stored.size());
  for (std::size_t index = 0; index < cells.size(); ++index)
    if (upsert_needs(target.columns[index]))
      cells[index] = stored[index];
  return row{cells};
}

class table_write {
public:
  table_write(transaction& store, const table& target, std::vector<candidate> candidates)
      : store_{&store}, target_{&target}, candidates_{std::move(candidates)} {}

  write_result run(outlook expected) {
    group pending;
    for (candidate& entry : candidates_)
      pending.push_back(&entry);
    // Key order is the index's order, and the same in every lane. But where no probe can find an
    // order that works, that of arrival is the best guess.
    if (!target_->has_opaque_key())
      std::ranges::sort(pending, {}, &candidate::key);

    remove(pending);
    hold_unwritable(pending);
    group doubtful;
    if (expected == outlook::contested && !target_->has_opaque_key())
      doubtful = extract(pending, may_take_a_value);
    if (store_->write_rows(*target_, first_images(pending))) {
      met_conflict_ = true;
      doubtful.insert(doubtful.begin(), pending.begin(), pending.end());
    }
    resolve(std::move(doubtful));

    write_result result{.met_conflict = met_conflict_};
    std::vector<row_key> superseded;
    for (const candidate& entry : candidates_) {
      result.held.push_back(entry.held ? std::optional{entry.cause} : std::nullopt);
      if (entry.stored && !entry.held)
        superseded.push_back(entry.key);
    }
    store_->erase_held(*target_, shelf::rows, superseded);
    result.superseded = std::ssize(superseded);
    return result;
  }

private:
  [[nodiscard]] bool lacks(const candidate* entry) const {
    return target_->lacks_values(entry->wanted.image);
  }

  /// Leaves out keys that no row can have: a server would round them onto a row that exists.
  [[nodiscard]] std::vector<row_key> stored_keys(std::span<candidate* const> members) const {
    std::vector<row_key> keys;
    for (const candidate* member : members)
      if (can_be_stored(*target_, target_->key(), member->wanted.image))
        keys.push_back(member->key);
    return keys;
  }

  /// Leaves in `pending` only what is still to be written.
  void remove(group& pending) {
    group removals;
    for (candidate* entry : pending) {
      // An image with every column overwrites the old row anyway.
      if (entry->wanted.removes && (!entry->wanted.writes || lacks(entry))) {
        entry->covers_row = true;
        removals.push_back(entry);
      }
    }
    hold(isolate_refusals(
        removals, [&](auto part) { return store_->remove_rows(*target_, stored_keys(part)); }));
    std::erase_if(pending,
                  [](const candidate* entry) { return entry->held || !entry->wanted.writes; });
    for (candidate* entry : pending)
      entry->wanted.removes = false;
  }

  /// Those with the same columns stand together, so that they can share a statement.
  [[nodiscard]] std::vector<const row*> first_images(const group& members) const {
    std::vector<const row*> images;
    std::map<std::vector<bool>, std::vector<const row*>> by_columns;
    for (const candidate* entry : members) {
      const row& image = entry->image_to_write();
      if (target_->has_opaque_key() || !target_->lacks_values(image))
        images.push_back(&image);
      else
        by_columns[known_columns(image)].push_back(&image);
    }
    for (const auto& [columns, alike] : by_columns)
      images.insert(images.end(), alike.begin(), alike.end());
    return images;
  }

  [[nodiscard]] bool needs_stored_row(const edit& wanted) const {
    for (std::size_t index = 0; index < target_->columns.size(); ++index) {
      const column& slot = target_->columns[index];
      if (!slot.generated && !wanted.image[index].is_known() &&
          (!wanted.complete || upsert_needs(slot)))
        return true;
    }
    return false;
  }

  /// Whether the image names every column that the target does not fill by itself.
  [[nodiscard]] bool is_whole(const row& image) const {
    for (std::size_t index = 0; index < target_->columns.size(); ++index) {
      const column& slot = target_->columns[index];
      if (!slot.generated && !slot.auto_increment && !image[index].is_known())
        return false;
    }
    return true;
  }

  void hold_unwritable(group& pending) {
    hold(extract(pending, [&](candidate* entry) {
      // A record keeps a fault only as its reason.
      auto complaint = entry->wanted.fault ? std::nullopt : misfit(*target_, entry->wanted.image);
      if (complaint)
        entry->cause = {.reason = hold_reason::rejected, .detail = std::move(*complaint)};
      return complaint.has_value();
    }));

    group partial = pending;
    std::erase_if(partial,
                  [&](const candidate* entry) { return !needs_stored_row(entry->wanted); });
    cover_stored_rows(partial);
    hold(extract(pending, [&](candidate* entry) {
      auto defect =
          find_defect(entry->wanted, entry->wanted.complete || is_whole(entry->wanted.image));
      if (defect)
        entry->cause = std::move(*defect);
      return defect.has_value();
    }));
  }

  /// Fills unknown values from the target's rows, so that those rows are no longer needed.
  void cover_stored_rows(group members) {
    std::erase_if(members,
                  [&](const candidate* entry) { return entry->covers_row || !lacks(entry); });
    std::unordered_map<row_key, row> rows;
    for (row& stored : store_->lock_rows(*target_, stored_keys(members))) {
      row_key key{target_->key(), stored};
      rows.emplace(std::move(key), std::move(stored));
    }
    for (candidate* entry : members) {
      entry->covers_row = true;
      if (const auto found = rows.find(entry->key); found != rows.end()) {
        entry->update = entry->wanted.image.over(needed_values(*target_, found->second));
        entry->wanted.image = entry->wanted.image.over(found->second);
        entry->wanted.complete = true;
      }
    }
  }

  void hold(const group& members) {
    cover_stored_rows(members);
    std::vector<held_row> changed;
    for (candidate* entry : members) {
      entry->held = true;
      held_row record{.key = entry->key, .wanted = entry->wanted, .cause = entry->cause};
      if (entry->arrival != nullptr && entry->arrival->owner)
        record.origin = message_address(entry->arrival->owner->partition, entry->arrival->offset);
      else if (entry->stored)
        record.origin = entry->stored->origin;
      if (entry->stored != record)
        changed.push_back(std::move(record));
    }
    store_->write_held(*target_, changed);
  }

  /// Returns the members that the target refused.
  group write_each(const group& members) {
    return isolate_refusals(members, [&](auto part) {
      return store_->write_rows(*target_, images_of(part, &candidate::image_to_write));
    });
  }

  void resolve(group pending) {
    cover_stored_rows(pending);
    for (int round = 0; round < max_rounds && !pending.empty(); ++round)
      pending = resolve_round(pending);
    rotate(std::move(pending));
  }

  /// Returns the members that still collide, with rows not yet named.
  group resolve_round(const group& pending) {
    const write_plan plan = plan_round(pending);

    group blocked;
    for (const unique_hit& hit : plan.blocked) {
      blocked.push_back(pending[hit.image]);
      blocked.back()->cause = {.detail = "another row has its value of " +
                                         target_->unique_keys[hit.index].name,
                               .blocker = hit.owner};
    }
    hold(blocked);
    // If this is refused, the writes that needed it are refused next.
    std::ignore = store_->remove_rows(*target_, plan.displaced);
    const std::unordered_set<row_key> gone(plan.displaced.begin(), plan.displaced.end());
    for (candidate* entry : pending)
      if (gone.contains(entry->key))
        entry->update.reset();

    group ordered;
    for (const std::size_t position : plan.order)
      ordered.push_back(pending[position]);
    group left = write_each(ordered);
    hold(extract(
        left, [](const candidate* entry) { return entry->cause.reason == hold_reason::rejected; }));
    for (const std::size_t position : plan.deferred)
      left.push_back(pending[position]);
    return left;
  }

  write_plan plan_round(const group& pending) {
    std::vector<contender> contenders;
    contenders.reserve(pending.size());
    for (const candidate* entry : pending)
      contenders.push_back({&entry->key, &entry->wanted.image});
    std::vector<unique_hit> hits =
        store_->probe(*target_, images_of(pending, &candidate::full_image));

    // A row that an earlier round wrote still has its old record, but is no longer obsolete.
    std::unordered_set<row_key> seen;
    for (const candidate& entry : candidates_)
      if (!entry.held)
        seen.insert(entry.key);
    std::vector<row_key> strangers;
    for (const unique_hit& hit : hits) {
      met_conflict_ = met_conflict_ || hit.owner != pending[hit.image]->key;
      if (seen.insert(hit.owner).second)
        strangers.push_back(hit.owner);
    }
    // Whoever writes one of these rows must lock its record first, so it now stays obsolete.
    const std::vector<held_row> held_blockers = store_->lock_held(*target_, shelf::rows, strangers);

    std::vector<const row*> held_images;
    for (const held_row& record : held_blockers) {
      contenders.push_back({&record.key, &record.wanted.image});
      held_images.push_back(&record.wanted.image);
    }
    for (unique_hit& hit : store_->probe(*target_, held_images)) {
      hit.image += pending.size();
      hits.push_back(std::move(hit));
    }
    return plan_writes(*target_, contenders, pending.size(), hits);
  }

  /// Displacement where no probe can name the blockers, as on an expression index: the rows step
  /// aside together, and that stands only if all of them can then be written.
  void rotate(group members) {
    for (int rotation = 0; rotation < max_rotations && members.size() > 1; ++rotation) {
      for (candidate* entry : members)
        entry->update.reset();
      store_->set_mark();
      std::ignore = store_->remove_rows(*target_, stored_keys(members));
      const group refused = write_each(members);
      if (refused.empty())
        return;
      store_->undo_to_mark();
      hold(refused);
      std::erase_if(members, [](const candidate* entry) { return entry->held; });
    }
    hold(write_each(members));
  }

  transaction* store_;
  const table* target_;
  std::vector<candidate> candidates_;
  bool met_conflict_ = false;
};

} // namespace

write_result write_changes(transaction& store, const table& target,
                           std::span<const change* const> changes, outlook expected) {
  std::vector<row_key> keys;
  keys.reserve(changes.size());
  for (const change* arrival : changes)
    keys.push_back(arrival->key);
  std::unordered_map<row_key, held_row> held;
  for (held_row& record : store.lock_held(target, shelf::rows, keys)) {
    row_key key = record.key;
    held.emplace(std::move(key), std::move(record));
  }

  std::vector<candidate> candidates;
  candidates.reserve(changes.size());
  for (const change* arrival : changes) {
    candidate& entry = candidates.emplace_back(candidate{.key = arrival->key, .arrival = arrival});
    if (const auto found = held.find(arrival->key); found != held.end()) {
      entry.wanted = found->second.wanted;
      entry.stored = std::move(found->second);
    }
    entry.wanted.absorb(arrival->wanted);
  }
  return table_write{store, target, std::move(candidates)}.run(expected);
}

write_result write_held_rows(transaction& store, const table& target,
                             std::vector<held_row> records) {
  std::vector<candidate> candidates;
  candidates.reserve(records.size());
  for (held_row& record : records)
    candidates.push_back({.key = record.key, .wanted = record.wanted, .stored = std::move(record)});
  return table_write{store, target, std::move(candidates)}.run(outlook::contested);
}

} // namespace penstock
