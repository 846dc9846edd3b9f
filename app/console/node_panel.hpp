#pragma once

#include "actors/pipeline.hpp"
#include "app/report.hpp"
#include "connectors/valved_source.hpp"

#include <memory>
#include <mutex>

// NOLINTBEGIN(readability-identifier-naming): the library's names.
namespace prometheus {
class Histogram;
class Registry;
} // namespace prometheus
// NOLINTEND(readability-identifier-naming)

namespace penstock {

/// The instruments and controls of the node that this process runs. Threads share it.
class node_panel {
public:
  /// Fits itself into the parts, which must be ready to run.
  explicit node_panel(pipeline_parts& parts);

  void post(const run_status& status);
  /// After the run. Whoever still has the panel then keeps the node neither in its group nor in its
  /// folder.
  void retire();

  [[nodiscard]] valved_source& intake() { return *intake_; }

  /// Empty if it has its share of the stream, and its targets take writes.
  [[nodiscard]] std::string why_unready() const;

  /// Its counts, credit and valve, and how busy each target's lanes are.
  [[nodiscard]] json read();

  /// Those that it gathers itself, such as the batches' latency.
  [[nodiscard]] const prometheus::Registry& registry() const { return *registry_; }

private:
  struct target_meter {
    std::string name;
    std::size_t lanes = 1;
    prometheus::Histogram* latency = nullptr;
    double earlier_seconds = 0;
    double busy = 0;
  };

  void measure_lanes();

  std::shared_ptr<valved_source> intake_;
  std::shared_ptr<node_state> state_;
  std::shared_ptr<prometheus::Registry> registry_;
  std::int64_t budget_bytes_;

  mutable std::mutex mutex_;
  run_status status_;
  std::vector<target_meter> meters_;
  std::chrono::steady_clock::time_point measured_at_ = std::chrono::steady_clock::now();
};

} // namespace penstock
