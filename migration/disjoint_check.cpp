#include "migration/disjoint_check.hpp"

#include "core/text.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace penstock {

void disjoint_check::add(const layout& on, const family& kin, const source_table& from,
                         std::span<const placed_row> rows) {
  if (!from.by->disjoint || !from.by->shards || kin.members.size() < 2 || rows.empty())
    return;
  if (!log_)
    log_.emplace(state_dir_);
  const auto [number, is_new] = scope_numbers_.try_emplace(
      describe(kin.members.front()), static_cast<std::uint32_t>(scopes_.size()));
  if (is_new)
    scopes_.push_back({from.by->location, rows.front().destination->key_columns()});
  const std::string holder = describe(from);
  for (const placed_row& each : rows) {
    const unique_key& key = each.destination->key();
    log_->add(number->second, row_key{key, each.image}.bytes(), text_hash{}(holder),
              note_of({holder, on.describe(each.destination->name)}, key, each.image));
  }
}

void disjoint_check::finish(audit_report& report, const pace& time) {
  if (!log_)
    return;
  log_->visit([&](std::uint32_t number, std::int64_t, std::span<const std::string> notes) {
    time.check();
    const std::vector<value> first = row_key::parts_of(notes.front());
    if (std::ranges::all_of(notes, [&](const std::string& note) {
          return row_key::parts_of(note).at(1) == first.at(1);
        }))
      return; // That is a duplicate in one table.
    const scope& in = scopes_.at(number);
    audit_finding& found = report.add(
        {.kind = audit_kind::not_disjoint,
         .where = in.where,
         .what = fmt::format("source tables share values of ({}), and the rule says `disjoint`",
                             fmt::join(in.columns, ", ")),
         .fix = "change them at the source, or remove `disjoint`"});
    audit_example example;
    for (const std::string& note : notes)
      ++found.tables[example.holders.emplace_back(row_key::parts_of(note).at(0).bytes())];
    if (!found.wants_examples())
      return;
    std::ranges::sort(example.holders);
    example.table = example.holders.front();
    for (const std::string& name : in.columns)
      example.key.push_back({name, std::string{first.at(example.key.size() + 2).bytes()}});
    found.examples.push_back(std::move(example));
  });
}

} // namespace penstock
