#include "core/versioned_writer.hpp"

#include "core/fencing.hpp"
#include "core/versioned_repair.hpp"
#include "core/versioned_write.hpp"

#include <algorithm>
#include <ranges>

namespace penstock {

std::vector<outcomes> versioned_writer::apply(std::span<const batch> batches) {
  std::set<claim_ptr> claims;
  for (const batch& given : batches)
    for (const change& entry : given.changes)
      claims.insert(entry.owner);
  transaction_scope scope{*job_};
  const std::set<claim_ptr> fenced = lock_claims(*job_, claims);
  const epoch now = job_->read_epoch();
  scope.commit();

  std::vector<outcomes> results;
  for (const batch& given : batches) {
    std::vector<const change*> owned;
    for (const change& entry : given.changes)
      if (!fenced.contains(entry.owner))
        owned.push_back(&entry);
    hold_rechecks(*given.destination, owned);
    const outcomes done = write_versioned(*rows_, *job_, *given.destination, owned, now);
    outcomes& result = results.emplace_back(given.changes.size(), outcome::fenced);
    for (std::size_t index = 0; index < owned.size(); ++index)
      result[static_cast<std::size_t>(owned[index] - given.changes.data())] = done[index];
  }
  return results;
}

// Before the change: no recheck is done until the checkpoints have passed that.
void versioned_writer::hold_rechecks(const table& target, std::span<const change* const> changes) {
  std::vector<const change*> doubtful;
  std::vector<row_key> keys;
  for (const change* entry : changes) {
    if (entry->needs_recheck) {
      doubtful.push_back(entry);
      keys.push_back(entry->key);
    }
  }
  if (doubtful.empty())
    return;

  const std::vector<row_state> states = read_states(*rows_, *job_, target, keys);
  std::vector<held_row> records;
  for (std::size_t index = 0; index < keys.size(); ++index) {
    const row_state& state = states[index];
    row last = state.stored.image.value_or(key_image(target, keys[index]));
    if (state.is_held())
      last = state.slot.record.value().wanted.image.over(last);
    if (const row& overtaken = doubtful[index]->overtaken; overtaken.size() > 0)
      last = overtaken.over(last);
    note_doubt(records.emplace_back(held_row{keys[index], {std::move(last)}}), *doubtful[index]);
  }
  request_rechecks(target, std::move(records));
}

void versioned_writer::request_rechecks(const table& target, std::vector<held_row> records) {
  while (!records.empty()) {
    const auto keys = records | std::views::transform(&held_row::key);
    std::vector<shelf_slot> slots =
        job_->read_slots(target, shelf::rechecks, std::vector(keys.begin(), keys.end()));
    for (std::size_t index = 0; index < slots.size(); ++index) {
      held_row renewed = records[index];
      if (const std::optional<held_row>& earlier = slots[index].record) {
        renewed.renewals = earlier->renewals + 1;
        renewed.wanted.image = renewed.wanted.image.over(earlier->wanted.image);
      }
      slots[index].record = std::move(renewed);
    }
    const std::vector<bool> done = job_->swap_slots(target, shelf::rechecks, slots);
    std::vector<held_row> left;
    for (std::size_t index = 0; index < done.size(); ++index)
      if (!done[index])
        left.push_back(std::move(records[index]));
    records = std::move(left);
  }
}

std::int64_t versioned_writer::release(const table& target, std::span<const row_key> keys) {
  return release_versioned(*rows_, *job_, target, keys);
}

repair_result versioned_writer::repair(origin& source, const table& target,
                                       std::span<const doubt> doubts, const repair_care* care) {
  return repair_versioned(*rows_, *job_, source, target, doubts, care);
}

std::optional<rows_by_table> versioned_writer::load(const rows_by_table& rows,
                                                    const load_terms& terms) {
  transaction_scope scope{*job_};
  if (!lock_claims(*job_, terms.claims).empty())
    return std::nullopt;
  const seq_no version = job_->read_epoch().of_copy();
  scope.commit();

  rows_by_table doubtful;
  for (const auto& [target, given] : rows)
    if (origin::rows left = load_table(*target, given, terms, version); !left.empty())
      doubtful[target] = std::move(left);
  // A node that has started meanwhile may have built on a row that this has replaced.
  return lock_claims(*job_, terms.claims).empty() ? std::optional{std::move(doubtful)}
                                                  : std::nullopt;
}

origin::rows versioned_writer::load_table(const table& target, const origin::rows& given,
                                          const load_terms& terms, seq_no version) {
  origin::rows left;
  std::vector<row_key> keys;
  std::ranges::copy(std::views::keys(given), std::back_inserter(keys));
  keys.erase(std::ranges::unique(keys).begin(), keys.end());
  // Not every store can tell a second write of one version from the first.
  const std::vector<stored_row> earlier =
      terms.may_collide ? rows_->read(target, keys) : std::vector<stored_row>(keys.size());

  std::vector<row_write> writes;
  for (std::size_t index = 0; index < keys.size(); ++index) {
    const edit& wanted = given.find(keys[index])->second;
    if (earlier[index].image || wanted.fault || given.count(keys[index]) > 1)
      left.emplace(keys[index], wanted);
    else
      writes.push_back({&keys[index], &wanted.image, version});
  }

  const std::vector<write_answer> answers = rows_->write(target, writes);
  std::vector<const row_key*> sent;
  sent.reserve(writes.size());
  for (const row_write& each : writes)
    sent.push_back(each.key);
  const std::vector<write_answer> published = rows_->publish(target, sent);
  const auto is_done = [](const write_answer& answer) {
    return answer.sort == write_answer::kind::written;
  };
  for (std::size_t index = 0; index < sent.size(); ++index)
    if (!is_done(answers[index]) || (!published.empty() && !is_done(published[index])))
      left.insert(*given.find(*sent[index]));
  return left;
}

} // namespace penstock
