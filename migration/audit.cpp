#include "migration/audit.hpp"

#include "core/misplacement.hpp"
#include "core/text.hpp"
#include "migration/bound_layout.hpp"
#include "migration/child_tables.hpp"
#include "migration/disjoint_check.hpp"
#include "migration/drift.hpp"
#include "migration/key_review.hpp"
#include "migration/table_pages.hpp"
#include "migration/verification.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <ranges>

namespace penstock {
namespace {

named_values name_key(const table& of, const row& stored) {
  named_values values;
  for (const key_part& part : of.key().parts)
    values.push_back({of.columns[part.column].name, std::string{stored[part.column].bytes()}});
  return values;
}

/// Reads the rows that bear on one target.
class row_audit {
public:
  row_audit(const job& plan, layout& on, std::set<table_name> present, disjoint_check& shared,
            audit_report& report, verify_gauge& gauge)
      : on_{&on}, present_{std::move(present)}, bound_{plan, on},
        duplicates_{on, plan.state_dir, report}, shared_{&shared}, report_{&report},
        gauge_{&gauge} {}

  void run() {
    for (const family& kin : on_->families) {
      read_sources(kin);
      for (const table_name& name : kin.destinations)
        if (kin.model.by->shards && on_->covers(name) && present_.contains(on_->names.fold(name)))
          find_misplaced(kin, name);
    }
    duplicates_.finish();
    find_drifted();
  }

private:
  /// What one pass over a source table finds.
  struct source_pass {
    const source_table* from = nullptr;
    const feeder* by = nullptr;
    table narrowed;
    std::map<audit_finding*, std::int64_t> unroutable;
  };

  void read_sources(const family& kin) {
    std::set<std::string> keyed;
    for (const table_name& name : kin.destinations)
      if (const table* in = bound_.tables.find_table(name))
        for (const unique_key& key : in->unique_keys)
          for (const key_part& part : key.parts)
            keyed.insert(ascii_lower(in->columns[part.column].name));

    std::map<const table*, std::int64_t> counts;
    for (const source_table& from : kin.members) {
      const feeder* by = bound_.find_feeder(kin, from);
      const auto is_keyed = [&](const column& slot) {
        return keyed.contains(ascii_lower(from.by->target_column(slot.name).value_or("")));
      };
      if (auto narrowed = by == nullptr ? std::nullopt : narrow(*by, *from.definition, is_keyed))
        read_source(kin, {&from, by, std::move(*narrowed)}, counts);
      else
        report_
            ->add({.kind = audit_kind::unwritable,
                   .where = from.by->location,
                   .what = "its rows were not read: the job could not write them",
                   .fix = "see to the other findings, or to what `penstock check` says"})
            .tables.try_emplace(describe(from));
    }

    row_spread& spread = report_->spreads[describe(kin.members.front())];
    spread.where = kin.model.by->location;
    spread.pattern = to_string(on_->names.fold(kin.model.by->destination(kin.model.name)));
    for (const table_name& name : kin.destinations)
      if (on_->covers(name))
        spread.rows[{on_->address.name, to_string(name)}] = counts[bound_.tables.find_table(name)];
  }

  void read_source(const family& kin, source_pass pass,
                   std::map<const table*, std::int64_t>& counts) {
    target& server = bound_.sources->server_of(*pass.by);
    const bool is_sound = find_sound_key(*pass.from->definition) != nullptr;
    bound_.read({server, pass.narrowed, is_sound}, [&](std::span<const row> page) {
      const std::vector<placed_row> placed = route(pass, page);
      for (const placed_row& each : placed)
        ++counts[each.destination];
      duplicates_.add(*pass.from, placed);
      shared_->add(*on_, kin, *pass.from, placed);
      gauge_->rows_done += std::ssize(page);
    });
    const auto count_keyless = [&] { return server.surveyor().count_keyless_rows(pass.narrowed); };
    if (const std::int64_t keyless = is_sound ? 0 : on_->time.persist(count_keyless); keyless > 0)
      pass.unroutable[&unroutable(pass, {.what = "rows have NULL in their key",
                                         .fix = "give them a key, or choose another `key`"})] =
          keyless;
    for (const auto& [found, rows] : pass.unroutable) // Each target finds the same.
      found->tables[describe(*pass.from)] = rows;
  }

  /// One row at a time, since a row that cannot be routed takes its batch with it.
  std::vector<placed_row> route(source_pass& pass, std::span<const row> page) {
    std::vector<placed_row> placed;
    for (const row& stored : page) {
      rows_by_table found;
      try {
        bound_.sources->route(*pass.by, {&stored, 1}, found, &pass.narrowed);
      } catch (const failure& refused) {
        audit_finding& finding = unroutable(pass, refused.problem());
        ++pass.unroutable[&finding];
        if (finding.wants_examples() && !finding.tables.contains(describe(*pass.from)))
          finding.examples.push_back({describe(*pass.from), name_key(pass.narrowed, stored)});
      }
      for (auto& [destination, rows] : found)
        for (edit& each : std::views::values(rows))
          if (on_->covers(destination->name))
            placed.push_back({destination, std::move(each.image)});
    }
    return placed;
  }

