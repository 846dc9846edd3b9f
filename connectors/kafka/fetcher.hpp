#pragma once

#include "connectors/kafka/client.hpp"
#include "connectors/kafka/cursor.hpp"
#include "connectors/kafka/queue_gauge.hpp"

#include <chrono>
#include <map>
#include <optional>
#include <vector>

namespace penstock::kafka {

/// Reads partitions from explicit offsets, outside any group, through one bounded queue. Not
/// calling `take` is all the backpressure it needs: librdkafka 2.0's pause can skip or rewind.
///
/// A full queue has two ill effects, and restarting the partitions cures both. librdkafka looks at
/// it again only a second later. And it then begins with the same partitions every time, so that
/// the others starve; those that have had their turn therefore rest until all have had one.
class fetcher {
public:
  explicit fetcher(client& reader);
  fetcher(const fetcher&) = delete;
  fetcher& operator=(const fetcher&) = delete;
  ~fetcher() { clear(); }

  /// As `cursor` takes them.
  void read(const reading& wanted, bool may_be_compacted);
  void stop_reading(const claim_ptr& owner);
  void clear();
  /// Call it many times a second, so that it can tell when the process was frozen.
  /// Returns whether it has dropped what was fetched, to see first that the topics are the same.
  bool stay_alert();
  [[nodiscard]] bool is_idle() const { return feeds_.empty(); }

  /// Waits only if there is nothing yet, and may come back early with nothing.
  [[nodiscard]] std::vector<parcel> take(std::chrono::milliseconds patience);

private:
  struct feed {
    cursor progress;
    rd_kafka_topic_t* topic = nullptr;
    std::int32_t number = 0;
    bool fetching = false;
    bool had_turn = false;
    std::optional<std::chrono::steady_clock::time_point> short_since;
  };

  [[nodiscard]] message_ptr pop(std::chrono::milliseconds patience);
  [[nodiscard]] feed* feed_of(const rd_kafka_message_t& message);
  void accept(const rd_kafka_message_t& message, feed& into);
  void accept_error(const rd_kafka_message_t& error, feed& into);
  [[nodiscard]] std::vector<parcel> collect();

  bool doubt(bool after_break);
  void notice_empty_queue();
  [[nodiscard]] bool is_any_starved() const;
  void rest_those_served();
  void begin_turns();
  /// Drops the queue, and fetches again for the feeds that were fetching.
  void refetch();
  void start(feed& idle);
  static void stop(feed& busy);

  client* reader_;
  queue_ptr queue_;
  std::map<std::pair<const rd_kafka_topic_t*, std::int32_t>, feed> feeds_;
  queue_gauge gauge_;
  std::chrono::steady_clock::time_point awake_at_ = std::chrono::steady_clock::now();
  std::chrono::steady_clock::time_point taken_at_ = std::chrono::steady_clock::now();
  /// Set while feeds rest. A starved partition may have no leader, so they do not wait for ever.
  std::optional<std::chrono::steady_clock::time_point> rest_until_;
};

} // namespace penstock::kafka
