#pragma once

#include "app/commands.hpp"
#include "app/discovery.hpp"

namespace penstock {

/// What `init` has found out, as far as it goes into a job file.
struct first_job {
  init_options given;
  bool lacks_types = false;
  /// Whether the target is the source's own server.
  bool is_in_place = false;
  /// Empty unless the source's URL names one, whose schemas `given.databases` then are.
  std::string source_database;
  /// Whether the target's URL does.
  bool has_schemas = false;
  /// Of `given.databases`.
  std::vector<table_schema> tables;
};

/// The job file, with comments. Values stay as they were typed, variables too.
[[nodiscard]] std::string write_job(const first_job& found);

/// Fills what the options leave open: the databases, topics, format and name. Throws `failure`.
void choose_input(first_job& found, const std::map<std::string, topic_sample>& samples);

} // namespace penstock
