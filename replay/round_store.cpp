#include "replay/round_store.hpp"

#include "config/job_file.hpp"
#include "config/output_file.hpp"
#include "replay/input_file.hpp"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

namespace penstock {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(sql_sample, number, sql, detail)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(side_figures, runs, errors, timeouts, aborted, skipped, min_us,
                                   mean_us, p95_us, p99_us, max_us, slowest, failed)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(statement_figures, sql_id, kind, text, database, tables,
                                   unpruned, old_side, new_side, incompatible, compared, different,
                                   reordered, not_comparable, differing)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(server_record, name, version, took_writes, settings)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(pace_record, sent, late, client_lag_ms, server_lag_ms)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(side_record, servers, seconds, pacing, skipped)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(round_heading, label, started_at, penstock_version, is_complete,
                                   capture, capture_statements, speed, timeout_ms, hashed, allowed,
                                   old_side, new_side)

namespace {

using nlohmann::json;

constexpr int format_version = 1;
constexpr const char* extension = ".jsonl";

std::string line_of(const json& given) {
  return given.dump(-1, ' ', false, json::error_handler_t::replace) + "\n";
}

replay_round read_round(const std::filesystem::path& path, bool with_statements) {
  input_file file{path};
  replay_round found;
  try {
    const json first = json::parse(file.next_line().value_or(""));
    if (first.at("format") != format_version)
      file.refuse("the round is of a format that this release does not know",
                  "use a later release");
    first.get_to(found.heading);
    for (std::size_t left = with_statements ? first.at("sql_ids").get<std::size_t>() : 0; left > 0;
         --left)
      json::parse(file.next_line().value_or("")).get_to(found.statements.emplace_back());
  } catch (const json::exception&) { // Its message may quote a statement.
    file.refuse("this is no round of a replay, or it is cut short", "copy it again, or remove it");
  }
  found.heading.label = path.stem();
  return found;
}

} // namespace

std::filesystem::path round_store::file_of(const std::string& label) const {
  if (!is_plain_name(label))
    throw failure{{.what = "that label cannot name a round",
                   .effect = "nothing was done",
                   .fix = plain_name_advice}};
  return folder_ / (label + extension);
}

std::vector<std::string> round_store::list() const {
  std::multimap<std::string, std::string> by_time;
  if (std::filesystem::exists(folder_))
    for (const auto& each : std::filesystem::directory_iterator{folder_})
      if (each.path().extension() == extension)
        by_time.emplace(read_round(each.path(), false).heading.started_at, each.path().stem());
  std::vector<std::string> labels;
  for (const auto& [time, label] : by_time)
    labels.push_back(label);
  return labels;
}

replay_round round_store::load(const std::string& label) const {
  if (!std::filesystem::exists(file_of(label)))
    throw failure{{folder_.string(), "there is no round with the label " + label,
                   "nothing was reported",
                   fmt::format("give one of: {}", fmt::join(list(), ", "))}};
  return read_round(file_of(label), true);
}

void round_store::make_room(const std::string& label) const {
  if (std::filesystem::exists(file_of(label)))
    throw failure{{file_of(label).string(), "a round has that label already", "nothing was sent",
                   "give another --label, or remove that file"}};
  std::filesystem::create_directories(folder_);
  const output_file trial{file_of(label)};
}

void round_store::save(const replay_round& made) const {
  output_file file{file_of(made.heading.label)};
  json first = made.heading;
  first["format"] = format_version;
  first["sql_ids"] = made.statements.size();
  file.write(line_of(first));
  for (const statement_figures& each : made.statements)
    file.write(line_of(each));
  file.finish();
}

nlohmann::ordered_json as_json(const round_heading& given) {
  return json(given);
}

nlohmann::ordered_json as_json(const statement_figures& given) {
  return json(given);
}

} // namespace penstock
