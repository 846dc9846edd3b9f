#include "migration/chunks.hpp"

#include <fmt/core.h>

#include <limits>

namespace penstock {
namespace {

constexpr int chunks_between_questions = 64;
constexpr std::size_t parts_in_a_split = 8;

std::optional<std::int64_t> whole_number(const chunk& of, const std::optional<row_key>& key) {
  const table& ranged = *of.pair->sides.at(of.lead).definition;
  const std::vector<key_part>& parts = ranged.key().parts;
  if (!key || parts.size() != 1 || ranged.columns[parts[0].column].type != column_type::integer)
    return std::nullopt;
  return parse_number<std::int64_t>(key->parts().at(0).bytes());
}

struct checksums {
  checksum source;
  checksum target;

  [[nodiscard]] checksum excess() const { return source - target; }
};

checksums hash_chunk(both_sides& sides, const chunk& part) {
  checksums found;
  for (const table_pair::side& each : part.pair->sides) {
    checksum& total = each.from == nullptr ? found.target : found.source;
    total = total + sides.reader(each).hash_range(*each.definition, each.hashed, part.keys);
  }
  return found;
}

/// Hashing the parts is also the retry: a change that was on its way has mostly arrived by then.
// NOLINTNEXTLINE(misc-no-recursion): each level has fewer rows.
void locate(both_sides& sides, const chunk& whole, const checksums& hashed, std::size_t most_rows,
            std::vector<mismatch>& found) {
  const auto rows = std::min(
      most_rows, static_cast<std::size_t>(std::max(hashed.source.rows, hashed.target.rows)));
  if (rows <= whole.pair->page_rows) {
    std::ranges::move(sides.compare_range(*whole.pair, whole.keys).mismatches,
                      std::back_inserter(found));
    return;
  }
  const std::size_t part_rows = std::max(rows / parts_in_a_split, whole.pair->page_rows);
  chunk_cutter cutter{whole, part_rows};
  // Once the parts account for the whole excess, the rest was equal when the whole was hashed.
  for (checksum unexplained = hashed.excess(); unexplained != checksum{};) {
    const auto part = cutter.next(sides);
    if (!part)
      return;
    const checksums again = hash_chunk(sides, *part);
    if (again.source != again.target)
      locate(sides, *part, again, part_rows, found);
    unexplained = unexplained - again.excess();
  }
}

} // namespace

std::optional<chunk> chunk_cutter::next(both_sides& sides) {
  if (is_done_)
    return std::nullopt;
  if (const table_pair& pair = *rest_.pair; !cursor_ && pair.sides.at(rest_.lead).from == nullptr)
    cursor_ = sides.link().reader().list_keys(pair.destination());
  if (cursor_) {
    std::vector<row_key> keys = cursor_->next(rows_);
    is_done_ = keys.empty();
    return chunk{rest_.pair,
                 rest_.lead,
                 {.last = is_done_ ? std::nullopt : std::optional{keys.back()}},
                 std::move(keys)};
  }

  std::optional<row_key> last = count_ahead();
  if (last) {
    --dense_chunks_;
  } else {
    last = ask_servers(sides);
    const auto from = whole_number(rest_, rest_.keys.after);
    const auto to = whole_number(rest_, last);
    const bool is_dense =
        from && to &&
        static_cast<std::uint64_t>(*to) - static_cast<std::uint64_t>(*from) <= 2 * rows_;
    dense_chunks_ = is_dense && !rest_.keys.last ? chunks_between_questions : 0;
  }
  if (last && last == rest_.keys.after)
    throw failure{{.what = fmt::format("the keys of {} cannot be put in order",
                                       to_string(rest_.pair->destination().name)),
                   .effect = "the comparison stops",
                   .fix = "store only values of the declared type in its key, or exclude it"}};
  is_done_ = last == rest_.keys.last;
  chunk cut{rest_.pair, rest_.lead, {rest_.keys.after, last}};
  rest_.keys.after = std::move(last);
  return cut;
}

std::optional<row_key> chunk_cutter::ask_servers(both_sides& sides) const {
  std::span asked{rest_.pair->sides};
  if (rest_.pair->how == table_pair::method::lookups)
    asked = asked.subspan(rest_.lead, 1);
  key_range within = rest_.keys;
  for (const table_pair::side& each : asked)
    if (auto key = sides.reader(each).find_key(*each.definition, within, rows_))
      within.last = std::move(key);
  return within.last;
}

/// Asking costs the servers a pass over the rows, and so many numbers hold no more rows than that.
std::optional<row_key> chunk_cutter::count_ahead() const {
  const auto from = whole_number(rest_, rest_.keys.after);
  const auto step = static_cast<std::int64_t>(rows_);
  if (dense_chunks_ == 0 || !from || *from > std::numeric_limits<std::int64_t>::max() - step)
    return std::nullopt;
  return row_key{std::vector{value{std::to_string(*from + step)}}};
}

sighting examine(both_sides& sides, const chunk& part) {
  const table_pair& pair = *part.pair;
  if (part.listed)
    return sides.compare_listed(pair, *part.listed);
  if (pair.how == table_pair::method::lookups)
    return sides.compare_from(pair, pair.sides.at(part.lead), part.keys);
  if (pair.how == table_pair::method::rows)
    return sides.compare_range(pair, part.keys);
  const checksums hashed = hash_chunk(sides, part);
  sighting seen{{{&pair.destination(), {hashed.source.rows, hashed.target.rows}}},
                std::max(hashed.source.rows, hashed.target.rows)};
  if (hashed.source != hashed.target)
    locate(sides, part, hashed, std::numeric_limits<std::size_t>::max(), seen.mismatches);
  return seen;
}

} // namespace penstock
