#pragma once

#include "core/recheck.hpp"
#include "tests/simulation/scheduler.hpp"

#include <utility>

namespace penstock::simulation {

/// A source's row, as it is at this moment.
using row_finder = std::function<std::optional<row>(const row_key&)>;

/// Reads a source that goes on changing before the read, and before its answer arrives.
class live_origin final : public origin {
public:
  /// Its first answer is late by `stall`.
  live_origin(scheduler& clock, worker& thread, row_finder find, milliseconds stall = {})
      : clock_{&clock}, thread_{&thread}, find_{std::move(find)}, stall_{stall} {}

  rows read(const table&, std::span<const row_key> keys) override {
    thread_->pause(clock_->delay());
    rows found;
    for (const row_key& key : keys)
      if (auto image = find_(key))
        found.emplace(key, edit{.image = std::move(*image), .writes = true, .complete = true});
    thread_->pause(clock_->delay() + std::exchange(stall_, {}));
    return found;
  }

  [[nodiscard]] bool deletes(const table&) const override { return true; }

private:
  scheduler* clock_;
  worker* thread_;
  row_finder find_;
  milliseconds stall_;
};

} // namespace penstock::simulation
