#pragma once

#include "connectors/kafka/kafka_source.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/surroundings.hpp"

#include <map>
#include <string>
#include <vector>

namespace penstock::test {

using texts = std::vector<std::string>;

/// A Kafka source on one topic, and all that it has delivered.
struct reader {
  struct delivered {
    texts payloads;
    parcel last;
  };

  explicit reader(const stream_config& stream, const std::string& group = unique_name())
      : topic{stream.topics.front()}, kafka{open_kafka_source(stream, group)} {}

  claim_ptr read(int partition, std::optional<std::int64_t> from = {},
                 std::optional<std::int64_t> end = {}) {
    reading wanted{.owner = std::make_shared<const claim>(claim{.partition = {topic, partition}}),
                   .end = end};
    if (from)
      wanted.from = {.offset = *from};
    got.erase(partition);
    kafka->read({wanted});
    return wanted.owner;
  }

  void poll(bool has_credit = true) {
    arrivals found = kafka->poll(has_credit, std::chrono::milliseconds{20});
    for (parcel& arrival : found.parcels) {
      delivered& into = got[arrival.owner->partition.number];
      for (const parcel::message& entry : arrival.messages)
        into.payloads.emplace_back(entry.payload);
      into.last = std::move(arrival);
    }
    if (found.assignment) {
      share = std::move(*found.assignment);
      ++assignments;
    }
  }

  void poll_until(const std::function<bool()>& condition) {
    REQUIRE(eventually([&] {
      poll();
      return condition();
    }));
  }

  /// For showing that nothing happens.
  void poll_for(std::chrono::milliseconds span, bool has_credit = true) {
    const auto deadline = std::chrono::steady_clock::now() + span;
    while (std::chrono::steady_clock::now() < deadline)
      poll(has_credit);
  }

  const delivered& finish(int partition) {
    poll_until([&] { return got[partition].last.at_end || got[partition].last.problem; });
    return got[partition];
  }

  std::string topic;
  std::unique_ptr<source> kafka;
  std::map<int, delivered> got;
  std::vector<partition_id> share;
  int assignments = 0;
};

} // namespace penstock::test
