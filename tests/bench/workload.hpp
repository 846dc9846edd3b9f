#pragma once

#include "tests/bench/debezium_messages.hpp"
#include "tests/rig/trial.hpp"
#include "tests/support/topic.hpp"

#include <chrono>
#include <memory>

namespace penstock::test {

/// A million, unless PENSTOCK_EVENTS asks for a quick look.
[[nodiscard]] std::int32_t usual_events();

/// A scenario's history in a topic, and tables to apply it to.
class workload {
public:
  /// The producer gathers each partition's messages for `linger`.
  explicit workload(scenario given,
                    std::chrono::milliseconds linger = std::chrono::milliseconds{5});

  void publish(const keyed_message& message);

  /// Tables with the first rows, on the scenario's server, and a job that has not read the topic
  /// yet.
  [[nodiscard]] std::unique_ptr<trial> new_trial() const;
  /// Rows that are missing, spare or different.
  [[nodiscard]] std::int64_t count_wrong_rows(trial& job) const;
  /// Whether each partition's last change is there.
  [[nodiscard]] bool has_markers(database& target) const;
  [[nodiscard]] double events() const { return static_cast<double>(history.steps.size()); }

  scenario terms;
  script history{terms};
  std::string brokers = server("kafka").value();
  topic stream;
};

} // namespace penstock::test
