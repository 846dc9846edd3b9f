#include "app/replay/review.hpp"
#include "replay/trend.hpp"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

namespace penstock {
namespace {

constexpr std::array standings{sql_standing::regressed, sql_standing::open, sql_standing::not_seen,
                               sql_standing::fixed, sql_standing::ok};
constexpr std::size_t rounds_in_text = 4;

using standing_counts = std::map<sql_standing, std::int64_t>;

json or_null(const std::optional<std::int64_t>& figure) {
  return figure ? json(*figure) : json();
}

json trend_json(const sql_trend& given) {
  json points = json::array();
  for (const auto& each : given.points)
    points.push_back(each ? json{{"verdict", to_string(each->verdict)},
                                 {"runs", each->runs},
                                 {"old_mean_us", or_null(each->old_mean_us)},
                                 {"new_mean_us", or_null(each->new_mean_us)}}
                          : json());
  json unsettled = json::array();
  for (const sql_verdict each : given.unsettled)
    unsettled.push_back(to_string(each));
  return {{"sql_id", given.sql_id},
          {"standing", to_string(given.standing)},
          {"unsettled", std::move(unsettled)},
          {"group", given.group.name},
          {"owner", given.group.owner},
          {"tables", given.tables},
          {"text", given.text},
          {"added_us", given.added_us},
          {"points", std::move(points)}};
}

std::string point_text(const std::optional<sql_trend::point>& given) {
  if (!given)
    return "not seen";
  if (given->verdict != sql_verdict::ok && given->verdict != sql_verdict::slower)
    return in_words(to_string(given->verdict));
  return (given->verdict == sql_verdict::slower ? "slower: " : "") +
         spell_time(given->new_mean_us.value_or(0));
}

std::string list_trends(std::span<const sql_trend* const> all, const review& opened) {
  const std::size_t count = std::min(opened.labels.size(), rounds_in_text);
  text_rows rows{{"SQL ID", "STANDING", "OWNER"}};
  std::ranges::copy(std::span{opened.labels}.last(count), std::back_inserter(rows[0]));
  rows[0].emplace_back("TEMPLATE");
  standing_counts listed;
  for (const sql_trend* each : all) {
    if (!each->has_ever_regressed || std::cmp_greater(++listed[each->standing], opened.shown()))
      continue;
    rows.push_back({each->sql_id, in_words(to_string(each->standing)), each->group.owner});
    std::ranges::transform(std::span{each->points}.last(count), std::back_inserter(rows.back()),
                           point_text);
    rows.back().push_back(shortened(each->text));
  }
  return rows.size() > 1 ? tabulate(rows) + "\n" : "";
}

json counts_json(standing_counts counts) {
  json made = json::object();
  for (const sql_standing each : standings)
    made[std::string{to_string(each)}] = counts[each];
  return made;
}

std::string add_owners(json& result, std::span<const sql_trend* const> all) {
  std::map<std::string, standing_counts> by_owner;
  std::map<std::string, std::int64_t> unsettled;
  for (const sql_trend* each : all) {
    ++by_owner[each->group.owner][each->standing];
    unsettled[each->group.owner] += each->unsettled.empty() ? 0 : 1;
  }
  text_rows rows{{"OWNER", "STILL TO FIX", "REGRESSED", "OPEN", "NOT SEEN", "FIXED", "OK"}};
  result["owners"] = json::array();
  for (auto& [owner, counts] : by_owner) {
    result["owners"].push_back(
        {{"owner", owner}, {"unsettled", unsettled[owner]}, {"standings", counts_json(counts)}});
    rows.push_back({owner.empty() ? "(nobody)" : owner, std::to_string(unsettled[owner])});
    for (const sql_standing each : standings)
      rows.back().push_back(std::to_string(counts[each]));
  }
  return by_owner.size() > by_owner.count("") ? tabulate(rows) + "\n" : "";
}

void write_csv(const std::filesystem::path& path, const json& statements,
               const std::vector<std::string>& labels) {
  std::vector<std::string> places{"sql_id", "standing", "unsettled", "group",
                                  "owner",  "tables",   "text"};
  json flat = statements;
  for (std::size_t round = 0; round < labels.size(); ++round) {
    const std::string name = "round " + labels[round];
    for (const char* figure : {"verdict", "runs", "old_mean_us", "new_mean_us"})
      places.push_back(name + "/" + figure);
    for (json& each : flat) {
      json point = each["points"][round];
      each[name] = point.is_null() ? json{{"verdict", "not_seen"}} : std::move(point);
    }
  }
  write_table(path, places, flat);
}

exit_status compare(const invocation& call, review& opened) {
  trend_chain chain{opened.options->limit};
  json result{{"rounds", json::array()}};
  bool is_complete = false;
  for (const std::string& label : opened.labels) {
    const replay_round next = opened.store->load(label);
    chain.add(next, opened.owners);
    result["rounds"].push_back(as_json(next.heading));
    is_complete = next.heading.is_complete;
  }
  std::vector<const sql_trend*> all = chain.ranked();
  std::erase_if(all, [&](const sql_trend* each) { return !opened.is_wanted(each->group); });
  standing_counts counts;
  json statements = json::array();
  for (const sql_trend* each : all) {
    ++counts[each->standing];
    statements.push_back(trend_json(*each));
  }
  if (!opened.options->csv.empty())
    write_csv(opened.options->csv, statements, opened.labels);

  result["sql_ids"] = all.size();
  result["standings"] = counts_json(counts);
  std::vector<std::string> parts;
  parts.reserve(standings.size());
  for (const sql_standing each : standings)
    parts.push_back(fmt::format("{} {}", counts[each], in_words(to_string(each))));
  std::string text = list_trends(all, opened) + add_owners(result, all);
  text += fmt::format("{} over {}: {}\n", count_of(std::ssize(all), "SQL id"),
                      count_of(std::ssize(opened.labels), "round"), fmt::join(parts, ", "));
  result["statements"] = std::move(statements);
  opened.publish(call, std::move(result), "trendView", text);

  if (counts[sql_standing::regressed] + counts[sql_standing::open] > 0)
    return exit_status::rows_held;
  const bool is_settled = std::ranges::all_of(all, [](const sql_trend* each) {
    return each->unsettled.empty() &&
           (!each->points.back() || each->points.back()->verdict != sql_verdict::unchecked);
  });
  const bool shows_much = std::ranges::any_of(all, [&](const sql_trend* each) {
    return each->standing >= sql_standing::fixed &&
           (!each->tables.empty() || counts[sql_standing::not_seen] == 0);
  });
  return is_complete && is_settled && shows_much ? exit_status::done : exit_status::failed;
}

} // namespace

exit_status replay_compare_command(const invocation& call, const review_options& options) {
  return with_review(call, options, compare);
}

} // namespace penstock
