#include "connectors/postgresql/postgresql_sequences.hpp"

#include "connectors/postgresql/postgresql_dialect.hpp"
#include "connectors/postgresql/postgresql_schema.hpp"
#include "core/text.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <limits>

namespace penstock {
namespace {

// One that counts down has no "next" that a source could tell.
constexpr std::string_view counters_query = R"(
SELECT quote_ident(a.attname), s.seqrelid::regclass::text, s.seqincrement
FROM pg_attribute a JOIN pg_sequence s ON s.seqincrement > 0 AND s.seqrelid IN (
    SELECT objid FROM pg_depend WHERE classid = 'pg_class'::regclass AND deptype = 'i'
      AND refobjid = a.attrelid AND refobjsubid = a.attnum
  UNION ALL
    SELECT d.refobjid FROM pg_attrdef f JOIN pg_depend d
      ON d.classid = 'pg_attrdef'::regclass AND d.objid = f.oid
    WHERE f.adrelid = a.attrelid AND f.adnum = a.attnum
      AND pg_get_expr(f.adbin, f.adrelid) LIKE 'nextval(%')
WHERE a.attrelid = {} AND NOT a.attisdropped
  AND (SELECT typcategory FROM pg_type WHERE oid = a.atttypid) = 'N'
ORDER BY a.attnum)";

constexpr std::int64_t last_id = std::numeric_limits<std::int64_t>::max();

std::int64_t ask_number(connection& session, const std::string& number, const std::string& from) {
  const auto found = session.run(
      {fmt::format("SELECT CAST(least({}, {}) AS bigint) FROM {}", number, last_id, from)});
  return parse_number<std::int64_t>(found.at(0)[0].bytes()).value();
}

std::uint64_t as_id(std::int64_t number) {
  return static_cast<std::uint64_t>(std::max<std::int64_t>(number, 1));
}

} // namespace

postgresql_sequences::postgresql_sequences(connection& session, table_name of)
    : session_{&session}, table_{std::move(of)} {
  for (const row& found : session.run({fmt::format(counters_query, postgresql_oid(table_))}))
    counters_.push_back({std::string{found[0].bytes()}, std::string{found[1].bytes()},
                         parse_number<std::int64_t>(found[2].bytes()).value()});
}

std::int64_t postgresql_sequences::next_of(const counter& each) const {
  return ask_number(*session_, fmt::format("last_value::numeric + is_called::int * {}", each.step),
                    each.sequence);
}

std::int64_t postgresql_sequences::above_rows(const counter& each) const {
  return ask_number(*session_, fmt::format("coalesce(max({})::numeric + 1, 1)", each.column),
                    postgresql_dialect().name_of(table_));
}

std::uint64_t postgresql_sequences::next_id() const {
  return counters_.empty() ? 1 : as_id(next_of(counters_.front()));
}

id_series postgresql_sequences::generated_ids() const {
  return counters_.empty() ? id_series{}
                           : id_series{counters_.front().step, next_of(counters_.front())};
}

std::uint64_t postgresql_sequences::lowest_free_id() const {
  if (counters_.empty())
    return 1;
  // A later column that is behind must have the table raised too.
  const bool has_laggard =
      std::any_of(counters_.begin() + 1, counters_.end(),
                  [&](const counter& each) { return next_of(each) < above_rows(each); });
  return std::max(as_id(above_rows(counters_.front())), has_laggard ? next_id() + 1 : 1);
}

void postgresql_sequences::raise(std::uint64_t next) const {
  for (const counter& each : counters_) {
    const std::uint64_t needed =
        std::max(as_id(above_rows(each)), &each == &counters_.front() ? next : 1);
    session_->run({fmt::format(
        "SELECT setval({0}, CAST(now + ceil(({1} - now) / {2}) * {2} AS bigint), false) "
        "FROM (SELECT last_value::numeric + is_called::int * {2} AS now FROM {3}) AS s WHERE now < "
        "{1}",
        postgresql_literal(each.sequence), needed, each.step, each.sequence)});
  }
}

} // namespace penstock
