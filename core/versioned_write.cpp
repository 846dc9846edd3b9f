#include "core/versioned_write.hpp"

#include "core/fencing.hpp"

#include <algorithm>
#include <limits>
#include <tuple>
#include <utility>

namespace penstock {
namespace {

using answer_kind = write_answer::kind;

/// Each round settles every row that no other writer touched meanwhile.
constexpr int max_rounds = 16;

/// One row, until it is settled.
struct task {
  const row_key* key = nullptr;
  /// Null in a retry.
  const change* arrival = nullptr;
  std::optional<outcome> result;
  bool has_cleared_record = false;
  /// No row can have its key, so its record stays ahead.
  bool has_no_row = false;

  // Of the present round.
  row_state state;
  edit goal;
  seq_no version = no_version;
  stamp by;
  bool is_filled = false;
  hold_cause cause;
};

using group = std::vector<task*>;

bool is_whole(const table& target, const edit& wanted) {
  return !wanted.writes || wanted.complete || !target.lacks_values(wanted.image);
}

std::vector<const row_key*> keys_of(const group& members) {
  std::vector<const row_key*> keys;
  keys.reserve(members.size());
  for (const task* each : members)
    keys.push_back(each->key);
  return keys;
}

class versioned_write {
public:
  versioned_write(versioned_rows& rows, versioned_job& job, const table& target, const epoch& now)
      : rows_{&rows}, job_{&job}, target_{&target}, now_{now} {}

  void run(std::span<task> tasks) {
    write_unread(tasks);
    for (int round = 0;; ++round) {
      group pending;
      for (task& each : tasks)
        if (!each.result)
          pending.push_back(&each);
      if (pending.empty())
        return;
      if (round == max_rounds)
        throw outage{outage::kind::busy, "other writers keep changing the same rows"};
      read(pending);
      finish_holds(pending);
      settle(pending);
    }
  }

private:
  stamp stamp_of(const change& entry) {
    if (std::exchange(last_owner_, entry.owner.get()) != entry.owner.get())
      last_line_ = now_.line_of(entry.owner->partition);
    return {last_line_, entry.offset};
  }

  /// A partial image must not rise by its offset: it would then pass a write that came after it
  /// read the row. So a merged change counts from its last whole message.
  [[nodiscard]] seq_no floor_of(const change& entry) const {
    if (entry.whole_offset == entry.offset || rows_->is_feed())
      return now_.at(entry.offset);
    return now_.at(entry.whole_offset) + (entry.whole_offset == no_offset ? 0 : 1);
  }

  [[nodiscard]] bool needs_no_row(const change& entry) const {
    return entry.whole_offset == entry.offset && !entry.wanted.fault &&
           is_whole(*target_, entry.wanted) && !rows_->is_feed();
  }

  void write_unread(std::span<task> tasks) {
    group sent;
    std::vector<row_write> writes;
    for (task& each : tasks) {
      if (each.arrival == nullptr || !needs_no_row(*each.arrival))
        continue;
      const edit& wanted = each.arrival->wanted;
      sent.push_back(&each);
      writes.push_back({each.key, wanted.writes ? &wanted.image : nullptr, floor_of(*each.arrival),
                        stamp_of(*each.arrival)});
    }
    if (sent.empty())
      return;
    group written;
    const std::vector<write_answer> answers = rows_->write(*target_, writes);
    for (std::size_t index = 0; index < sent.size(); ++index)
      if (answers[index].sort == answer_kind::written)
        written.push_back(sent[index]);
    const std::vector<write_answer> published = rows_->publish(*target_, keys_of(written));
    for (std::size_t index = 0; index < written.size(); ++index)
      if (published.empty() || published[index].sort == answer_kind::written)
        written[index]->result = outcome::written;
  }

  /// The claims are checked last. What stood then has read no row of a later owner's.
  void read(group& pending) {
    std::vector<row_key> keys;
    std::set<claim_ptr> claims;
    for (const task* each : pending) {
      keys.push_back(*each->key);
      if (each->arrival != nullptr)
        claims.insert(each->arrival->owner);
    }
    std::vector<row_state> states = read_states(*rows_, *job_, *target_, keys);
    const std::set<claim_ptr> fenced = claims.empty() ? claims : lock_claims(*job_, claims);
    for (std::size_t index = 0; index < pending.size(); ++index) {
      task& each = *pending[index];
      each.state = std::move(states[index]);
      if (each.arrival != nullptr && fenced.contains(each.arrival->owner))
        each.result = outcome::fenced;
    }
    std::erase_if(pending, [](const task* each) { return each->result.has_value(); });
  }

