#include "app/verify_display.hpp"

#include "connectors/held_json.hpp"

#include <absl/time/clock.h>
#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <algorithm>
#include <array>
#include <ranges>

namespace penstock {
namespace {

constexpr std::size_t findings_in_text = 20;
constexpr std::array kinds{verdict::missing,    verdict::extra,     verdict::different,
                           verdict::duplicated, verdict::misplaced, verdict::unchecked};
/// With more, the text leaves out those that are equal.
constexpr std::size_t tables_in_text = 50;

json counts_json(verdict_counts counts) {
  json listed = json::object();
  for (const verdict kind : kinds)
    listed[std::string{to_string(kind)}] = counts[kind];
  return listed;
}

std::string place_of(const endpoint& address) {
  if (!address.file.empty())
    return address.file.string();
  return address.host + (address.port ? fmt::format(":{}", *address.port) : "");
}

/// A rule with shards stands for its tables, which may be thousands.
json name_sources(const table_pair& pair) {
  json names = json::array();
  const feeder* last = nullptr;
  for (const feeder* from : pair.feeders) {
    if (!from->by->shards)
      names.push_back(describe(*from));
    else if (last == nullptr || last->by != from->by || last->server != from->server)
      names.push_back(from->name.source + ":" + to_string(from->by->from));
    last = from;
  }
  return names;
}

void add_tables(const comparison& each, json& tables) {
  std::map<table_name, verdict_counts> counts;
  for (const finding& found : each.result.findings)
    ++counts[found.table][found.kind];
  for (std::size_t index = 0; index < each.asked.pairs.size(); ++index) {
    const table_pair& pair = each.asked.pairs[index];
    const bool is_counted = index < each.result.rows.size();

    json& entry = tables.emplace_back(
        json{{"target", each.asked.about.address.name},
             {"table", to_string(pair.destination().name)},
             {"sources", name_sources(pair)},
             {"method", is_counted ? to_string(pair.how) : "keys"},
             {"source_rows", is_counted ? json(each.result.rows[index].source) : json()},
             {"target_rows", is_counted ? json(each.result.rows[index].target) : json()},
             {"not_compared", pair.allowances}});
    entry.update(counts_json(counts[pair.destination().name]));
  }
}

std::string name_in(const json& result, const json& entry) {
  const std::string table = entry.at("table");
  return result.at("targets").size() > 1 ? entry.at("target").get<std::string>() + ":" + table
                                         : table;
}

std::string cell_of(const json& given) {
  if (given.is_string())
    return given;
  return given.is_null() ? "-" : given.dump();
}

} // namespace

json finding_json(const std::string& target, const finding& found) {
  return {{"target", target},
          {"table", to_string(found.table)},
          {"key", encode_values(name_key(found))},
          {"kind", to_string(found.kind)},
          {"columns", found.columns}};
}

json drift_json(const drift& found) {
  json keys = json::array();
  for (const row_key& key : found.keys | std::views::take(findings_in_text))
    keys.push_back(encode_values(
        name_key(finding{.key_columns = found.destination->key_columns(), .key = key})));
  return {{"copy", found.copy},
          {"applied", found.applied},
          {"rows", found.keys.size()},
          {"keys", keys}};
}

std::string drift_line(const json& entry) {
  return fmt::format("{} differs from {}, the copy that is applied, {}", cell_of(entry.at("copy")),
                     cell_of(entry.at("applied")),
                     entry.at("keys").empty()
                         ? "in its key's columns"
                         : fmt::format("in {}, such as {}", count_of(entry.at("rows"), "row"),
                                       to_text(entry.at("keys").at(0))));
}

json comparison_json(const comparisons& done) {
  constexpr std::array scopes{"all", "all", "changed", "known"};
  const exit_status status = done.status();
  const bool is_full = done.extent <= extent_of_check::rest;
  json result{
      {"job", done.job.plan->name},
      {"verdict", status == exit_status::rows_held ? "different" : "inconclusive"},
      {"scope", scopes.at(static_cast<std::size_t>(done.extent))},
      {"complete", done.job.passed()},
      {"finished_at", absl::FormatTime("%Y-%m-%dT%H:%M:%SZ", absl::Now(), absl::UTCTimeZone())},
      {"keys_compared", {}}};
  if (status == exit_status::done)
    result["verdict"] = "equal";
  result.update(counts_json(done.count()));
  for (const endpoint& address : done.job.plan->sources)
    result["sources"][address.name] = place_of(address);
  result.update({{"targets", json::object()},
                 {"tables", json::array()},
                 {"differences", json::array()},
                 {"drift", json::array()}});
  std::int64_t keys = 0;
  for (const comparison& each : done.targets) {
    const endpoint& address = each.asked.about.address;
    result["targets"][address.name] = place_of(address);
    keys += each.result.keys_compared;
    add_tables(each, result["tables"]);
    for (const finding& found : each.result.findings)
      result["differences"].push_back(finding_json(address.name, found));
    for (const drift& found : each.result.drifts)
      if (json entry = drift_json(found); std::ranges::count(result["drift"], entry) == 0)
        result["drift"].push_back(std::move(entry));
  }
  if (!is_full)
    result["keys_compared"] = keys;
  if (done.job.plan->sync)
    result["side"] = to_string(done.job.plan->sync->role.side);
  return result;
}

std::string verdict_line(const json& result) {
  std::vector<std::string> parts;
  for (const verdict kind : kinds)
    if (const std::int64_t count = result.at(std::string{to_string(kind)}); count > 0)
      parts.push_back(fmt::format("{} {}", count, to_string(kind)));
  if (!result.at("drift").empty())
    parts.push_back(count_of(std::ssize(result.at("drift")), "drifted global table"));
  if (!result.at("complete"))
    parts.emplace_back("not everything was compared");
  std::int64_t rows = 0;
  for (const json& entry : result.at("tables"))
    rows += entry.at("source_rows").is_null() ? 0 : entry.at("source_rows").get<std::int64_t>();
  const std::string scope = result.at("scope");
  if (result.contains("side"))
    parts.push_back(
        fmt::format("only what the {} side owns was compared", cell_of(result.at("side"))));
  return fmt::format("{}: {}{}{} of {}", cell_of(result.at("verdict")), fmt::join(parts, ", "),
                     parts.empty() ? "" : "; ",
                     scope == "all"
                         ? count_of(rows, "row")
                         : "only the " + count_of(result.at("keys_compared"), scope + " key"),
                     count_of(std::ssize(result.at("tables")), "table"));
}

text_table table_of_tables(const json& result) {
  text_table rows{{"TABLE", "METHOD", "SOURCE ROWS", "TARGET ROWS", "MISSING", "EXTRA", "DIFFERENT",
                   "DUPLICATED", "MISPLACED", "UNCHECKED"}};
  const json& all = result.at("tables");
  for (const json& entry : all) {
    const auto has_any = [&](verdict kind) { return entry.at(std::string{to_string(kind)}) > 0; };
    if (all.size() > tables_in_text && std::ranges::none_of(kinds, has_any))
      continue;
    auto& cells = rows.emplace_back(1, name_in(result, entry));
    for (const char* field : {"method", "source_rows", "target_rows"})
      cells.push_back(cell_of(entry.at(field)));
    for (const verdict kind : kinds)
      cells.push_back(cell_of(entry.at(std::string{to_string(kind)})));
  }
  if (const std::size_t left = all.size() + 1 - rows.size(); left > 0)
    rows.emplace_back(rows.front().size()).front() =
        count_of(static_cast<std::int64_t>(left), "table") + " with no finding";
  return rows;
}

text_table table_of_findings(const json& result, std::size_t most) {
  text_table rows{{"TABLE", "KEY", "FOUND", "COLUMNS"}};
  const json& all = result.at("differences");
  for (std::size_t index = 0; index < std::min(all.size(), most); ++index) {
    const std::vector<std::string> columns = all[index].at("columns");
    rows.push_back({name_in(result, all[index]), to_text(all[index].at("key")),
                    all[index].at("kind"), fmt::to_string(fmt::join(columns, ", "))});
  }
  if (all.size() > most)
    rows.push_back({fmt::format("and {} more", all.size() - most), "(--json has all)", "", ""});
  return rows;
}

std::vector<std::string> allowance_lines(const json& result) {
  std::vector<std::string> lines;
  for (const json& entry : result.at("tables"))
    for (const std::string allowance : entry.at("not_compared"))
      lines.push_back(fmt::format("{}: {}", name_in(result, entry), allowance));
  if (lines.size() > tables_in_text) {
    lines[tables_in_text] = fmt::format("other tables: see the {} more entries in --json",
                                        lines.size() - tables_in_text);
    lines.resize(tables_in_text + 1);
  }
  if (result.contains("side"))
    lines.emplace_back("any table: rows that the target's side owns, though they are counted; "
                       "verify the other job");
  return lines;
}

std::string comparison_text(const json& result) {
  std::string text = tabulate(table_of_tables(result)) + "\n";
  if (!result.at("differences").empty())
    text += tabulate(table_of_findings(result, findings_in_text)) + "\n";
  for (const json& entry : result.at("drift"))
    text += printable(drift_line(entry)) + "\n";
  for (const std::string& line : allowance_lines(result))
    text += "not compared in " + printable(line) + "\n";
  return text + verdict_line(result) + "\n";
}

} // namespace penstock
