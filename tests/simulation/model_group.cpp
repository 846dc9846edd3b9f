#include "tests/simulation/model_group.hpp"

#include <algorithm>
#include <ranges>
#include <utility>

namespace penstock::simulation {
namespace {

constexpr milliseconds session_timeout{1500};
constexpr milliseconds heartbeat_interval{300};
constexpr milliseconds handover_patience{400};

} // namespace

std::optional<int> model_group::heartbeat(int member) {
  const bool is_new = !has(member);
  members_[member].heard_at = clock_->now();
  const auto is_dead = [&](const auto& entry) {
    return clock_->now() > entry.second.heard_at + session_timeout;
  };
  if (std::erase_if(members_, is_dead) > 0 || is_new)
    rebalance();
  if (is_rebalancing_ &&
      std::ranges::all_of(std::views::values(members_), &membership::has_rejoined)) {
    is_rebalancing_ = false;
    ++generation_;
  }
  return is_rebalancing_ ? std::nullopt : std::optional{generation_};
}

void model_group::rejoin(int member) {
  members_.at(member).has_rejoined = true;
}

void model_group::leave(int member) {
  members_.erase(member);
  rebalance();
}

void model_group::rebalance() {
  if (std::exchange(is_rebalancing_, true))
    return;
  for (membership& each : std::views::values(members_))
    each.has_rejoined = false;
}

std::vector<partition_id> model_group::share_of(int member) const {
  const auto place = std::distance(members_.begin(), members_.find(member)) + generation_;
  std::vector<partition_id> share;
  for (std::size_t number = 0; number < partitions_; ++number)
    if (number % members_.size() == static_cast<std::size_t>(place) % members_.size())
      share.push_back(partition_at(number));
  return share;
}

std::optional<arrivals> model_consumer::follow_group() {
  if (recalled_until_ && clock_->now() >= *recalled_until_) {
    recalled_until_.reset();
    generation_.reset();
    share_.clear();
    return arrivals{.assignment = share_};
  }
  if (clock_->now() < heartbeat_due_ || clock_->one_in(3))
    return std::nullopt;
  heartbeat_due_ = clock_->now() + clock_->up_to(heartbeat_interval);
  const bool is_expelled = !group_->has(member_);
  const std::optional<int> current = group_->heartbeat(member_);
  if (generation_ && current != generation_ && !recalled_until_) {
    readings_.clear();
    recalled_until_ = clock_->now() + (is_expelled ? milliseconds{} : handover_patience);
    return arrivals{.recalled = true};
  }
  if (generation_)
    return std::nullopt;
  if (!current) {
    group_->rejoin(member_);
    return std::nullopt;
  }
  generation_ = current;
  share_ = group_->share_of(member_);
  return arrivals{.assignment = share_};
}

arrivals model_consumer::poll(bool has_credit) {
  if (auto change = follow_group())
    return std::move(*change);
  arrivals found;
  for (auto& [partition, wanted] : readings_) {
    const test::texts& messages = topic_->messages(static_cast<std::size_t>(partition.number));
    std::int64_t& next = wanted.from->offset;
    const std::int64_t end = wanted.end.value_or(std::ssize(messages));
    if (!has_credit || (next >= end && !wanted.end) || clock_->one_in(2))
      continue;
    parcel& filled = found.parcels.emplace_back(parcel{.owner = wanted.owner});
    for (; next < end && (filled.messages.empty() || !clock_->one_in(4)); ++next)
      filled.add({next}, messages[static_cast<std::size_t>(next)]);
    filled.next = {next};
    filled.at_end = wanted.end && next >= end;
  }
  for (const parcel& filled : found.parcels)
    if (filled.at_end)
      stop_reading(filled.owner);
  return found;
}

void model_consumer::read(const std::vector<reading>& readings) {
  for (const reading& wanted : readings)
    if (!recalled_until_ && std::ranges::count(share_, wanted.owner->partition) > 0)
      readings_.insert_or_assign(wanted.owner->partition, wanted);
}

void model_consumer::stop_reading(const claim_ptr& owner) {
  std::erase_if(readings_, [&](const auto& entry) { return entry.second.owner == owner; });
}

} // namespace penstock::simulation