  /// Another writer has stored these records, and has yet to give the rows their versions. Until
  /// that is done, a second record could get the same version. They are read again.
  void finish_holds(group& pending) {
    group ahead;
    std::erase_if(pending, [&](task* each) {
      const auto& [stored, slot] = each->state;
      if (!each->state.is_held() || slot.version == stored.version || each->has_no_row ||
          rows_->is_feed())
        return false;
      each->goal = slot.record.value().wanted;
      each->version = slot.version;
      each->by = slot.by;
      ahead.push_back(each);
      return true;
    });
    const std::vector<write_answer> answers = write(ahead, old_row);
    for (std::size_t index = 0; index < ahead.size(); ++index)
      ahead[index]->has_no_row = answers[index].sort == answer_kind::rejected;
  }

  static const row* old_row(const task& each) {
    const std::optional<row>& old = each.state.stored.image;
    return old && !each.goal.removes ? &*old : nullptr;
  }

  /// Whether the store has what the task would give it.
  bool is_stored(const task& each) {
    const auto& [stored, slot] = each.state;
    if (each.arrival != nullptr)
      return stored.by.covers(stamp_of(*each.arrival));
    return !each.state.is_held() || is_only_unpublished(each.state);
  }

  static bool is_only_unpublished(const row_state& state) {
    const edit& held = state.slot.record.value().wanted;
    return state.slot.version == state.stored.version && !held.fault &&
           (held.writes ? std::optional{held.image} : std::nullopt) == state.stored.image;
  }

  void choose_goal(task& each) {
    const auto& [stored, slot] = each.state;
    each.goal = each.state.is_held() ? slot.record.value().wanted : edit{};
    each.by = slot.by;
    if (each.arrival != nullptr) {
      each.goal.absorb(each.arrival->wanted);
      each.by = stamp_of(*each.arrival);
    }
    each.version = each.state.next_version(each.arrival == nullptr ? now_.at(no_offset)
                                                                   : floor_of(*each.arrival));
    if (rows_->is_feed() && each.arrival != nullptr) // Its readers go by the offset.
      each.version = floor_of(*each.arrival);
    each.is_filled =
        each.goal.writes && !each.goal.removes && stored.image &&
        (!each.goal.complete || each.arrival == nullptr || each.arrival->whole_offset == no_offset);
    if (each.is_filled) {
      each.goal.image = each.goal.image.over(*stored.image);
      each.goal.complete = true;
    }
  }

  void settle(const group& pending) {
    group writing;
    group stored;
    group holding;
    for (task* each : pending) {
      if (is_stored(*each)) {
        each->version = no_version;
        if (each->state.is_held() && !is_only_unpublished(each->state))
          each->result = outcome::held;
        else
          stored.push_back(each);
        continue;
      }
      choose_goal(*each);
      const auto defect =
          find_defect(each->goal, is_whole(*target_, each->goal) || rows_->is_feed());
      each->cause = defect.value_or(hold_cause{});
      (defect ? holding : writing).push_back(each);
    }

    const std::vector<write_answer> answers = write(
        writing, [](const task& each) { return each.goal.writes ? &each.goal.image : nullptr; });
    for (std::size_t index = 0; index < writing.size(); ++index) {
      writing[index]->cause = {hold_reason::rejected, answers[index].detail};
      if (answers[index].sort != answer_kind::outdated)
        (answers[index].sort == answer_kind::written ? stored : holding).push_back(writing[index]);
    }
    publish(stored);
    hold(holding);
  }

  template <class Image>
  std::vector<write_answer> write(const group& members, Image image_of) {
    std::vector<row_write> writes;
    writes.reserve(members.size());
    for (const task* each : members) {
      const row* image = image_of(*each);
      writes.push_back({each->key, image, each->version, each->by, &each->state.stored,
                        each->is_filled || image != &each->goal.image ||
                            (!each->goal.removes && !is_whole(*target_, each->goal)),
                        each->arrival == nullptr ? nullptr : &each->arrival->owner->partition});
    }
    return writes.empty() ? std::vector<write_answer>{} : rows_->write(*target_, writes);
  }

