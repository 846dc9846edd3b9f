#include "migration/docket.hpp"

#include "connectors/tokens.hpp"

#include <algorithm>
#include <ranges>

namespace penstock {

void docket::load() {
  const auto take = [&](std::vector<finding> stored, bool is_saved) {
    for (finding& facts : stored) {
      const table_pair* pair = asked_->find_pair(facts.table);
      if (pair != nullptr && facts.key_columns == pair->destination().key_columns())
        tables_[pair].try_emplace(row_key{facts.key}, entry{facts, true, is_saved});
      else if (asked_->covers(facts.table))
        stale_.push_back(std::move(facts));
    }
  };
  take(asked_->time.persist([&] { return asked_->sides.link().findings().list(); }), true);
  if (journal_ != nullptr)
    take(journal_->list(), !asked_->is_writable);
}

void docket::add(std::span<const mismatch> seen) {
  for (const mismatch& each : seen) {
    const table& destination = *each.destination;
    entry& kept =
        tables_[asked_->find_pair(destination.name)]
            .try_emplace(each.key, entry{{destination.name, destination.key_columns(), each.key}})
            .first->second;
    kept.is_saved = false; // Under a new stamp, since this sighting may be the newest.
  }
}

void docket::clear(const table_pair& pair, const row_key& key) {
  cleared_.push_back(std::move(tables_.at(&pair).extract(key).mapped().facts));
}

void docket::clear_stale() {
  std::ranges::move(std::exchange(stale_, {}), std::back_inserter(cleared_));
}

void docket::save() {
  const std::int64_t stamp = draw_token();
  std::vector<finding> changed;
  for (entries& of_table : std::views::values(tables_)) {
    for (entry& kept : std::views::values(of_table)) {
      if (!std::exchange(kept.is_saved, true)) {
        kept.facts.stamp = stamp;
        changed.push_back(kept.facts);
      }
    }
  }
  if (asked_->is_writable) {
    asked_->time.persist([&] {
      finding_records& records = asked_->sides.link().findings();
      records.erase(cleared_);
      records.write(changed);
    });
  }
  if (journal_ != nullptr) {
    journal_->erase(cleared_);
    if (asked_->is_writable)
      journal_->erase(changed);
    else
      journal_->write(changed);
  }
  cleared_.clear();
}

std::int64_t docket::count(bool open) const {
  std::int64_t total = 0;
  for (const entries& of_table : std::views::values(tables_))
    total += std::ranges::count(std::views::values(of_table), open, &entry::is_open);
  return total;
}

std::vector<finding> docket::findings() const {
  std::vector<finding> all;
  for (const entries& of_table : std::views::values(tables_)) {
    for (const entry& kept : std::views::values(of_table)) {
      all.push_back(kept.facts);
      if (kept.is_open || kept.facts.kind == verdict::pending)
        all.back().kind = verdict::unchecked;
    }
  }
  return all;
}

} // namespace penstock
