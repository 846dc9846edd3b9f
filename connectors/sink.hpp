#pragma once

#include "connectors/target.hpp"
#include "core/change.hpp"
#include "core/fencing.hpp"
#include "core/node_report.hpp"
#include "core/recheck.hpp"

#include <functional>
#include <memory>
#include <span>
#include <vector>

namespace penstock {

/// What a running job asks of its destination. It belongs to one thread, and calls may block until
/// their timeout. Any call may throw `outage` or `failure`, and may then be repeated.
class sink {
public:
  virtual ~sink() = default;

  /// Requires one change for each row.
  [[nodiscard]] virtual std::vector<outcomes> apply(std::span<const batch> batches) = 0;
  [[nodiscard]] virtual retry_report retry(const retry_scope& scope) = 0;
  /// As `take_claims` and `save_progress`.
  [[nodiscard]] virtual std::vector<claimed_progress> claim(std::span<const claim_ptr> claims) = 0;
  [[nodiscard]] virtual save_report save(std::span<const claimed_progress> progress) = 0;
  virtual void announce(const node_report& report) = 0;
  virtual void keep_alive() = 0;
  /// Throws `failure` if the tables are no longer defined as the catalog has them, or if the job
  /// has been given rules that do more than the catalog's.
  virtual void check_tables() = 0;
};

using origin_opener = std::function<std::unique_ptr<origin>()>;

/// Writes by the protocol in `core/`. Requires the target prepared.
/// `open_origin` is called for each retry that has repairs.
[[nodiscard]] std::unique_ptr<sink> make_writing_sink(std::unique_ptr<target> destination,
                                                      const catalog& tables,
                                                      origin_opener open_origin = {});

/// Writes nothing, and resumes from `stored`. It calls a change held only if a value cannot fit.
[[nodiscard]] std::unique_ptr<sink> make_dry_sink(checkpoint_map stored);

} // namespace penstock
