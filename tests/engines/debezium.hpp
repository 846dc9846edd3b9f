#pragma once

#include "tests/rig/database.hpp"
#include "tests/support/topic.hpp"

struct rd_kafka_s;

namespace penstock::test {

/// Whether this machine has MySQL and PostgreSQL. If not, the test is named as skipped.
[[nodiscard]] bool has_engines();
/// The same, and Kafka and Connect.
[[nodiscard]] bool has_debezium();

struct debezium_terms {
  bool schemas = true;
  /// For a side of a pair: it publishes `_penstock.markers` too, to a topic of several partitions.
  bool markers = false;
};

/// A real connector, for MySQL or PostgreSQL, which publishes a database's changes to a topic from
/// the end of its construction. It adds the table `fence`, whose one row it counts down from 0
/// until then. The connector, its slot and its publication are removed at the end of the scope.
class debezium {
public:
  explicit debezium(database& source, debezium_terms terms = {});
  debezium(const debezium&) = delete;
  debezium& operator=(const debezium&) = delete;
  ~debezium();

  /// The keys under `[stream]`, but for `format`.
  [[nodiscard]] std::string input() const;
  [[nodiscard]] std::string status() const;
  /// The number of messages so far. Nothing if the broker does not answer.
  [[nodiscard]] std::optional<std::int64_t> published() const;

private:
  [[nodiscard]] std::string settings() const;
  void start();
  void remove() noexcept;

  database* source_;
  debezium_terms terms_;
  std::string brokers_;
  topic stream_;
  std::shared_ptr<rd_kafka_s> client_;
  /// Of the connector, its slot and its publication.
  std::string name_ = "d" + unique_name();
};

} // namespace penstock::test
