#include "tests/migration/compared_trial.hpp"

#include "config/job_file.hpp"
#include "connectors/registry.hpp"
#include "migration/inquiry.hpp"

#include <absl/strings/str_split.h>
#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <algorithm>

namespace penstock::test {

compared_trial::compared_trial(const std::string& source_engine, const std::string& target_engine,
                               const lines& definitions)
    : sourced_trial{source_engine, target_engine, definitions} {
  input.clear();
  tune("");
}

void compared_trial::tune(const std::string& keys, const std::string& settle) {
  settings = fmt::format("state_dir = 'state'\n[verify]\nsettle = '{}'\n{}", settle, keys);
  list_source();
}

void compared_trial::on_both(const std::string& sql) {
  source.run(sql);
  target.run(sql);
}

void compared_trial::fill(const std::string& table, int count) {
  lines tuples;
  for (int id = 1; id <= count; ++id)
    tuples.push_back(fmt::format("({0}, {0})", id));
  on_both(fmt::format("INSERT INTO {} (id, n) VALUES {}", table, fmt::join(tuples, ",")));
}

lines compared_trial::differences(const std::string& options) {
  const ending done = command("verify", "--json " + options);
  CAPTURE(done.err);
  const auto result = nlohmann::ordered_json::parse(done.out);
  REQUIRE(result.contains("differences"));
  lines found;
  for (const auto& each : result.at("differences")) {
    std::string& line =
        found.emplace_back(each.at("kind").get<std::string>() + " " + each.at("key").dump());
    for (const std::string column : each.at("columns"))
      line += " " + column;
  }
  CHECK(done.status == (found.empty() ? 0 : 1));
  std::ranges::sort(found);
  return found;
}

std::unique_ptr<inquiry> compared_trial::open() {
  std::vector<diagnostic> problems;
  const job plan = read_job_file(write_job_file(), variable, problems).value();
  const auto link = open_target(plan.targets.at(0), plan.name);
  const auto tables = std::make_shared<const catalog>(
      plan.rules, link->describe(plan.rules), link->names(), partitioning::single, problems);
  return std::make_unique<inquiry>(subject{plan, plan.targets.at(0), plan.name, tables}, pace{{}});
}

void run_script(database& on, const std::string& sql) {
  for (const auto line : absl::StrSplit(sql, '\n', absl::SkipEmpty{}))
    if (line.substr(0, 2) != "--")
      on.run(std::string{line});
}

} // namespace penstock::test
