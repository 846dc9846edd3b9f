#include "app/attendant.hpp"
#include "app/commands.hpp"
#include "app/pair_crew.hpp"
#include "app/report.hpp"
#include "core/move_plan.hpp"
#include "core/text.hpp"

#include <absl/time/time.h>
#include <fmt/format.h>
#include <fmt/ranges.h>
#include <nlohmann/json.hpp>
#include <spdlog/spdlog.h>

#include <algorithm>
#include <ranges>

namespace penstock {
namespace {

/// `main:0-9,42`.
std::string in_short(const bucket_set& buckets) {
  std::string text;
  for (auto first = buckets.begin(); first != buckets.end();) {
    auto last = first;
    while (last->number != bucket::rest && buckets.contains({last->unit, last->number + 1}))
      ++last;
    const bool is_new_unit = first == buckets.begin() || std::prev(first)->unit != first->unit;
    text += is_new_unit ? fmt::format("{}{}:", text.empty() ? "" : " ", first->unit) : ",";
    text += first == last ? std::to_string(first->number)
                          : fmt::format("{}-{}", first->number, last->number);
    first = ++last;
  }
  return text;
}

json buckets_json(const bucket_set& buckets) {
  json listed = json::array();
  for (const bucket& each : buckets)
    listed.push_back(to_string(bucket_set{each}));
  return listed;
}

exit_status show_history(const invocation& call, const std::vector<move_entry>& trail) {
  json steps = json::array();
  std::vector<std::vector<std::string>> rows{{"TIME", "STEP", "TO", "BUCKETS", "BY", "NOTE"}};
  for (const move_entry& entry : trail) {
    const std::string time = absl::FormatTime(
        "%Y-%m-%dT%H:%M:%E3SZ", absl::FromUnixMillis(entry.at.count()), absl::UTCTimeZone());
    steps.push_back({{"sequence", entry.sequence},
                     {"at", time},
                     {"step", to_string(entry.step)},
                     {"to", to_string(entry.to)},
                     {"buckets", buckets_json(entry.moving)},
                     {"by", entry.by},
                     {"note", entry.note}});
    rows.push_back({time, std::string{to_string(entry.step)}, std::string{to_string(entry.to)},
                    in_short(entry.moving), entry.by, entry.note});
  }
  const bucket_set moved = trail.empty() ? bucket_set{} : trail.back().moved;
  print_result(call, {{"steps", steps}, {"new_side", buckets_json(moved)}}, {},
               fmt::format("{}the new side owns {}\n", trail.empty() ? "" : tabulate(rows) + "\n",
                           moved.empty() ? "no bucket" : in_short(moved)));
  return exit_status::done;
}

std::set<std::string> choose_units(job_pair& jobs, const table_choice& only) {
  std::set<std::string> chosen;
  std::map<std::string, table_name> left_out;
  for (const job_target& each : jobs.open(sync_side::old_side).targets) {
    for (const table* bound : each.tables->tables()) {
      const bucketing& terms = bound->buckets->terms;
      if (terms.owner != tenure::by_bucket)
        continue;
      if (only.covers(bound->name, each.tables->names()))
        chosen.insert(terms.unit);
      else
        left_out.try_emplace(terms.unit, bound->name);
    }
  }
  if (chosen.empty())
    throw failure{{.what = "--tables names no table that can move",
                   .effect = "no bucket moves",
                   .fix = "write the names as `penstock check` shows them"}};
  for (const std::string& unit : chosen)
    if (left_out.contains(unit))
      throw failure{{.what = fmt::format(
                         "--tables leaves out {}, which moves with the other tables of unit {}",
                         to_string(left_out.at(unit)), unit),
                     .effect = "no bucket moves",
                     .fix = "name it too, or give its rule another `unit` in both jobs"}};
  return chosen;
}

class cutover {
public:
  cutover(const invocation& call, const cutover_options& options, const std::stop_token& stop)
      : options_{&options}, jobs_{std::make_shared<job_pair>(call)}, crew_{jobs_, stop},
        trail_{crew_.read_trail()}, steps_{crew_, trail_.empty() ? move_entry{} : trail_.back()},
        to_{options.rollback ? sync_side::old_side : sync_side::new_side} {}

  [[nodiscard]] const std::vector<move_entry>& trail() const { return trail_; }

  void run() {
    try {
      options_->force ? force() : move();
    } catch (const failure& trouble) {
      problems_.push_back(trouble.problem());
      outcome_ = steps_.last().is_finished() || options_->dry_run ? "refused" : "failed";
      if (outcome_ == "failed")
        warn("the move is unfinished",
             "its buckets may be closed on both sides until `penstock cutover` has run again");
    }
  }

