#include "connectors/stream_set.hpp"

#include "core/assert.hpp"

#include <algorithm>
#include <iterator>
#include <ranges>
#include <thread>
#include <utility>

namespace penstock {
namespace {

using std::chrono::milliseconds;
using std::chrono::steady_clock;

/// No call waits for several streams at once.
constexpr milliseconds rest_between_rounds{10};

struct member {
  named_stream stream;
  std::vector<partition_id> share;
  std::string trouble;

  [[nodiscard]] bool has(const partition_id& outer) const {
    return outer.topic.starts_with(stream.prefix);
  }
  [[nodiscard]] partition_id inward(const partition_id& outer) const {
    return {outer.topic.substr(stream.prefix.size()), outer.number};
  }
  [[nodiscard]] partition_id outward(const partition_id& inner) const {
    return {stream.prefix + inner.topic, inner.number};
  }
  [[nodiscard]] checkpoint_map own(const checkpoint_map& all) const {
    checkpoint_map found;
    for (const auto& [partition, point] : all)
      if (has(partition))
        found[inward(partition)] = point;
    return found;
  }
};

class stream_set final : public source {
public:
  explicit stream_set(std::vector<named_stream> streams) {
    for (named_stream& each : streams)
      members_.push_back({std::move(each)});
  }

  std::vector<diagnostic> check() override {
    return gather([](member& each) { return each.stream.input->check(); });
  }

  extent_map extents() override {
    return unite([](source& input) { return input.extents(); });
  }

  extent_map extents_since(milliseconds time) override {
    return unite([&](source& input) { return input.extents_since(time); });
  }

  std::vector<diagnostic> check_retention(const checkpoint_map& stored) override {
    return gather(
        [&](member& each) { return each.stream.input->check_retention(each.own(stored)); });
  }

  std::optional<roster> find_roster() override {
    return members_.front().stream.input->find_roster();
  }

  void join() override {
    for (member& each : members_)
      each.stream.input->join();
  }

  void hand_back() override {
    for (member& each : members_)
      each.stream.input->hand_back();
  }

  [[nodiscard]] bool is_shared() const override {
    return members_.front().stream.input->is_shared();
  }

  void read(std::vector<reading> readings) override {
    std::map<source*, std::vector<reading>> by_input;
    for (reading& wanted : readings) {
      const partition_id& partition = wanted.owner->partition;
      const auto home =
          std::ranges::find_if(members_, [&](const member& each) { return each.has(partition); });
      PENSTOCK_ASSERT(home != members_.end());
      const open_reading& added = readings_[partition] = {
          home->stream.input.get(), wanted.owner,
          std::make_shared<const claim>(claim{home->inward(partition), wanted.owner->token})};
      wanted.owner = added.inner;
      by_input[added.input].push_back(std::move(wanted));
    }
    for (auto& [input, own] : by_input)
      input->read(std::move(own));
  }

  void stop_reading(const claim_ptr& owner) override {
    const auto found = readings_.find(owner->partition);
    if (found == readings_.end() || found->second.outer != owner)
      return;
    found->second.input->stop_reading(found->second.inner);
    readings_.erase(found);
  }

  arrivals poll(bool has_credit, milliseconds patience) override {
    const auto deadline = steady_clock::now() + patience;
    for (;; std::this_thread::sleep_for(rest_between_rounds)) {
      arrivals found = take_turns(has_credit);
      if (!found.parcels.empty() || found.assignment || found.recalled ||
          steady_clock::now() >= deadline)
        return found;
    }
  }

  void mirror(const checkpoint_map& reached) override {
    for (member& each : members_)
      each.stream.input->mirror(each.own(reached));
  }

private:
  struct open_reading {
    source* input = nullptr;
    claim_ptr outer;
    claim_ptr inner;
  };

  template <class Ask>
  std::vector<diagnostic> gather(Ask ask) {
    std::vector<diagnostic> all;
    for (member& each : members_)
      std::ranges::move(ask(each), std::back_inserter(all));
    return all;
  }

  template <class Ask>
  extent_map unite(Ask ask) {
    extent_map all;
    for (member& each : members_)
      for (const auto& [partition, offsets] : ask(*each.stream.input))
        all[each.outward(partition)] = offsets;
    return all;
  }

  /// Up to the first that has parcels.
  arrivals take_turns(bool has_credit) {
    arrivals found;
    bool has_changed = false;
    for (std::size_t turns = 0; turns < members_.size() && found.parcels.empty() && !found.recalled;
         ++turns) {
      member& each = members_[next_turn_++ % members_.size()];
      arrivals news = each.stream.input->poll(has_credit, {});
      each.trouble = std::move(news.trouble);
      for (parcel& arrival : news.parcels)
        pass_on(each, std::move(arrival), found);
      found.recalled = news.recalled;
      if (news.assignment) {
        has_changed = true;
        each.share = std::move(*news.assignment);
        name_ = &each == &members_.front() ? news.member : name_;
      }
    }

    for (const member& each : members_)
      found.trouble = each.trouble.empty() ? found.trouble : each.trouble;
    if (has_changed || found.recalled)
      for (const auto& [partition, open] : std::exchange(readings_, {}))
        open.input->stop_reading(open.inner);
    if (has_changed)
      assign(found);
    return found;
  }

  void pass_on(const member& from, parcel arrival, arrivals& found) {
    const auto open = readings_.find(from.outward(arrival.owner->partition));
    if (open == readings_.end() || open->second.inner != arrival.owner)
      return;
    arrival.owner = open->second.outer;
    found.parcels.push_back(std::move(arrival));
  }

  void assign(arrivals& found) const {
    found.member = name_;
    std::vector<partition_id>& all = found.assignment.emplace();
    for (const member& each : members_)
      for (const partition_id& partition : each.share)
        all.push_back(each.outward(partition));
  }

  std::vector<member> members_;
  std::map<partition_id, open_reading> readings_;
  std::size_t next_turn_ = 0;
  std::string name_;
};

} // namespace

std::unique_ptr<source> join_streams(std::vector<named_stream> streams) {
  if (streams.size() == 1 && streams.front().prefix.empty())
    return std::move(streams.front().input);
  return std::make_unique<stream_set>(std::move(streams));
}

} // namespace penstock
