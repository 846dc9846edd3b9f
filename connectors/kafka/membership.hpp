#pragma once

#include "connectors/kafka/client.hpp"
#include "core/partition.hpp"

#include <chrono>
#include <optional>
#include <vector>

namespace penstock::kafka {

/// A place in the consumer group. Its client fetches nothing, so it can be polled whatever the
/// backlog, and a rebalance never waits behind messages.
class membership {
public:
  membership(const stream_config& stream, const std::string& group,
             std::shared_ptr<client_log> log);

  membership(const membership&) = delete;
  membership& operator=(const membership&) = delete;
  ~membership() { hand_back(); }

  enum class news : std::uint8_t {
    none,
    recalled, ///< The group waits a moment for `hand_back`.
    replaced  ///< The share is another. It is empty for the length of a rebalance.
  };

  [[nodiscard]] news poll(std::chrono::milliseconds patience);
  /// Does nothing unless the share is recalled.
  void hand_back();
  [[nodiscard]] bool is_recalled() const { return recalled_until_.has_value(); }
  /// Empty until it has joined.
  [[nodiscard]] const std::string& name() const { return name_; }
  /// Sorted.
  [[nodiscard]] const std::vector<partition_id>& share() const { return share_; }
  [[nodiscard]] bool has(const partition_id& partition) const;

  /// Leaves out partitions that are another node's by now.
  void commit(const checkpoint_map& reached);

private:
  [[nodiscard]] news rebalance(rd_kafka_event_t* event);
  void report(rd_kafka_event_t* error) const;

  std::string location_;
  std::string group_;
  client member_;
  queue_ptr events_;
  std::vector<partition_id> share_;
  std::string name_;
  std::optional<std::chrono::steady_clock::time_point> recalled_until_;
  bool has_handed_back_ = false;
};

} // namespace penstock::kafka
