#pragma once

#include "tests/rig/process.hpp"
#include "tests/stores/sinks.hpp"

namespace penstock::test {

/// A table of database `shop`, as Canal describes it.
struct source_table {
  std::string name;
  std::string key;
  json types;

  /// Each takes typed values, and sends them as text.
  [[nodiscard]] std::string insert(const json& image) const;
  [[nodiscard]] std::string update(const json& image, const json& old = json::object()) const;
  [[nodiscard]] std::string erase(const json& image) const;
};

/// The table that every sink has room for.
extern const source_table entries;
[[nodiscard]] json entry(const std::string& code, const json& word, const json& note = {});
/// A list of those rows, in the order of `sink_trial::rows`.
[[nodiscard]] json listed(std::vector<json> rows);

/// A job that reads three files into a sink. Each command writes the job file anew from the
/// members.
class sink_trial {
public:
  static constexpr int partitions = 3;

  explicit sink_trial(const std::string& kind);

  /// A rule that takes the table into the sink.
  [[nodiscard]] std::string rule_for(const source_table& from, const std::string& more = "") const;
  void send(int partition, const std::string& message);

  /// `command` and `options` are split at spaces.
  [[nodiscard]] std::unique_ptr<process> start(const std::string& command = "run",
                                               const std::string& options = "");
  ending command(const std::string& command, const std::string& options = "");
  /// Requires that exit status, and returns what the command prints with `--json`.
  json succeed(const std::string& command, const std::string& options = "", int status = 0);
  json run_to_end(int status = 0) { return succeed("run", "--until-end", status); }
  [[nodiscard]] json held();

  [[nodiscard]] json rows() const { return listed(target->rows()); }
  /// Whether the checkpoints are past all that was sent.
  [[nodiscard]] bool has_caught_up() const;
  /// Takes back changes to `url` and `keys`.
  void go_direct();

  std::unique_ptr<sink> target;
  const std::string name = target->name;
  std::string url = target->url;
  std::string keys = target->keys;
  std::string stream = "files = ['p0', 'p1', 'p2']\n";
  std::string rules = rule_for(entries);
  lines variables;

private:
  scratch_folder folder_;
  std::int64_t sent_ = 0;
};

} // namespace penstock::test