  /// The store has these. Their records go only once it has passed them on.
  void publish(const group& members) {
    const std::vector<write_answer> answers = rows_->publish(*target_, keys_of(members));
    group cleared;
    group refused;
    for (std::size_t index = 0; index < members.size(); ++index) {
      task& each = *members[index];
      if (answers.empty() || answers[index].sort == answer_kind::written) {
        each.result = each.version == no_version ? outcome::stale : outcome::written;
        if (each.state.slot.record)
          cleared.push_back(&each);
        continue;
      }
      if (const stored_row& stored = each.state.stored; each.version == no_version) {
        each.goal = {stored.image.value_or(key_image(*target_, *each.key)), !stored.image,
                     stored.image.has_value(), stored.image.has_value()};
        each.version = stored.version;
        each.by = stored.by;
      }
      each.cause = {hold_reason::rejected, answers[index].detail};
      refused.push_back(&each);
    }
    for (task* each : swap_records(cleared, false))
      each->has_cleared_record = true;
    for (task* each : swap_records(refused, true))
      each->result = outcome::held;
  }

  void hold(group members) {
    // A retry that fails as before changes nothing.
    std::erase_if(members, [](task* each) {
      if (each->arrival == nullptr && each->cause == each->state.slot.record.value().cause)
        each->result = outcome::held;
      return each->result.has_value();
    });
    const group recorded = swap_records(members, true);
    const std::vector<write_answer> answers = write(rows_->is_feed() ? group{} : recorded, old_row);
    // If even that is rejected, no row can have the key, and the record is ahead for good.
    for (std::size_t index = 0; index < recorded.size(); ++index)
      if (answers.empty() || answers[index].sort != answer_kind::outdated)
        recorded[index]->result = outcome::held;
    group removed = recorded;
    std::erase_if(removed, [](const task* each) { return !each->goal.removes; });
    std::ignore = rows_->publish(*target_, keys_of(removed));
  }

  /// Returns those whose slots no other writer had changed.
  group swap_records(const group& members, bool holds) {
    std::vector<shelf_slot> slots;
    for (const task* each : members) {
      const shelf_slot& old = each->state.slot;
      shelf_slot& slot =
          slots.emplace_back(shelf_slot{*each->key, {}, each->version, each->by, old.tag});
      if (holds)
        slot.record = {*each->key, each->goal, each->cause,
                       each->arrival == nullptr ? old.record.value_or(held_row{}).origin
                                                : message_address(each->arrival->owner->partition,
                                                                  each->arrival->offset)};
    }
    const std::vector<bool> done = job_->swap_slots(*target_, shelf::rows, slots);
    group swapped;
    for (std::size_t index = 0; index < members.size(); ++index)
      if (done[index])
        swapped.push_back(members[index]);
    return swapped;
  }

  versioned_rows* rows_;
  versioned_job* job_;
  const table* target_;
  epoch now_;
  const claim* last_owner_ = nullptr;
  std::uint64_t last_line_ = 0;
};

} // namespace

bool row_state::is_held() const {
  return slot.record && (slot.version > stored.version ||
                         (slot.version == stored.version && slot.by == stored.by));
}

seq_no row_state::next_version(seq_no floor) const {
  if (stored.version == std::numeric_limits<seq_no>::max())
    throw failure{{.what = "a row has the highest version that there is",
                   .effect = "it cannot be written",
                   .fix = "make its index or table anew, and copy it"}};
  return std::max({stored.version + 1, is_held() ? slot.version : no_version, floor});
}

std::vector<row_state> read_states(versioned_rows& rows, versioned_job& job, const table& target,
                                   std::span<const row_key> keys) {
  // The records first: a row's record is cleared only after the row is written.
  std::vector<shelf_slot> slots = job.read_slots(target, shelf::rows, keys);
  std::vector<stored_row> stored = rows.read(target, keys);
  std::vector<row_state> states;
  states.reserve(keys.size());
  for (std::size_t index = 0; index < keys.size(); ++index)
    states.push_back({std::move(stored[index]), std::move(slots[index])});
  return states;
}

outcomes write_versioned(versioned_rows& rows, versioned_job& job, const table& target,
                         std::span<const change* const> changes, const epoch& now) {
  std::vector<task> tasks;
  tasks.reserve(changes.size());
  for (const change* entry : changes)
    tasks.push_back({&entry->key, entry});
  versioned_write{rows, job, target, now}.run(tasks);

  outcomes results;
  results.reserve(tasks.size());
  for (const task& each : tasks)
    results.push_back(each.result.value());
  return results;
}

std::int64_t release_versioned(versioned_rows& rows, versioned_job& job, const table& target,
                               std::span<const row_key> keys) {
  std::vector<task> tasks;
  tasks.reserve(keys.size());
  for (const row_key& key : keys)
    tasks.push_back({&key});
  versioned_write{rows, job, target, job.read_epoch()}.run(tasks);
  return std::ranges::count(tasks, true, &task::has_cleared_record);
}

} // namespace penstock
