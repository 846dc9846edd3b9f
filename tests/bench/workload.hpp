#pragma once

#include "tests/bench/script.hpp"
#include "tests/rig/trial.hpp"
#include "tests/support/topic.hpp"

#include <memory>

namespace penstock::test {

/// A million, unless PENSTOCK_EVENTS asks for a quick look.
[[nodiscard]] std::int32_t usual_events();

/// A scenario's history in a topic, and tables to apply it to.
class workload {
public:
  explicit workload(const scenario& given);

  /// Tables with the first rows, on the MySQL server, and a job that has not read the topic yet.
  [[nodiscard]] std::unique_ptr<trial> new_trial() const;
  /// Rows that are missing, spare or different.
  [[nodiscard]] std::int64_t count_wrong_rows(trial& job) const;
  /// Whether each partition's last change is there.
  [[nodiscard]] bool has_markers(database& target) const;
  [[nodiscard]] double events() const { return static_cast<double>(history.steps.size()); }

  scenario terms;
  script history{terms};
  std::string brokers = server("kafka").value();
  topic stream{brokers, terms.partitions, {{"compression.type", "lz4"}}};
};

} // namespace penstock::test
