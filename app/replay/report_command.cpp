#include "app/replay/review.hpp"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

namespace penstock {
namespace {

struct judged {
  const statement_figures* figures;
  sql_verdict verdict;
  table_group group;
};

/// Those that have the regression, the worst first. One statement may have several.
std::vector<const judged*> list_of(sql_verdict regression, const std::vector<judged>& all,
                                   const slowness& limit) {
  const auto weight = [&](const judged* each) {
    return weight_of(regression, *each->figures, limit);
  };
  std::vector<const judged*> found;
  for (const judged& each : all)
    if (weight(&each) > 0)
      found.push_back(&each);
  std::ranges::sort(found, {}, [&](const judged* each) { return std::pair{-weight(each), each}; });
  return found;
}

/// The headings, and then what they say of this statement.
text_rows evidence_for(sql_verdict regression, const statement_figures& given) {
  const auto share = [](std::int64_t part, std::int64_t whole) {
    return fmt::format("{} of {}", part, whole);
  };
  const side_figures& before = given.old_side;
  const side_figures& after = given.new_side;
  switch (regression) {
  case sql_verdict::incompatible:
    return {{"RUNS", "ERROR"},
            {share(given.incompatible, after.runs), shortened(after.failed.detail)}};
  case sql_verdict::different:
    return {{"RESULTS", "CAPTURE ROW"},
            {share(given.different, given.compared), std::to_string(given.differing.number)}};
  case sql_verdict::timed_out:
    return {{"OLD", "NEW"},
            {share(before.timeouts + before.aborted, before.runs),
             share(after.timeouts + after.aborted, after.runs)}};
  default:
    return {{"ADDED", "RUNS", "OLD MEAN", "NEW MEAN", "NEW P99"},
            {spell_time(added_us(given)), std::to_string(after.runs), spell_time(before.mean_us),
             spell_time(after.mean_us), spell_time(after.p99_us)}};
  }
}

std::string section(std::string_view title, const std::vector<const judged*>& members,
                    std::size_t shown,
                    const std::function<text_rows(const statement_figures&)>& evidence) {
  text_rows rows;
  for (const judged* each : std::span{members}.first(std::min(shown, members.size()))) {
    text_rows own = evidence(*each->figures);
    own[0].insert(own[0].begin(), {"SQL ID", "OWNER"});
    own[0].emplace_back("TEMPLATE");
    own[1].insert(own[1].begin(), {each->figures->sql_id, each->group.owner});
    own[1].push_back(shortened(each->figures->text));
    rows.insert(rows.end(), own.begin() + (rows.empty() ? 0 : 1), own.end());
  }
  return rows.empty() ? "" : fmt::format("{}: {}\n{}\n", title, members.size(), tabulate(rows));
}

std::string add_lists(json& result, const std::vector<judged>& all, const review& opened) {
  std::string text;
  const auto add = [&](std::string_view name, std::string_view title,
                       const std::vector<const judged*>& members, const auto& evidence) {
    json& ids = result["lists"][std::string{name}] = json::array();
    for (const judged* each : members)
      ids.push_back(each->figures->sql_id);
    text += section(title, members, opened.shown(), evidence);
  };
  constexpr std::array titles{"Incompatible", "Different results", "Timed out", "Slower"};
  for (const sql_verdict each : regressions)
    add(to_string(each), titles.at(static_cast<std::size_t>(each)),
        list_of(each, all, opened.options->limit), std::bind_front(evidence_for, each));

  const auto those = [&](const std::function<bool(const judged&)>& matches) {
    std::vector<const judged*> found;
    for (const judged& each : all)
      if (matches(each))
        found.push_back(&each);
    return found;
  };
  const auto failure_of = [](const side_figures& side) {
    return text_rows{{"RUNS", "ERROR"}, {std::to_string(side.runs), shortened(side.failed.detail)}};
  };
  add("failing", "Failing on both sides",
      those([](const judged& each) { return each.verdict == sql_verdict::failing; }),
      [&](const statement_figures& given) { return failure_of(given.new_side); });
  add("unchecked", "Failing on the old side only",
      those([](const judged& each) { return each.verdict == sql_verdict::unchecked; }),
      [&](const statement_figures& given) { return failure_of(given.old_side); });
  add("unpruned", "Joins without the shard column",
      those([](const judged& each) { return !each.figures->unpruned.empty(); }),
      [](const statement_figures& given) {
        return text_rows{{"ON"}, {fmt::to_string(fmt::join(given.unpruned, ", "))}};
      });
  return text;
}

std::string add_groups(json& result, const std::vector<judged>& all, std::size_t shown) {
  struct totals {
    std::int64_t regressions = 0;
    std::int64_t added_us = 0;
    std::int64_t sql_ids = 0;
  };
  std::map<table_group, totals> by_group;
  for (const judged& each : all) {
    totals& own = by_group[each.group];
    own = {own.regressions + (is_regression(each.verdict) ? 1 : 0),
           own.added_us + added_us(*each.figures), own.sql_ids + 1};
  }
  std::vector<std::pair<table_group, totals>> ranked(by_group.begin(), by_group.end());
  std::ranges::sort(ranked, {}, [](const auto& each) {
    return std::tuple{-each.second.regressions, -each.second.added_us, each.first};
  });
  text_rows rows{{"TABLE GROUP", "OWNER", "SQL IDS", "REGRESSIONS", "ADDED"}};
  result["groups"] = json::array();
  for (const auto& [group, own] : ranked) {
    result["groups"].push_back({{"group", group.name},
                                {"owner", group.owner},
                                {"sql_ids", own.sql_ids},
                                {"regressions", own.regressions},
                                {"added_us", own.added_us}});
    if (rows.size() <= shown && own.regressions > 0)
      rows.push_back({group.name.empty() ? "(no table)" : group.name, group.owner,
                      std::to_string(own.sql_ids), std::to_string(own.regressions),
                      spell_time(own.added_us)});
  }
  return rows.size() > 1 ? tabulate(rows) + "\n" : "";
}

json statement_json(const judged& each) {
  json entry = as_json(*each.figures);
  entry["verdict"] = to_string(each.verdict);
  entry["added_us"] = added_us(*each.figures);
  entry["group"] = each.group.name;
  entry["owner"] = each.group.owner;
  return entry;
}

/// A column for each of these places in the JSON.
void write_csv(const std::filesystem::path& path, const json& statements) {
  std::vector<std::string> places{"sql_id",         "verdict",  "group",     "owner",
                                  "kind",           "tables",   "text",      "added_us",
                                  "incompatible",   "compared", "different", "reordered",
                                  "not_comparable", "unpruned"};
  for (const char* side : {"old_side", "new_side"})
    for (const char* figure :
         {"runs", "errors", "timeouts", "aborted", "skipped", "min_us", "mean_us", "p95_us",
          "p99_us", "max_us", "failed/detail", "slowest/sql", "slowest/detail"})
      places.push_back(fmt::format("{}/{}", side, figure));
  write_table(path, places, statements);
}

std::string results_line(const round_heading& heading, const std::vector<judged>& all) {
  statement_figures total;
  for (const judged& each : all) {
    total.compared += each.figures->compared;
    total.different += each.figures->different;
    total.reordered += each.figures->reordered;
    total.not_comparable += each.figures->not_comparable;
  }
  if (!heading.hashed)
    return "results: not compared, since the round had no --hash\n";
  return fmt::format("results: {} compared, {} different, {} in another order; {} not comparable\n",
                     total.compared, total.different, total.reordered, total.not_comparable);
}

exit_status report(const invocation& call, review& opened) {
  const review_options& options = *opened.options;
  replay_round found = opened.store->load(opened.labels.back());
  rank(found.statements, options.limit);
  std::vector<judged> all;
  std::map<sql_verdict, std::int64_t> counts;
  json statements = json::array();
  for (const statement_figures& each : found.statements) {
    if (table_group group = opened.owners.group_of(each); opened.is_wanted(group)) {
      ++counts[all.emplace_back(judged{&each, judge(each, options.limit), std::move(group)})
                   .verdict];
      statements.push_back(statement_json(all.back()));
    }
  }
  if (!options.csv.empty())
    write_csv(options.csv, statements);

  json result{
      {"round", as_json(found.heading)}, {"sql_ids", all.size()}, {"verdicts", json::object()}};
  std::vector<std::string> parts;
  for (const auto& [verdict, count] : counts) {
    result["verdicts"][std::string{to_string(verdict)}] = count;
    parts.push_back(fmt::format("{} {}", count, in_words(to_string(verdict))));
  }
  std::string text = add_lists(result, all, opened);
  text += add_groups(result, all, opened.shown()) + results_line(found.heading, all);
  text += fmt::format(
      "round {}{}: {}{}{}\n", found.heading.label, found.heading.is_complete ? "" : ", incomplete",
      count_of(std::ssize(all), "SQL id"), parts.empty() ? "" : ": ", fmt::join(parts, ", "));
  result["statements"] = std::move(statements);
  opened.publish(call, std::move(result), "reportView", text);

  if (!counts.empty() && is_regression(counts.begin()->first))
    return exit_status::rows_held;
  // A COMMIT goes well even where every query fails.
  const bool shows_much = std::ranges::any_of(all, [&](const judged& each) {
    return each.verdict == sql_verdict::ok &&
           (!each.figures->tables.empty() || !counts.contains(sql_verdict::failing));
  });
  return found.heading.is_complete && shows_much && !counts.contains(sql_verdict::unchecked)
             ? exit_status::done
             : exit_status::failed;
}

} // namespace

exit_status replay_report_command(const invocation& call, const review_options& options) {
  return with_review(call, options, report);
}

} // namespace penstock
