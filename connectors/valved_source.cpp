#include "connectors/valved_source.hpp"

#include <algorithm>
#include <utility>

namespace penstock {
namespace {

/// Leaves the rest, with whatever ends it.
parcel take_first(parcel& whole, std::size_t count) {
  const auto rest = whole.messages.begin() + static_cast<std::ptrdiff_t>(count);
  parcel first{
      .owner = whole.owner,
      .messages = {std::make_move_iterator(whole.messages.begin()), std::make_move_iterator(rest)},
      .next = rest->at};
  whole.messages.erase(whole.messages.begin(), rest);
  return first;
}

} // namespace

void valved_source::set_valve(intake_valve::setting wanted) {
  const std::scoped_lock guard{mutex_};
  valve_.set(wanted);
}

intake_valve::setting valved_source::valve() const {
  const std::scoped_lock guard{mutex_};
  return valve_.now();
}

std::string valved_source::trouble() const {
  const std::scoped_lock guard{mutex_};
  return trouble_;
}

void valved_source::join() {
  waiting_.clear();
  inner_->join();
}

void valved_source::read(std::vector<reading> readings) {
  for (const reading& each : readings)
    std::erase_if(waiting_,
                  [&](const parcel& old) { return old.owner->partition == each.owner->partition; });
  inner_->read(std::move(readings));
}

void valved_source::stop_reading(const claim_ptr& owner) {
  std::erase_if(waiting_, [&](const parcel& old) { return old.owner == owner; });
  inner_->stop_reading(owner);
}

arrivals valved_source::poll(bool has_credit, std::chrono::milliseconds patience) {
  arrivals news = inner_->poll(has_credit && waiting_.empty() && !valve().is_paused, patience);
  std::ranges::move(std::exchange(news.parcels, {}), std::back_inserter(waiting_));

  const std::scoped_lock guard{mutex_};
  trouble_ = news.trouble;
  if (has_credit)
    news.parcels = release();
  if (news.assignment || news.recalled) // No checkpoint is past them, so they are read again.
    waiting_.clear();
  return news;
}

std::vector<parcel> valved_source::release() {
  std::vector<parcel> released;
  for (; !waiting_.empty(); waiting_.pop_front()) {
    parcel& next = waiting_.front();
    const std::size_t count = valve_.admit(next.messages.size(), std::chrono::steady_clock::now());
    if (count < next.messages.size()) {
      if (count > 0)
        released.push_back(take_first(next, count));
      break;
    }
    released.push_back(std::move(next));
  }
  return released;
}

} // namespace penstock
