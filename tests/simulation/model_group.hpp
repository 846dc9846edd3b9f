#pragma once

#include "core/reading.hpp"
#include "tests/simulation/model_topic.hpp"

namespace penstock::simulation {

/// A consumer group with eager rebalances. A member that is expelled hears of it only later.
class model_group {
public:
  model_group(scheduler& clock, std::size_t partitions) : clock_{&clock}, partitions_{partitions} {}

  /// Joins, or stays in. Returns the generation, or nothing while a rebalance waits for members.
  [[nodiscard]] std::optional<int> heartbeat(int member);
  [[nodiscard]] bool has(int member) const { return members_.contains(member); }
  void rejoin(int member);
  void leave(int member);
  void rebalance();
  /// Members hear of them at the next rebalance.
  void set_partitions(std::size_t count) { partitions_ = count; }
  [[nodiscard]] std::vector<partition_id> share_of(int member) const;

private:
  struct membership {
    time_point heard_at;
    bool has_rejoined = false;
  };

  scheduler* clock_;
  std::size_t partitions_;
  std::map<int, membership> members_;
  int generation_ = 0;
  bool is_rebalancing_ = false;
};

/// What a node's `source` does, for that group and a `model_topic`.
class model_consumer {
public:
  model_consumer(scheduler& clock, model_group& group, const model_topic& topic, int member)
      : clock_{&clock}, group_{&group}, topic_{&topic}, member_{member} {}

  [[nodiscard]] arrivals poll(bool has_credit);
  void read(const std::vector<reading>& readings);
  void stop_reading(const claim_ptr& owner);
  void hand_back() {
    recalled_until_ = recalled_until_ ? std::optional{clock_->now()} : std::nullopt;
  }

private:
  [[nodiscard]] std::optional<arrivals> follow_group();

  scheduler* clock_;
  model_group* group_;
  const model_topic* topic_;
  int member_;
  std::optional<int> generation_;
  std::optional<time_point> recalled_until_;
  time_point heartbeat_due_;
  std::vector<partition_id> share_;
  std::map<partition_id, reading> readings_;
};

} // namespace penstock::simulation
