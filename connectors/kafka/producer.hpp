#pragma once

#include <map>
#include <memory>
#include <span>
#include <string>
#include <vector>

namespace penstock {

struct outgoing_message {
  std::string key;
  std::string payload;
};

/// Appends to one topic. Messages that have one key go to one partition, in order.
class producer {
public:
  /// `options` has `brokers`, `topic`, and any of librdkafka's properties. Throws `failure`.
  producer(std::map<std::string, std::string> options, std::string location);
  ~producer();

  /// Waits until every replica in sync has them. Returns, for each, whether it was too large.
  /// Throws `outage` if any other was not taken.
  [[nodiscard]] std::vector<bool> send(std::span<const outgoing_message> messages);

private:
  struct state;
  std::unique_ptr<state> state_;
};

} // namespace penstock
