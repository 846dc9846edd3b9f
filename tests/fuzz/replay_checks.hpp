#pragma once

#include "core/assert.hpp"
#include "replay/log_parser.hpp"
#include "replay/sql_nature.hpp"
#include "replay/sql_tables.hpp"
#include "replay/sql_template.hpp"

/// What must hold for any bytes at all.
namespace penstock {

inline void check_sql(std::string_view sql) {
  const sql_terms terms{sql};
  const char* end = sql.begin();
  for (std::size_t at = 0; at < terms.size(); ++at) {
    PENSTOCK_ASSERT(!terms[at].text.empty() && terms[at].text.begin() >= end);
    end = terms[at].text.end();
  }
  PENSTOCK_ASSERT(end <= sql.end());

  const sql_template shape{terms};
  const std::string commented = "/* first */ " + std::string{sql};
  PENSTOCK_ASSERT(sql_template{sql_terms{commented}}.id() == shape.id());
  PENSTOCK_ASSERT(shape.text().size() < 5000);
  const std::vector<table_use> uses = tables_of(terms);
  PENSTOCK_ASSERT(names_of(uses).size() <= terms.size());
  if (!uses.empty() && tie_of(terms, uses.back(), "user_id") != column_tie::loose)
    PENSTOCK_ASSERT(sql.size() > 7);
  if (const sql_powers powers = powers_of(terms, {"f"}); !powers.writes && !powers.admin)
    PENSTOCK_ASSERT(std::string_view{"select show set use transaction"}.find(kind_of(terms)) !=
                    std::string_view::npos);
  PENSTOCK_ASSERT(has_settled_result(terms) || terms.size() > 0);
}

/// Returns the number of statements.
inline std::size_t check_log(std::string_view log) {
  log_parser parser;
  std::size_t count = 0;
  std::size_t bytes = 0;
  const auto check = [&, whole = log](const logged_statement& found) {
    ++count;
    PENSTOCK_ASSERT(!found.sql.empty() && !found.session.empty());
    PENSTOCK_ASSERT((bytes += found.sql.size()) <= whole.size());
    if (log_clock clock; found.time_us)
      PENSTOCK_ASSERT(clock.read(std::string{clock.spell(*found.time_us)}) == found.time_us);
  };
  while (!log.empty()) {
    // A copy, so that a sanitizer sees a read past the line.
    const std::string line{log.substr(0, std::min(log.find('\n'), log.size() - 1) + 1)};
    log.remove_prefix(line.size());
    if (parser.take(line))
      check(parser.statement());
  }
  if (parser.end_file())
    check(parser.statement());
  return count;
}

} // namespace penstock
