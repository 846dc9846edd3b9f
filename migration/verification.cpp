#include "migration/verification.hpp"

#include "migration/changed_keys.hpp"
#include "migration/hearing.hpp"
#include "migration/scan_crew.hpp"

#include <spdlog/spdlog.h>

#include <algorithm>
#include <ranges>

namespace penstock {
namespace {

constexpr std::chrono::seconds saving_interval{1};

class verifier {
public:
  verifier(inquiry& asked, verify_journal& journal, verify_gauge& gauge)
      : asked_{&asked}, journal_{&journal}, gauge_{&gauge}, cases_{asked, &journal} {}

  verification run(extent_of_check extent) {
    try {
      load();
      if (extent == extent_of_check::changed)
        compare_changed();
      else if (extent != extent_of_check::known)
        compare_everything(extent == extent_of_check::rest);
      else if (result_.keys_compared == 0)
        warn_of_blind_spot("no finding is stored, so no row was compared", "any row may differ",
                           "--known");
      settle(*asked_, cases_);
      if (cases_.count_stale() > 0)
        fall_short(fmt::format("{} findings are of tables or keys that are not compared now",
                               cases_.count_stale()),
                   "run `penstock verify` on all tables, which forgets them");
    } catch (const failure& stopped) {
      result_.problems.push_back(stopped.problem());
    }
    result_.findings = cases_.findings();
    return std::move(result_);
  }

private:
  void load() {
    cases_.load();
    for (docket::entries& of_table : std::views::values(cases_.tables()))
      for (docket::entry& kept : std::views::values(of_table))
        kept.facts.restless_rounds = 0;
    result_.keys_compared = cases_.count(true);
  }

  void fall_short(std::string what, std::string fix) {
    result_.problems.push_back(
        {.what = std::move(what), .effect = "not every row was compared", .fix = std::move(fix)});
  }

  void warn_of_blind_spot(std::string what, std::string effect, std::string_view option) {
    result_.problems.push_back(
        {.what = std::move(what),
         .effect = std::move(effect),
         .fix =
             fmt::format("before you rely on the copy, run `penstock verify` without {}", option),
         .level = severity::warning});
  }

  void stop_at_limit() {
    fall_short(fmt::format("it stopped at `max_differences`, which is {}",
                           asked_->about.plan.verify.max_differences),
               "repair those, or copy the tables afresh; or raise the limit under [verify]");
  }

  void compare_changed() {
    const extent_map marker = asked_->feed.value().extents();
    if (!await_stream(*asked_, marker))
      fall_short("the job has not applied all that was in the stream, and is not getting nearer",
                 "start `penstock run`, or see `penstock status`; then run this again");
    if (const mark_map marks = asked_->read_marks();
        asked_->about.only.is_all() &&
        std::ranges::count(std::views::values(marks), asked_->basis(), &verified_mark::basis) == 0)
      warn_of_blind_spot("no comparison of all rows has finished under these rules",
                         "rows that the stream has not changed may differ", "--changed");
    checkpoint_map applied = asked_->read_checkpoints();
    std::erase_if(applied, [&](const auto& entry) { return !marker.contains(entry.first); });
    const changed_keys_report report =
        compare_changed_keys(*asked_, cases_, applied, [&] { settle(*asked_, cases_); });
    result_.keys_compared += report.keys_compared;
    std::ranges::copy(report.gaps, std::back_inserter(result_.problems));
    if (report.is_cut_short)
      stop_at_limit();
  }

  void compare_everything(bool resumes) {
    const auto stored = resumes ? journal_->progress() : std::nullopt;
    if (resumes && !stored)
      spdlog::info("no comparison of target {} is unfinished here, so this one starts afresh",
                   asked_->about.address.name);
    scan_progress progress = stored ? scan_progress{*asked_, *stored} : scan_progress{*asked_};
    journal_->save_progress(progress.encode(*asked_));
    survey_tables(*asked_, *gauge_);
    asked_->is_scanning = true;
    if (!scan(progress)) {
      stop_at_limit();
      return;
    }
    reopen_unchecked();
    if (asked_->about.only.is_all() && !has_errors(asked_->problems))
      cases_.clear_stale();
    cases_.save();
    for (verified_mark& mark : std::views::values(progress.marks_earned))
      mark.basis = asked_->basis();
    asked_->advance_marks(progress.marks_seen, progress.marks_earned);
    settle(*asked_, cases_);
    result_.drifts = find_drift(asked_->sides.sources(), *asked_->about.tables, asked_->about.only,
                                asked_->time);
    journal_->save_progress(std::nullopt);
  }

  /// Returns false if it stopped at the limit.
  bool scan(scan_progress& progress) {
    scan_crew crew{*asked_, progress, gauge_->rows_done};
    const auto save = [&] {
      result_.rows = progress.rows;
      journal_->save_progress(progress.encode(*asked_));
    };
    auto saved_at = pace::clock::now();
    while (progress.table < asked_->pairs.size()) {
      asked_->time.check();
      for (const auto& [part, seen] : crew.collect()) {
        cases_.add(seen.mismatches);
        progress.count(*asked_, seen);
        progress.pass(part);
      }
      gauge_->mismatches = cases_.count(true) + cases_.count(false);
      const bool has_suspects = cases_.count(true) > 0;
      if (!has_suspects && pace::clock::now() < saved_at + saving_interval)
        continue;
      cases_.save(); // First: a chunk that is passed is not looked at again.
      save();
      saved_at = pace::clock::now();
      settle(*asked_, cases_);
      if (progress.table < asked_->pairs.size() &&
          cases_.count(false) >= asked_->about.plan.verify.max_differences)
        return false;
    }
    result_.rows = progress.rows;
    return true;
  }

  /// They may have come to rest in the hours since.
  void reopen_unchecked() {
    for (docket::entries& of_table : std::views::values(cases_.tables()))
      for (docket::entry& kept : std::views::values(of_table))
        kept.is_open = kept.is_open || kept.facts.kind == verdict::unchecked;
  }

  inquiry* asked_;
  verify_journal* journal_;
  verify_gauge* gauge_;
  docket cases_;
  verification result_;
};

} // namespace

verification verify(inquiry& asked, verify_journal& journal, extent_of_check extent,
                    verify_gauge& gauge) {
  return verifier{asked, journal, gauge}.run(extent);
}

void survey_tables(inquiry& asked, verify_gauge& gauge) {
  gauge.rows_done = gauge.rows_expected = 0;
  for (const table_pair& pair : asked.pairs) {
    for (const table_pair::side& each : pair.sides) {
      table_reader& reader = asked.sides.reader(each);
      if (asked.time.persist([&] { return reader.has_keyless_rows(*each.definition); }))
        throw failure{{.what = fmt::format("a row of {} has NULL in its key",
                                           to_string(each.definition->name)),
                       .effect = "nothing was compared or copied, since that row cannot be matched",
                       .fix = "give such rows a key, choose another `key`, or exclude the table"}};
      if (each.from != nullptr || pair.how == table_pair::method::lookups)
        gauge.rows_expected +=
            asked.time.persist([&] { return reader.estimate_rows(*each.definition); });
    }
  }
}

} // namespace penstock
