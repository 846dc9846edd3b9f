#include "core/writer.hpp"

#include "core/fencing.hpp"
#include "core/table_write.hpp"

#include <algorithm>
#include <array>
#include <numeric>

namespace penstock {
namespace {

constexpr int batches_in_turns = 8;
constexpr int batches_probing = 2;
constexpr std::size_t retry_page_rows = 1000;
constexpr std::size_t repair_page_rows = 200;
/// Bounds a round's memory. The rest wait for the next.
constexpr std::size_t max_doubts = 100'000;

/// For as long as `visit` returns true.
template <class Visit>
void for_each_page(transaction& store, const table& target, std::optional<hold_reason> only,
                   Visit visit) {
  for (auto page = store.list_held(target, only, std::nullopt, retry_page_rows);
       !page.empty() && visit(page);
       page = store.list_held(target, only, page.back().key, retry_page_rows)) {
  }
}

} // namespace

std::vector<outcomes> writer::apply(std::span<const batch> batches) {
  // Every lane and node takes tables in one order.
  std::vector<std::size_t> order(batches.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::sort(order, {}, [&](std::size_t index) -> const table_name& {
    return batches[index].destination->name;
  });

  std::set<claim_ptr> claims;
  std::vector<const table*> turns;
  for (const std::size_t index : order) {
    for (const change& entry : batches[index].changes)
      claims.insert(entry.owner);
    if (contention_[batches[index].destination].in_turns > 0)
      turns.push_back(batches[index].destination);
  }

  transaction_scope scope{*store_, turns};
  const std::set<claim_ptr> fenced = lock_claims(*store_, claims);
  std::vector<outcomes> results(batches.size());
  for (const std::size_t index : order)
    results[index] = apply_batch(batches[index], fenced);
  scope.commit();
  return results;
}

outcomes writer::apply_batch(const batch& given, const std::set<claim_ptr>& fenced) {
  std::vector<const change*> owned;
  for (const change& entry : given.changes)
    if (!fenced.contains(entry.owner))
      owned.push_back(&entry);

  contention& recent = contention_[given.destination];
  // Set first, so that it stands if a deadlock throws.
  const contention before = std::exchange(recent, {batches_probing, batches_in_turns});
  hold_rechecks(*store_, *given.destination, owned);
  const write_result result = write_changes(
      *store_, *given.destination, owned, before.probing > 0 ? outlook::contested : outlook::calm);
  recent = {.probing = result.met_conflict ? batches_probing : std::max(before.probing - 1, 0),
            .in_turns = std::max(before.in_turns - 1, 0)};

  outcomes results(given.changes.size(), outcome::fenced);
  for (std::size_t index = 0; index < owned.size(); ++index)
    results[static_cast<std::size_t>(owned[index] - given.changes.data())] =
        result.held[index] ? outcome::held : outcome::written;
  return results;
}

retry_report writer::retry(const catalog& tables, const retry_scope& scope, origin* source) {
  const auto counts = store_->count_held();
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
    report.was_early = !has_passed(store_->read_checkpoints(), scope.awaited);
    if (!report.was_early)
      report.repaired = repair(scope.repairs, *source);
  }
  if (!counts.empty()) {
    report.rechecks = store_->count_rechecks();
    report.held_after = total_held(store_->count_held());
  }
  return report;
}

std::int64_t writer::retry_table(const table& target, std::optional<hold_reason> only) {
  std::int64_t released = 0;
  for_each_page(*store_, target, only, [&](const std::vector<held_row>& page) {
    std::vector<row_key> keys;
    keys.reserve(page.size());
    for (const held_row& record : page)
      keys.push_back(record.key);
    transaction_scope scope{*store_, std::array{&target}};
    const auto guard = store_->lock_guard();
    std::vector<held_row> records = store_->lock_held(target, shelf::rows, keys);
    // A forced rollback leaves records behind, which are older than what users have written since.
    std::erase_if(records, [&](const held_row& record) {
      return guard && target.buckets->terms.owner != tenure::both &&
             guard->protects(*target.buckets, record.wanted.image).value_or(true);
    });
    const auto result = write_held_rows(*store_, target, std::move(records));
    scope.commit();
    released += result.superseded;
    return true;
  });
  return released;
}

void writer::list_doubts(const table& target, std::vector<doubt>& doubts) {
  for (const hold_reason reason : {hold_reason::recheck, hold_reason::incomplete}) {
    for_each_page(*store_, target, reason, [&](const std::vector<held_row>& page) {
      for (const held_row& record : page)
        doubts.push_back(
            {&target, record.key, reason == hold_reason::recheck ? record.stamp() : ""});
      return doubts.size() < max_doubts;
    });
  }
}

std::int64_t writer::repair(std::span<const doubt> doubts, origin& source) {
  std::int64_t settled = 0;
  while (!doubts.empty()) {
    const table* target = doubts.front().destination;
    std::size_t count = 0;
    while (count < std::min(doubts.size(), repair_page_rows) && doubts[count].destination == target)
      ++count;
    settled += repair_rows(*store_, source, *target, doubts.first(count)).settled;
    doubts = doubts.subspan(count);
  }
  return settled;
}

} // namespace penstock
