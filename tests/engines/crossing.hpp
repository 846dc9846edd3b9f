#pragma once

#include "tests/engines/debezium.hpp"
#include "tests/rig/trial.hpp"

namespace penstock::test {

/// Unlike `empty()`, a comparison with it shows what there was.
inline const lines nothing;

/// Runs a file of this folder, whose statements each end a line with a semicolon.
void load(database& into, const std::string& file);
/// Those of a table that can be written, but for `id`, each in the engine's quotes.
[[nodiscard]] lines columns_of(database& in, const std::string& table);

/// A job from a database that is given to a new, empty one. It has no stream at first.
class crossing : public trial {
public:
  /// `rule` is the rest of its only rule.
  crossing(database& source, const std::string& engine, std::string rule = "");

  /// Requires that exit status.
  ending expect(int status, const std::string& name, const std::string& options = "");
  /// Makes the tables, and requires that `schema diff` agrees. Returns the warnings.
  std::string create();
  /// Starts a run on that stream, and copies.
  void follow(const debezium& feed);
  /// Waits until the run has applied all that the source has done so far.
  void catch_up();
  /// Of the run.
  [[nodiscard]] std::string log() const { return node_->log(); }

  /// Those that `verify` finds, sorted, each as `kinds 3 different price` or `names a missing`.
  [[nodiscard]] lines differences();
  /// Sorted, each as `kinds 3: the value of price ...`.
  [[nodiscard]] lines held();

private:
  database* source_;
  const debezium* feed_ = nullptr;
  std::unique_ptr<process> node_;
};

} // namespace penstock::test