  [[nodiscard]] exit_status report(const invocation& call) const {
    const pair_crew::account& account = crew_.outcome();
    json last_safe = json::object();
    std::string text = summary();
    for (const auto& [partition, point] : account.last_safe) {
      last_safe[to_string(partition)] = point.passage.since;
      text += printable(fmt::format("last safe: {} before offset {}", to_string(partition),
                                    point.passage.since)) +
              "\n";
    }
    print_problems(problems_);
    print_result(call,
                 {{"outcome", outcome_},
                  {"from", to_string(opposite(to_))},
                  {"to", to_string(to_)},
                  {"buckets", buckets_json(moving_)},
                  {"paused_ms", account.paused ? json(account.paused->count()) : json()},
                  {"started_process", account.started ? json(*account.started) : json()},
                  {"last_safe", last_safe}},
                 problems_, text);
    if (!has_errors(problems_))
      return exit_status::done;
    if (account.met_rows)
      return exit_status::rows_held;
    return outcome_ == "refused" ? exit_status::refused : exit_status::failed;
  }

private:
  void move() {
    if (!options_->dry_run)
      steps_.recover();
    else if (!steps_.last().is_finished())
      warn("the last cut-over is unfinished", "it is finished or aborted first");

    move_request asked{to_, options_->percent, options_->allowed};
    if (!options_->tables.empty())
      asked.units = choose_units(*jobs_, {options_->tables});
    moving_ = choose_buckets(jobs_->plan_of(sync_side::old_side).rules, steps_.last().moved, asked);
    if (moving_.empty())
      return;

    bucket_set moved_then;
    std::ranges::set_symmetric_difference(steps_.last().moved, moving_,
                                          std::inserter(moved_then, moved_then.end()));
    crew_.check_readiness(to_, moved_then);
    outcome_ = options_->dry_run ? "planned" : "moved";
    if (auto why = options_->dry_run ? std::nullopt : steps_.move(to_, moving_)) {
      problems_.push_back(std::move(*why));
      outcome_ = crew_.outcome().paused ? "aborted" : "refused";
    }
  }

  void force() {
    moving_ = steps_.forced_buckets();
    if (moving_.empty())
      return;
    outcome_ = options_->dry_run ? "planned" : "moved";
    if (!options_->dry_run)
      steps_.force_back();
    warn("the rollback is forced",
         "writes on the new side that had not reached the stream are not on the old side");
    if (steps_.last().is_forced)
      warn("the new side is not closed",
           "keep applications away from it until `penstock cutover --rollback` has closed it");
  }

  void warn(std::string what, std::string effect) {
    problems_.push_back(
        {.what = std::move(what), .effect = std::move(effect), .level = severity::warning});
  }

  [[nodiscard]] std::string summary() const {
    const std::string what =
        fmt::format("{} to the {} side: {}", count_of(std::ssize(moving_), "bucket"),
                    to_string(to_), in_short(moving_));
    const auto& paused = crew_.outcome().paused;
    const std::string pause =
        paused ? fmt::format("their writes were stopped for {} ms\n", paused->count()) : "";
    if (outcome_ == "moved")
      return fmt::format("moved {}\n{}", what, pause);
    if (outcome_ == "aborted")
      return fmt::format("aborted; the {} side has its buckets again\n{}", to_string(opposite(to_)),
                         pause);
    if (outcome_ == "unchanged")
      return fmt::format("nothing moves; the new side owns {}\n{}",
                         steps_.last().moved.empty() ? "no bucket" : in_short(steps_.last().moved),
                         options_->percent ? "--percent rounds down to whole buckets, and lowers "
                                             "the share only with --rollback\n"
                                           : "");
    if (outcome_ != "planned")
      return {};
    return fmt::format(
        "would move {}\nwould stop their writes {}; hooks: {}\nnothing was changed\n", what,
        options_->force ? "until the stream is applied"
                        : fmt::format("for at most {} ms", jobs_->terms().budget.count()),
        jobs_->terms().hooks.empty()
            ? "none"
            : fmt::to_string(fmt::join(std::views::keys(jobs_->terms().hooks), ", ")));
  }

  const cutover_options* options_;
  std::shared_ptr<job_pair> jobs_;
  pair_crew crew_;
  std::vector<move_entry> trail_;
  switchover steps_;
  sync_side to_;

  bucket_set moving_;
  std::string outcome_ = "unchanged";
  std::vector<diagnostic> problems_;
};

} // namespace

exit_status cutover_command(const invocation& call, const cutover_options& options) {
  attendant minder;
  std::optional<cutover> work;
  try {
    minder.attend([&] { work.emplace(call, options, minder.stop_token()); });
  } catch (const failure& refused) {
    return give_up(call, std::vector{refused.problem()});
  }
  if (options.history)
    return show_history(call, work.value().trail());
  minder.attend([&] { work.value().run(); });
  return work.value().report(call);
}

} // namespace penstock
