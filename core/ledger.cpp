#include "core/ledger.hpp"

#include <algorithm>
#include <ranges>
#include <utility>

namespace penstock {

void ledger::assign(const std::vector<partition_id>& partitions) {
  partitions_.clear();
  for (const partition_id& partition : partitions)
    partitions_.try_emplace(partition);
}

void ledger::draft_claims(const std::function<std::int64_t()>& new_token) {
  for (auto& [partition, books] : partitions_)
    if (!books.owner)
      books.owner = std::make_shared<const claim>(claim{partition, new_token()});
}

std::vector<claim_ptr> ledger::drafts(target_id on) const {
  std::vector<claim_ptr> all;
  for (const auto& [partition, books] : partitions_)
    if (books.owner && !books.windows.contains(on))
      all.push_back(books.owner);
  return all;
}

std::optional<ledger::starts> ledger::begin(target_id on, const claimed_progress& start) {
  account* books = find(start.owner);
  if (books == nullptr)
    return std::nullopt;
  books->windows[on] = start.reached
                           ? offset_window{start.reached->resume_at, start.reached->passage}
                           : offset_window{};
  if (books->windows.size() < targets_)
    return std::nullopt;
  books->first_gate =
      std::ranges::min(std::views::values(books->windows), {}, &offset_window::floor).passage();
  starts all;
  for (const auto& [target, window] : books->windows)
    all.push_back(window.resume_at());
  return all;
}

bool ledger::stands(const claim_ptr& owner) const {
  const auto found = partitions_.find(owner->partition);
  return found != partitions_.end() && found->second.owner == owner;
}

bool ledger::end_claim(const claim_ptr& owner) {
  account* books = find(owner);
  if (books != nullptr)
    *books = account();
  return books != nullptr;
}

std::vector<claim_ptr> ledger::end_all_claims() {
  std::vector<claim_ptr> ended;
  for (auto& [partition, books] : partitions_)
    if (claim_ptr owner = std::exchange(books, account()).owner)
      ended.push_back(std::move(owner));
  return ended;
}

bool ledger::admit(parcel& arrival) {
  account* books = find(arrival.owner);
  if (books == nullptr || books->stopped)
    return false;
  arrival.id = ++last_parcel_;
  arrival.first_gate = books->first_gate;
  for (auto& [target, window] : books->windows) {
    arrival.floors.push_back(window.floor());
    window.open(arrival.id, arrival.next);
  }
  books->at_end = arrival.at_end;
  in_flight_bytes_ += arrival.cost_bytes();
  return true;
}

bool ledger::record(const manifest& summary) {
  in_flight_bytes_ += summary.added_bytes;
  counts_ += summary.counts;
  account* books = find(summary.owner);
  if (books == nullptr)
    return false;
  if (summary.halted)
    books->stopped = summary.halted->problem;
  for (auto& [target, window] : books->windows) {
    if (summary.halted)
      window.cut(summary.parcel, summary.halted->at);
    window.count(summary.parcel, summary.changes.at(target), summary.passage);
  }
  return summary.halted.has_value();
}

void ledger::record(const receipt& paid) {
  in_flight_bytes_ -= paid.freed_bytes;
  counts_ += paid.counts;
  for (const auto& [parcel, changes] : paid.settled)
    if (account* books = find(parcel.owner))
      books->windows.at(paid.target).settle(parcel.id, changes);
}

std::vector<claimed_progress> ledger::progress(target_id on) const {
  std::vector<claimed_progress> all;
  for (const auto& [partition, books] : partitions_) {
    if (!books.windows.contains(on))
      continue;
    const offset_window& window = books.windows.at(on);
    const bool has_stopped = books.stopped && window.empty();
    claimed_progress& entry = all.emplace_back(claimed_progress{.owner = books.owner});
    if (window.resume_at() || has_stopped)
      entry.reached = {.resume_at = window.resume_at().value_or(position{}),
                       .stopped = has_stopped ? books.stopped->what : "",
                       .passage = window.passage()};
  }
  return all;
}

bool ledger::has_passed_marker(target_id on, std::span<const claimed_progress> earlier) const {
  return std::ranges::any_of(earlier, [&](const claimed_progress& entry) {
    const auto found = partitions_.find(entry.owner->partition);
    return entry.reached && found != partitions_.end() && found->second.windows.contains(on) &&
           found->second.windows.at(on).passage().epoch() > entry.reached->passage.epoch();
  });
}

bool ledger::awaits(target_id on) const {
  return std::ranges::any_of(std::views::values(partitions_), [&](const account& books) {
    return books.windows.contains(on) && !books.windows.at(on).empty();
  });
}

std::vector<partition_id> ledger::partitions() const {
  const auto all = std::views::keys(partitions_);
  return {all.begin(), all.end()};
}

std::vector<diagnostic> ledger::halts() const {
  std::vector<diagnostic> all;
  for (const auto& [partition, books] : partitions_)
    if (books.stopped)
      all.push_back(*books.stopped);
  return all;
}

bool ledger::reached(const extent_map& ends, const checkpoint_map& stored) const {
  return std::ranges::all_of(ends, [&](const auto& entry) {
    const auto& [partition, offsets] = entry;
    if (const auto own = partitions_.find(partition); own != partitions_.end()) {
      const account& books = own->second;
      return (books.at_end || books.stopped) && books.is_settled();
    }
    const auto other = stored.find(partition);
    if (other == stored.end())
      return offsets.first == offsets.end;
    return other->second.resume_at.offset >= offsets.end || !other->second.stopped.empty();
  });
}

bool ledger::account::is_settled() const {
  return std::ranges::all_of(std::views::values(windows), &offset_window::empty);
}

ledger::account* ledger::find(const claim_ptr& owner) {
  const auto found = partitions_.find(owner->partition);
  return found != partitions_.end() && found->second.owner == owner ? &found->second : nullptr;
}

} // namespace penstock
