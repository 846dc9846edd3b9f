#pragma once

#include "config/job.hpp"
#include "migration/both_sides.hpp"
#include "migration/change_feed.hpp"
#include "migration/table_choice.hpp"
#include "migration/throttle.hpp"

#include <functional>
#include <memory>
#include <optional>

namespace penstock {

/// What is to be compared: a job's sources with one of its targets.
struct subject {
  job plan;
  endpoint address;
  /// What the target's own tables call the job.
  std::string job_name;
  std::shared_ptr<const catalog> tables;
  /// Of the target.
  table_choice only;
  /// Whether ranges are read from the sources' replicas.
  bool reads_replicas = false;
};

/// A subject, opened: its tables paired, and its servers and stream at hand. It serves one thread.
class inquiry {
public:
  /// Throws as `both_sides` does.
  inquiry(subject given, pace limits);
  inquiry(const inquiry&) = delete;
  inquiry& operator=(const inquiry&) = delete;

  /// Further connections, for another thread.
  [[nodiscard]] both_sides reopen() const;
  [[nodiscard]] const table_pair* find_pair(const table_name& name) const;
  [[nodiscard]] std::size_t place_of(const table& paired) const { return places_.at(paired.name); }
  [[nodiscard]] bool covers(const table_name& name) const {
    return about.only.covers(name, about.tables->names());
  }

  /// Whether every rule with shards promises that no two of its tables share a key.
  [[nodiscard]] bool has_disjoint_shards() const;

  /// Page by page, throttled, and through outages.
  [[nodiscard]] std::vector<mismatch> compare_keys(const keys_by_table& keys, search how);
  /// Never zero. It changes with the tables, the rules, and what is left uncompared.
  [[nodiscard]] std::int64_t basis() const;
  [[nodiscard]] checkpoint_map read_checkpoints();
  [[nodiscard]] mark_map read_marks();
  /// Does nothing unless every table is compared, and the target can keep the marks.
  void advance_marks(const mark_map& seen, const mark_map& reached);

  const subject about;
  pace time;

private:
  source_tables sources_;

public:
  both_sides sides;
  throttle brake;
  /// Whether findings and marks can be stored in the target.
  const bool is_writable;
  std::vector<table_pair> pairs;
  /// Errors for the tables that are skipped, and warnings.
  std::vector<diagnostic> problems;
  /// Nothing unless the job has a stream, and has applied it to this target.
  std::optional<change_feed> feed;
  /// Whether every row of the sources is being read.
  bool is_scanning = false;

private:
  void add_pair(table_pair pair);
  void check_ignored_columns();

  std::map<table_name, std::size_t> places_;
};

} // namespace penstock
