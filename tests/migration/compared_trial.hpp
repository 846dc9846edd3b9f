#pragma once

#include "tests/rig/sourced_trial.hpp"
#include "tests/support/catch.hpp"

#include <memory>

namespace penstock {
class inquiry;
} // namespace penstock

namespace penstock::test {

/// A source and a target to compare. It has no stream until `input` is set.
struct compared_trial : sourced_trial {
  compared_trial(const std::string& source_engine, const std::string& target_engine,
                 const lines& definitions);
  compared_trial(const std::string& engine, const lines& definitions)
      : compared_trial{engine, engine, definitions} {}

  /// Replaces the keys of `[verify]`, other than a short `settle`.
  void tune(const std::string& keys, const std::string& settle = "50ms");
  void on_both(const std::string& sql);
  /// Rows 1 to `count` of a table (id, n), on both sides.
  void fill(const std::string& table, int count);

  /// What `verify` reports, sorted, each as `different {"id":"1"} n`. Checks the exit status.
  [[nodiscard]] lines differences(const std::string& options = "");
  /// The same comparison within this process.
  [[nodiscard]] std::unique_ptr<inquiry> open();
};

/// Runs a script of one statement a line.
void run_script(database& on, const std::string& sql);

} // namespace penstock::test
