#include "core/row_writer.hpp"

#include <algorithm>

namespace penstock {
namespace {

constexpr std::size_t retry_page_rows = 1000;
constexpr std::size_t repair_page_rows = 200;
/// Bounds a round's memory. The rest wait for the next.
constexpr std::size_t max_doubts = 100'000;

/// For as long as `visit` returns true.
template <class Visit>
void for_each_page(job_store& store, const table& target, std::optional<hold_reason> only,
                   Visit visit) {
  for (auto page = store.list_held(target, only, std::nullopt, retry_page_rows);
       !page.empty() && visit(page);
       page = store.list_held(target, only, page.back().key, retry_page_rows)) {
  }
}

} // namespace

retry_report row_writer::retry(const catalog& tables, const retry_scope& scope, origin* source) {
  const auto counts = job_->count_held();
  retry_report report{.held_before = total_held(counts)};
  if (scope.lists_doubts)
    report.doubts.emplace();
  for (const auto& [name, count] : counts) {
    const table* target = tables.find_table(name);
    if (target == nullptr)
      continue;
    if (!scope.written_tables)
      report.released += retry_table(*target, std::nullopt);
    else if (scope.written_tables->contains(target))
      report.released += retry_table(*target, hold_reason::conflict);
    if (scope.lists_doubts)
      list_doubts(*target, *report.doubts);
  }
  if (!scope.repairs.empty()) {
    report.was_early = !has_passed(job_->read_checkpoints(), scope.awaited);
    if (!report.was_early)
      report.repaired = repair_all(scope.repairs, *source);
  }
  if (!counts.empty()) {
    report.rechecks = job_->count_rechecks();
    report.held_after = total_held(job_->count_held());
  }
  return report;
}

std::int64_t row_writer::retry_table(const table& target, std::optional<hold_reason> only) {
  std::int64_t released = 0;
  for_each_page(*job_, target, only, [&](const std::vector<held_row>& page) {
    std::vector<row_key> keys;
    keys.reserve(page.size());
    for (const held_row& record : page)
      keys.push_back(record.key);
    released += release(target, keys);
    return true;
  });
  return released;
}

void row_writer::list_doubts(const table& target, std::vector<doubt>& doubts) {
  for (const hold_reason reason :
       {hold_reason::recheck, hold_reason::incomplete, hold_reason::script}) {
    for_each_page(*job_, target, reason, [&](const std::vector<held_row>& page) {
      for (const held_row& record : page)
        doubts.push_back(
            {&target, record.key, reason == hold_reason::recheck ? record.stamp() : ""});
      return doubts.size() < max_doubts;
    });
  }
}

std::int64_t row_writer::repair_all(std::span<const doubt> doubts, origin& source) {
  std::int64_t settled = 0;
  while (!doubts.empty()) {
    const table* target = doubts.front().destination;
    std::size_t count = 0;
    while (count < std::min(doubts.size(), repair_page_rows) && doubts[count].destination == target)
      ++count;
    settled += repair(source, *target, doubts.first(count), nullptr).settled;
    doubts = doubts.subspan(count);
  }
  return settled;
}

} // namespace penstock