  /// The router's words, without the names of tables, so that all shards share one finding.
  audit_finding& unroutable(const source_pass& pass, diagnostic problem) {
    const std::string start = fmt::format("for a row of {}, ", to_string(pass.from->name));
    if (problem.what.starts_with(start))
      problem.what.erase(0, start.size());
    if (const auto end = problem.what.find(", a key column of "); end != std::string::npos) {
      problem.what.erase(end).append(", a key column");
      problem.fix = "give them a key, or choose another `key`";
    }
    return report_->add(
        {audit_kind::unroutable, pass.from->by->location, problem.what, problem.fix});
  }

  void find_misplaced(const family& kin, const table_name& name) {
    const table* in = bound_.tables.find_table(name);
    if (in == nullptr)
      return;
    std::set<const rule*> rules;
    std::set<std::string> inputs;
    for (const source_table& from : kin.members) {
      if (!rules.insert(from.by).second || !from.by->shards)
        continue;
      for (const std::size_t place :
           from.by->columns_for(from.by->shards->formula, *in).value_or(std::vector<std::size_t>{}))
        inputs.insert(in->columns[place].name);
    }
    table narrowed =
        narrow(*in, in->index(), [&](const column& slot) { return inputs.contains(slot.name); });
    for (column& slot : narrowed.columns) // The review may have assumed otherwise.
      slot.nullable = true;
    bound_.read({on_->link, narrowed, true}, [&](std::span<const row> page) {
      for (const row& stored : page) {
        if (!std::ranges::all_of(
                rules, [&](const rule* by) { return is_misplaced(*by, narrowed, stored); }))
          continue;
        audit_finding& found =
            report_->add({audit_kind::misplaced, kin.model.by->location,
                          "the target has rows that the rule puts in another shard, or in none",
                          "correct `shard`, or let `copy --replace` or `repair` remove them"});
        ++found.tables[on_->describe(name)];
        if (found.wants_examples())
          found.examples.push_back({on_->describe(name), name_key(narrowed, stored)});
      }
    });
  }

  void find_drifted() {
    for (const drift& each : find_drift(*bound_.sources, bound_.tables, on_->only, on_->time)) {
      const auto& spares = bound_.sources->feeders().spares();
      const auto pair = std::ranges::find(spares, each.copy,
                                          [](const auto& both) { return describe(*both.first); });
      audit_finding& found =
          report_->add({audit_kind::drift, pair->first->by->location,
                        fmt::format("it differs from {}, the copy that is applied{}", each.applied,
                                    each.keys.empty() ? ", in its key's columns" : ""),
                        "make the copies equal, or name the right one with `global`"});
      if (!found.tables.emplace(each.copy, std::ssize(each.keys)).second)
        continue;
      for (auto key = each.keys.begin(); key != each.keys.end() && found.wants_examples(); ++key) {
        named_values& values = found.examples.emplace_back(audit_example{each.copy}).key;
        for (const std::string& name : each.destination->key_columns())
          values.push_back({name, std::string{key->parts().at(values.size()).bytes()}});
      }
    }
  }

  const layout* on_;
  /// The folded names of the tables that the target really has.
  std::set<table_name> present_;
  bound_layout bound_;
  duplicate_finder duplicates_;
  disjoint_check* shared_;
  audit_report* report_;
  verify_gauge* gauge_;
};

void report_children(const job& plan, std::list<layout>& targets, audit_report& report) {
  child_finder children{plan, targets.front().sources, targets.front().time};
  for (const layout& on : targets)
    for (const family& kin : on.families)
      children.search(kin);
  for (const child_column& each : children.found())
    report
        .add({.kind = audit_kind::child,
              .what = fmt::format("{} {} to {}, which a rule drops, and the job {} it", each.column,
                                  each.has_foreign_key ? "refers" : "seems to refer",
                                  each.parent_column, each.is_copied ? "copies" : "does not copy"),
              .fix = "rewrite it through the map that `penstock ids` gives, or keep the id",
              .is_note = !each.is_copied})
        .tables.try_emplace(each.table);
}

std::int64_t estimate_rows(const layout& on) {
  std::int64_t rows = 0;
  for (const family& kin : on.families)
    for (const source_table& from : kin.members)
      if (const unique_key* key = find_sound_key(*from.definition))
        rows += on.time.persist([&] {
          return on.sources.server(from.server)
              .reader()
              .estimate_rows(narrow(*from.definition, *key, [](const column&) { return false; }));
        });
  return rows;
}

} // namespace

audit_report audit(const job& plan, std::list<layout>& targets, verify_gauge& gauge) {
  audit_report report;
  report_children(plan, targets, report);
  for (const layout& on : targets)
    gauge.rows_expected += estimate_rows(on);
  disjoint_check shared{plan.state_dir};
  for (layout& on : targets) {
    const auto names = std::views::keys(on.existing);
    std::set<table_name> present{names.begin(), names.end()};
    for (const family& kin : on.families)
      review_keys(on, kin, report);
    if (!on.families.empty())
      row_audit{plan, on, std::move(present), shared, report, gauge}.run();
  }
  shared.finish(report, targets.front().time);
  return report;
}

} // namespace penstock
