#include "tests/pipelines/job_trial.hpp"

#include "tests/support/catch.hpp"

#include <absl/strings/str_split.h>
#include <fmt/core.h>

#include <algorithm>

namespace penstock::test {

job_trial::job_trial() {
  for (const char* file : {"p0", "p1"})
    folder.write(file, "");
}

void job_trial::send(const std::string& message, int partition) {
  folder.append(fmt::format("p{}", partition), message + "\n");
}

std::unique_ptr<process> job_trial::start(const std::string& command, const std::string& options) {
  lines arguments = absl::StrSplit(command, ' ');
  arguments.push_back(folder.write("job.toml", fmt::format(R"(name = "{}"
[stream]
files = ["p0", "p1"]
format = "canal"
time_zone = "UTC"
[verify]
settle = "50ms"
{}
{}
)",
                                                           name, endpoints, rules)));
  for (const auto word : absl::StrSplit(options, ' ', absl::SkipEmpty{}))
    arguments.emplace_back(word);
  return std::make_unique<process>(arguments);
}

ending job_trial::command(const std::string& command, const std::string& options) {
  ending done = start(command, options)->finish();
  log += done.err;
  return done;
}

json job_trial::expect(int status, const std::string& command, const std::string& options) {
  const ending done = this->command(command, options + " --json");
  CAPTURE(command, options, done.out, done.err);
  REQUIRE(done.status == status);
  return json::parse(done.out);
}

lines job_trial::differences(const std::string& options) {
  const ending done = command("verify", "--json " + options);
  CAPTURE(options, done.out, done.err);
  const json result = json::parse(done.out);
  REQUIRE(result.contains("differences"));
  lines found;
  for (const json& each : result.at("differences")) {
    std::string table = each.at("table");
    if (const std::size_t at = table.find(name); at != std::string::npos)
      table.replace(0, at + name.size(), "NAME");
    std::string& line = found.emplace_back(
        fmt::format("{} {} {}", each.at("kind").get<std::string>(), table, each.at("key").dump()));
    for (const std::string column : each.at("columns"))
      line += " " + column;
  }
  CHECK(done.status == (found.empty() ? 0 : 1));
  std::ranges::sort(found);
  return found;
}

lines job_trial::held() {
  const ending done = command("held list", "--json");
  CAPTURE(done.out, done.err);
  const json result = json::parse(done.out);
  lines found;
  for (const json& each : result.at("rows"))
    found.push_back(each.at("reason").get<std::string>() + " " + each.at("key").dump());
  std::ranges::sort(found);
  return found;
}

std::string canal_table::message(const std::string& type, const json& row, const json& old) const {
  json whole{{"database", database},
             {"table", name},
             {"isDdl", false},
             {"type", type},
             {"pkNames", json::array({"id"})},
             {"data", json::array({row})}};
  for (const auto& [column, column_type] : columns)
    whole["mysqlType"][column] = column_type;
  if (!old.is_null())
    whole["old"] = json::array({old});
  return whole.dump();
}

std::string canal_table::definition() const {
  std::string text = fmt::format("CREATE TABLE {} (", name);
  for (const auto& [column, type] : columns)
    text += fmt::format("{} {} {}NULL, ", column, type, column == "id" ? "NOT " : "");
  return text + "PRIMARY KEY (id))";
}

} // namespace penstock::test
