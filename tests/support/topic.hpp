#pragma once

#include "tests/support/surroundings.hpp"

#include <chrono>
#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace penstock::test {

/// A new Kafka topic, deleted at the end of the scope. Whatever the broker refuses is thrown.
class topic {
public:
  enum class ending : std::uint8_t { commit, abort };

  /// `properties` are for the producer, such as `compression.type`; `settings` for the topic.
  topic(std::string brokers, int partitions,
        const std::map<std::string, std::string>& properties = {},
        const std::map<std::string, std::string>& settings = {}, std::string name = unique_name());
  topic(const topic&) = delete;
  topic& operator=(const topic&) = delete;
  ~topic();

  [[nodiscard]] const std::string& name() const { return name_; }

  /// Both only queue the message.
  void send(int partition, std::string_view payload, std::string_view key = {});
  void send_tombstone(int partition);
  /// Returns once the broker has everything that was sent.
  void flush();

  /// The messages take an offset each, and the transaction's marker one more, a moment later.
  void send_transaction(int partition, const std::vector<std::string>& payloads, ending how);
  /// Later messages carry this time, since 1970, and not that of sending.
  void set_time(std::chrono::milliseconds time) { time_ = time; }
  void grow_to(int partitions);
  /// Deletes it, and creates another of the same name.
  void recreate(int partitions);
  /// Does what retention would.
  void expire_before(int partition, std::int64_t offset);
  [[nodiscard]] std::optional<std::int64_t> committed(const std::string& group,
                                                      int partition) const;

private:
  class client;

  void create(int partitions, const std::map<std::string, std::string>& settings);
  void await_leaders(int partitions);
  void remove() const;

  std::chrono::milliseconds time_{};
  std::string brokers_;
  std::string name_;
  std::map<std::string, std::string> properties_;
  std::unique_ptr<client> producer_;
};

} // namespace penstock::test
