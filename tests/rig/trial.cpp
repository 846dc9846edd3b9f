#include "tests/rig/trial.hpp"

#include "connectors/registry.hpp"

#include <absl/strings/str_split.h>
#include <fmt/core.h>
#include <nlohmann/json.hpp>

namespace penstock::test {

trial::trial(const std::string& engine, const lines& definitions) : target{engine} {
  for (const std::string& definition : definitions)
    target.run(definition);
  for (const char* file : {"p0", "p1", "p2"})
    folder.write(file, "");
}

void trial::send(int partition, const std::string& message) {
  folder.append(fmt::format("p{}", partition), message + "\n");
}

std::filesystem::path trial::write_job_file() {
  const std::string stream =
      input.empty() ? "" : fmt::format("[stream]\n{}\nformat = \"{}\"", input, format);
  return folder.write(unique_name() + ".toml",
                      fmt::format(R"(name = "{0}"
{1}
{2}
[targets.new]
url = "{3}"
{4}
[[tables]]
from = "{5}"
to = "{0}.{{table}}"
{6}
)",
                                  target.name(), settings, stream, url,
                                  lanes ? fmt::format("lanes = {}", *lanes) : "", from, rules));
}

std::unique_ptr<process> trial::start(const std::string& command, const std::string& options) {
  lines arguments = absl::StrSplit(command, ' ');
  arguments.push_back(write_job_file());
  for (const auto word : absl::StrSplit(options, ' ', absl::SkipEmpty{}))
    arguments.emplace_back(word);
  return std::make_unique<process>(arguments, variables);
}

ending trial::command(const std::string& command, const std::string& options) {
  return start(command, options)->finish();
}

nlohmann::json trial::status() {
  return nlohmann::json::parse(command("status", "--json").out);
}

lines trial::rows(const std::string& table) {
  return target.run("SELECT * FROM " + table + " ORDER BY 1");
}

std::int64_t trial::checkpointed() const {
  const auto opened = open_target(target.address(), target.name());
  std::int64_t total = 0;
  if (opened->is_prepared())
    for (const auto& [partition, point] : opened->store().read_checkpoints())
      total += point.resume_at.offset;
  return total;
}

} // namespace penstock::test
