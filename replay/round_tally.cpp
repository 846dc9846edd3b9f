#include "replay/round_tally.hpp"

#include <algorithm>

namespace penstock {
namespace {

using enum sql_outcome::kind;
using enum sql_outcome::result_use;

constexpr std::size_t longest_sample = 4000;

sql_sample sample_of(std::int64_t number, const std::string& sql, std::string detail = {}) {
  return {number, sql.size() > longest_sample ? sql.substr(0, longest_sample) + " ..." : sql,
          std::move(detail)};
}

void count(side_figures& into, sql_outcome::kind sort) {
  into.runs += sort == skipped ? 0 : 1;
  into.skipped += sort == skipped ? 1 : 0;
  into.errors += sort == error ? 1 : 0;
  into.timeouts += sort == timeout ? 1 : 0;
  into.aborted += sort == aborted ? 1 : 0;
}

/// Returns whether they differ.
bool compare_results(statement_figures& into, const sql_outcome& before, const sql_outcome& after) {
  if (before.sort != done || after.sort != done || after.comparison == none)
    return false;
  if (before.comparison == not_comparable || after.comparison == not_comparable) {
    ++into.not_comparable;
    return false;
  }
  ++into.compared;
  if (before.set_hash != after.set_hash)
    ++into.different;
  else if (after.comparison == in_order && before.order_hash != after.order_hash)
    ++into.reordered;
  return before.set_hash != after.set_hash;
}

} // namespace

side_figures& figures_of(statement_figures& both, sync_side side) {
  return side == sync_side::old_side ? both.old_side : both.new_side;
}

round_tally::entry& round_tally::enrol(std::uint64_t id,
                                       const std::function<statement_figures()>& describe) {
  const std::scoped_lock guard{mutex_};
  entry& found = entries_[id];
  if (found.figures.sql_id.empty())
    found.figures = describe();
  return found;
}

void round_tally::record(entry& under, sync_side side, std::int64_t number,
                         const logged_statement& sent, const sql_outcome& result,
                         const std::string& message) {
  const std::scoped_lock guard{mutex_};
  const bool is_new = side == sync_side::new_side;
  const auto place = static_cast<std::size_t>(side);
  statement_figures& both = under.figures;
  side_figures& own = figures_of(both, side);
  count(own, result.sort);
  if (result.sort == done) {
    if (own.slowest.number == 0 || result.time_us > under.times.at(place).max_us()) {
      own.slowest = sample_of(number, sent.sql);
      under.slowest.at(place) = sent;
    }
    under.times.at(place).add(result.time_us);
  } else if (result.sort != skipped &&
             (own.failed.number == 0 || (result.sort == error && own.errors == 1))) {
    own.failed = sample_of(number, sent.sql, message);
  }

  if (has_both_sides_)
    new_lead_ += is_new ? 1 : -1;
  const auto earlier = unpaired_.extract(number);
  if (has_both_sides_ && earlier.empty()) {
    unpaired_.emplace(number, result);
    if (is_new && result.sort == error && both.incompatible == 0)
      unpaired_errors_.emplace(number, message);
    return;
  }
  const sql_outcome other = earlier.empty() ? sql_outcome{} : earlier.mapped();
  const auto other_error = unpaired_errors_.extract(number);
  const sql_outcome& before = is_new ? other : result;
  const sql_outcome& after = is_new ? result : other;
  // Its sample takes the place of one that fails on both sides.
  if (after.sort == error && (before.sort != error || before.error_code != after.error_code) &&
      both.incompatible++ == 0)
    both.new_side.failed =
        sample_of(number, sent.sql, other_error.empty() ? message : other_error.mapped());
  if (compare_results(both, before, after) && both.different == 1)
    both.differing = sample_of(number, sent.sql);
}

std::vector<round_tally::entry*> round_tally::finish() {
  std::vector<entry*> all;
  all.reserve(entries_.size());
  for (auto& [id, each] : entries_) {
    each.times[0].summarise(each.figures.old_side);
    each.times[1].summarise(each.figures.new_side);
    all.push_back(&each);
  }
  std::ranges::sort(all, {},
                    [](const entry* each) -> const std::string& { return each->figures.sql_id; });
  return all;
}

} // namespace penstock
