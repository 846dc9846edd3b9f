#pragma once

#include "app/attendant.hpp"
#include "app/commands.hpp"
#include "app/preflight.hpp"
#include "migration/layout.hpp"

#include <list>

namespace penstock {

/// What `schema`, `audit` and `ids` share: a job's sources, and the tables that each target has and
/// should have. It needs no stream.
struct survey {
  /// Leaves what prevents the work among the job's problems.
  survey(const invocation& call, const survey_options& options, unfinished_work unfinished);

  /// Adds a problem for each rule that does not fit its tables.
  void check_designs();

  attendant minder;
  preflight job;
  table_choice only;
  pace time;
  std::optional<source_survey> sources;
  std::list<layout> targets;

private:
  void open();
};

/// "shop.orders", or "3 tables, such as shop.orders".
[[nodiscard]] std::string name_tables(std::size_t count, const std::string& first);

} // namespace penstock
