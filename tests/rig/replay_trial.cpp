#include "tests/rig/replay_trial.hpp"

#include <absl/strings/str_split.h>
#include <fmt/core.h>
#include <nlohmann/json.hpp>

namespace penstock::test {
namespace {

void require_success(const ending& end) {
  if (end.status != 0)
    throw std::runtime_error{fmt::format("exit status {}: {}{}", end.status, end.out, end.err)};
}

} // namespace

bool has_replay_servers() {
  return server("mysql") && server("mariadb");
}

replay_trial::replay_trial(const std::string& old_engine, const std::string& new_engine)
    : old_side{old_engine}, new_side{new_engine} {}

void replay_trial::on_both(const std::string& sql) {
  old_side.run(sql);
  new_side.run(sql);
}

void replay_trial::log(const std::string& sql, int session, int at_ms) {
  log_ += fmt::format("2026-04-02T09:{:02}:{:02}.{:03}Z\t{:5} Query\t{}\n", at_ms / 60'000,
                      at_ms / 1000 % 60, at_ms % 1000, session, sql);
}

void replay_trial::parse() {
  require_success(process{{"replay", "parse", folder.write("general.log", std::exchange(log_, {})),
                           "--out", capture, "--database", old_side.name()}}
                      .finish());
}

lines replay_trial::words_for(const std::string& command, const lines& rest) {
  lines words = absl::StrSplit(command, ' ');
  words.push_back(folder.write("job.toml", fmt::format(R"(name = "{0}"
[sources.old]
url = "{1}"
[targets.new]
url = "{2}"
[[tables]]
from = "{3}.*"
to = "{0}.{{table}}"
{4}
)",
                                                       new_side.name(), old_side.url(),
                                                       new_side.url(), old_side.name(), settings)));
  words.insert(words.end(), rest.begin(), rest.end());
  return words;
}

ending replay_trial::command(const std::string& name, const lines& rest) {
  return process{words_for(name, rest)}.finish();
}

void replay_trial::play(const lines& options) {
  lines rest{capture, "--on", "old,new", "--speed", "max"};
  rest.insert(rest.end(), options.begin(), options.end());
  require_success(command("replay run", rest));
}

nlohmann::json replay_trial::report(const lines& options) {
  lines rest = options;
  rest.emplace_back("--json");
  const ending end = command("replay report", rest);
  auto result = nlohmann::json::parse(end.out);
  result["exit_status"] = end.status;
  for (const auto& each : result.value("statements", nlohmann::json::array()))
    result["by_text"][each.at("text").get<std::string>()] = each;
  return result;
}

} // namespace penstock::test
