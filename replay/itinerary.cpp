#include "replay/itinerary.hpp"

#include "core/text.hpp"
#include "replay/capture.hpp"
#include "replay/sql_nature.hpp"
#include "replay/sql_tables.hpp"

#include <absl/container/flat_hash_map.h>

namespace penstock {

itinerary::itinerary(const std::filesystem::path& capture) {
  capture_reader rows{capture};
  absl::flat_hash_map<std::string, std::size_t> places;
  std::vector<std::int64_t> starts;
  sql_terms terms;
  for (logged_statement each; rows.read(each); ++statements) {
    shards.insert(each.shard);
    const auto [found, is_new] = places.try_emplace(session_key(each), starts.size());
    if (is_new) {
      starts.push_back(rows.number());
      session_ends.emplace_back();
    }
    session_ends[found->second] = rows.number();
    terms.read(each.sql);
    if (kind_of(terms) != "select" && powers_of(terms, {}).writes)
      for (const table_use& use : tables_of(terms))
        written_tables.insert(ascii_lower(use.name.table));
  }
  if (statements == 0)
    rows.file().refuse("the capture has no statement",
                       "give a file that `replay parse` has written");

  std::ranges::sort(session_ends);
  for (std::size_t begun = 0, ended = 0; begun < starts.size(); ++begun) {
    while (session_ends[ended] < starts[begun])
      ++ended;
    most_open_sessions = std::max(most_open_sessions, begun + 1 - ended);
  }
}

} // namespace penstock
