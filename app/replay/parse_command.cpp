#include "app/replay/replay_commands.hpp"
#include "app/replay/review.hpp"
#include "config/job_file.hpp"
#include "config/time_zone.hpp"
#include "core/text.hpp"
#include "replay/capture.hpp"
#include "replay/traffic.hpp"

#include <fmt/core.h>
#include <nlohmann/json.hpp>

namespace penstock {
namespace {

[[noreturn]] void refuse(std::string what, std::string fix) {
  throw failure{
      {.what = std::move(what), .effect = "no capture was written", .fix = std::move(fix)}};
}

column_map read_columns(const std::vector<std::string>& pairs) {
  column_map columns;
  const std::map<std::string, std::string*> slots{{"sql", &columns.sql},
                                                  {"time", &columns.time},
                                                  {"session", &columns.session},
                                                  {"database", &columns.database},
                                                  {"shard", &columns.shard}};
  for (const std::string& pair : pairs) {
    const std::size_t sign = pair.find('=');
    const auto slot = slots.find(ascii_lower(trimmed(pair.substr(0, sign))));
    if (slot == slots.end() || sign >= pair.size() - 1 || !slot->second->empty())
      refuse(
          "--columns cannot use " + pair,
          "give sql=HEADING, and the same for any of time, session, database and shard, each once");
    *slot->second = trimmed(pair.substr(sign + 1));
  }
  if (columns.sql.empty())
    refuse("--columns does not say which has the SQL", "add sql=HEADING");
  return columns;
}

traffic_terms read_terms(const parse_options& options) {
  traffic_terms terms;
  std::set<std::filesystem::path> seen{
      std::filesystem::weakly_canonical(std::filesystem::absolute(options.out))};
  for (const std::string& log : options.logs) {
    const std::size_t sign = log.find('=');
    const bool is_named = sign != std::string::npos && is_plain_name(log.substr(0, sign));
    terms.files.push_back(is_named ? traffic_file{log.substr(0, sign), log.substr(sign + 1)}
                                   : traffic_file{"", log});
    if (terms.files.back().path.empty() ||
        !seen.insert(std::filesystem::weakly_canonical(
                         std::filesystem::absolute(terms.files.back().path)))
             .second)
      refuse(fmt::format("`{}` names no file, or one that is named twice, or as --out too", log),
             "name each file once");
  }
  if (!options.columns.empty())
    terms.columns = read_columns(options.columns);
  const auto zone = find_time_zone(options.time_zone);
  if (!zone)
    refuse("--time-zone names none that this machine knows", time_zone_advice);
  terms.time_zone = *zone;
  return terms;
}

struct parse_summary {
  template_census census;
  std::int64_t statements = 0;
  std::int64_t without_database = 0;
  log_counts counts;
};

void write_capture(const parse_options& options, parse_summary& summary,
                   std::vector<diagnostic>& problems) {
  const traffic_terms terms = read_terms(options);
  check_replaceable(options.out, "number");
  traffic logs{terms};
  capture_writer capture{options.out};
  while (logged_statement* each = logs.next()) {
    ++summary.statements;
    if (each->database.empty())
      each->database = options.database;
    const template_census::entry& its = summary.census.count(each->sql);
    if (each->database.empty() && !its.tables.empty() &&
        its.facts.tables.front().find('.') == std::string::npos)
      ++summary.without_database;
    capture.write(*each, its);
  }
  problems = logs.warnings();
  summary.counts = logs.counts();
  if (summary.statements == 0)
    refuse("the files have no statement",
           terms.columns
               ? "check that the export has rows"
               : "give general or slow logs of MySQL or MariaDB; for a CSV export, add --columns");
  capture.finish();
}

void add_warnings(const parse_summary& summary, std::vector<diagnostic>& problems) {
  const auto warn = [&](std::int64_t count, const char* what, const char* effect, const char* fix) {
    if (count > 0)
      problems.push_back({"", fmt::format("{}: {}", what, count_of(count, "statement")), effect,
                          fix, severity::warning});
  };
  warn(summary.without_database,
       "the log does not tell the database of sessions that began before it",
       "they will fail on both sides", "name it with --database");
  warn(summary.census.cut_statements(), "the text ends within quotes or a comment",
       "they will fail on both sides", "if the server has cut them, raise its limit on the length");
  warn(summary.census.with_placeholders(), "the text has ? in place of values",
       "they will not be replayed", "use a general log, which has the values");
}

using counts_by_name = std::vector<std::pair<std::string, std::int64_t>>;

counts_by_name most_first(const std::map<std::string, std::int64_t>& counts) {
  counts_by_name all(counts.begin(), counts.end());
  std::ranges::sort(all, {}, [](const auto& each) {
    return std::pair{-each.second, std::string_view{each.first}};
  });
  return all;
}

std::string add_counts(json& result, const char* key, const char* heading,
                       const counts_by_name& counts, std::size_t top) {
  text_rows rows{{heading, "STATEMENTS"}};
  result[key] = json::array();
  for (const auto& [name, count] : counts) {
    result[key].push_back({{"name", name}, {"statements", count}});
    if (rows.size() <= top)
      rows.push_back({name, std::to_string(count)});
  }
  return rows.size() > 1 ? tabulate(rows) + "\n" : "";
}

void report(const invocation& call, const parse_options& options, const parse_summary& summary,
            std::span<const diagnostic> problems) {
  const auto busiest = summary.census.busiest();
  json result{{"capture", options.out.string()},
              {"statements", summary.statements},
              {"sql_ids", busiest.size()},
              {"commands", summary.counts.commands},
              {"lines_not_understood", summary.counts.lines_not_understood}};
  std::map<std::string, std::int64_t> kinds;
  std::map<std::string, std::int64_t> tables;
  text_rows rows{{"SQL ID", "STATEMENTS", "TEMPLATE"}};
  json templates = json::array();
  for (const template_census::entry* each : busiest) {
    const template_facts& facts = each->facts;
    kinds[facts.kind] += each->count;
    for (const std::string& name : facts.tables)
      tables[name] += each->count;
    if (rows.size() > options.top)
      continue;
    rows.push_back({facts.sql_id, std::to_string(each->count), shortened(facts.text)});
    templates.push_back({{"sql_id", facts.sql_id},
                         {"statements", each->count},
                         {"kind", facts.kind},
                         {"tables", facts.tables},
                         {"text", facts.text}});
  }
  std::string text = add_counts(result, "kinds", "KIND", most_first(kinds), kinds.size());
  text += add_counts(result, "tables", "TABLE", most_first(tables), options.top);
  result["templates"] = std::move(templates);
  text += fmt::format("{}\nwrote {}: {} of {}; {}, {} not understood\n", tabulate(rows),
                      options.out.string(), count_of(summary.statements, "statement"),
                      count_of(std::ssize(busiest), "SQL id"),
                      count_of(summary.counts.commands, "other command"),
                      count_of(summary.counts.lines_not_understood, "line"));
  print_result(call, std::move(result), problems, text);
}

} // namespace

exit_status replay_parse_command(const invocation& call, const parse_options& options) {
  parse_summary summary;
  std::vector<diagnostic> problems;
  try {
    write_capture(options, summary, problems);
  } catch (const failure& refused) {
    problems.push_back(refused.problem());
    return give_up(call, problems);
  }
  add_warnings(summary, problems);
  print_problems(problems);
  report(call, options, summary, problems);
  return exit_status::done;
}

} // namespace penstock
