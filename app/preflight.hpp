#pragma once

#include "app/commands.hpp"
#include "config/job.hpp"
#include "connectors/source.hpp"
#include "connectors/target.hpp"
#include "core/catalog.hpp"

#include <filesystem>
#include <functional>
#include <memory>
#include <optional>
#include <vector>

namespace penstock {

/// One of a job's targets, as far as it has been opened.
struct job_target {
  target_id id = 0;
  endpoint address;
  /// What its own tables call the job. Targets on one server each have records of their own.
  std::string job_name;
  std::vector<rule> rules;

  std::unique_ptr<target> link;
  /// Whether the job's checkpoints and held rows can be read: some run has been here before.
  bool is_prepared = false;
  std::optional<job_history> history;
  std::shared_ptr<const catalog> tables;

  /// A further connection.
  [[nodiscard]] std::unique_ptr<target> open() const;
  /// Both require `link`.
  [[nodiscard]] checkpoint_map read_checkpoints() const;
  [[nodiscard]] std::map<table_name, std::int64_t> count_held() const;
};

/// Opens a job step by step, and gathers every problem on the way. It changes nothing anywhere.
/// A step whose ground is missing does nothing, and leaves its part empty.
struct preflight {
  explicit preflight(const invocation& call);

  /// Leaves only the target of that name. An empty name leaves all.
  void choose_target(const std::string& name);
  /// Fills each `link` and `history`.
  void reach_targets();
  /// Has each schemaless target presume the tables that the sources have, if there are any.
  void presume_tables();
  /// Fills each `tables`, with those that can be written.
  void bind_tables();
  /// Only tries a connection to each.
  void reach_sources();
  /// Fills `input` and `extents`.
  void reach_stream();
  /// All of the above, and every check of rights and connections.
  void check_everything(bool needs_sources = true);
  /// In a job that syncs both ways. Unlike the rest, it writes: to `_penstock` on the sources.
  void probe_markers();

  /// Runs the step, and takes its `failure` or `outage` for a problem.
  void attempt(const std::string& where, const std::function<void()>& step);

  [[nodiscard]] bool passed() const { return !has_errors(problems); }
  /// What stands before a name to say that it is this target's: nothing if the job has only one.
  [[nodiscard]] std::string prefix_of(const job_target& each) const;

  std::vector<diagnostic> problems;
  std::optional<job> plan;
  std::vector<job_target> targets;
  std::shared_ptr<source> input;
  std::optional<extent_map> extents;
  /// As `decoder::blanks_lobs`, once everything has been checked.
  bool blanks_lobs = false;

private:
  void check_sources(const catalog& tables);
  void check_overlaps();
};

} // namespace penstock
