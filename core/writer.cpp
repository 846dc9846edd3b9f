#include "core/writer.hpp"

#include "core/fencing.hpp"
#include "core/table_write.hpp"

#include <algorithm>
#include <array>
#include <numeric>
#include <ranges>

namespace penstock {
namespace {

constexpr int batches_in_turns = 8;
constexpr int batches_probing = 2;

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

std::int64_t writer::release(const table& target, std::span<const row_key> keys) {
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
  return result.superseded;
}

repair_result writer::repair(origin& source, const table& target, std::span<const doubt> doubts,
                             const repair_care* care) {
  return repair_rows(*store_, source, target, doubts, care);
}

std::optional<rows_by_table> writer::load(const rows_by_table& rows, const load_terms& terms) {
  return load_rows(*store_, rows, terms);
}

void writer::request_rechecks(const table& target, std::vector<held_row> records) {
  const auto keys = records | std::views::transform(&held_row::key);
  transaction_scope scope{*store_, std::array{&target}};
  std::map<row_key, std::int64_t> renewals;
  for (const held_row& earlier :
       store_->lock_held(target, shelf::rechecks, std::vector(keys.begin(), keys.end())))
    renewals[earlier.key] = earlier.renewals + 1;
  for (held_row& record : records)
    record.renewals = renewals[record.key];
  store_->write_held(target, records);
  scope.commit();
}

} // namespace penstock
