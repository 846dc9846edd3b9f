// Help, completion, the man page and the log.
#include "tests/rig/trial.hpp"
#include "tests/support/catch.hpp"

#include <absl/strings/str_join.h>
#include <absl/strings/str_split.h>
#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include <csignal>
#include <iomanip>
#include <map>
#include <sstream>

namespace penstock::test {
namespace {

lines split(const std::string& text, char separator) {
  return absl::StrSplit(text, separator, absl::SkipEmpty{});
}

ending shell(const std::string& script, const lines& variables = {}) {
  return process{{"-c", script}, variables, "/bin/bash"}.finish();
}

/// The lines from a heading to the next blank one.
lines paragraph(const std::string& help, const std::string& heading) {
  const std::size_t start = help.find("\n" + heading + "\n");
  if (start == std::string::npos)
    return {};
  const std::size_t first = start + heading.size() + 2;
  return split(help.substr(first, help.find("\n\n", first) - first), '\n');
}

/// By the words of each command, and of the program itself.
std::map<lines, std::string> all_help() {
  std::map<lines, std::string> all{{lines{}, ""}};
  for (auto& [path, help] : all) { // What is added sorts after its parent.
    lines words = path;
    words.emplace_back("--help");
    help = process{words}.finish().out;
    for (const std::string& line : paragraph(help, "Subcommands:")) {
      words.back() = split(line, ' ').at(0);
      if (!line.starts_with("   "))
        all.try_emplace(words);
    }
  }
  return all;
}

TEST_CASE("each command's help has an example that the command takes") {
  const auto all = all_help();
  REQUIRE(all.contains({"held", "drop"}));
  const scratch_folder folder;
  for (const auto& [path, help] : all) {
    const std::string example = paragraph(help, "Example:").at(0);
    CAPTURE(example);
    REQUIRE(example.starts_with("  penstock " + absl::StrJoin(path, " ")));
    std::istringstream typed{example.substr(0, example.find_first_of("|>"))};
    lines words;
    for (std::string word; typed >> std::quoted(word, '\'');)
      words.push_back(word);
    words.erase(words.begin());
    std::ranges::replace(words, std::string{"general.log"}, std::string{"job.toml"});
    if (std::ranges::count(words, "job.toml") == 0) {
      CHECK(process{words}.finish().status == 0);
      continue;
    }
    // With a folder for its file, it gets past its options and reaches no server.
    std::ranges::replace(words, std::string{"job.toml"}, folder.path().string());
    words.emplace_back("--json");
    const ending refused = process{words}.finish();
    CHECK(refused.status == 2);
    CHECK_THAT(refused.out, mentions(R"("problems")"));
  }
}

TEST_CASE("bash completes commands and their options, and leaves files to the shell") {
  scratch_folder folder;
  const std::string script = folder.write("script", process{{"completion", "bash"}}.finish().out);
  const auto offers = [&](const std::string& typed) {
    const ending end = shell(fmt::format(
        R"(source '{}'; COMP_WORDS=(penstock {}); COMP_CWORD=$((${{#COMP_WORDS[@]}} - 1))
           _penstock; echo -n "${{COMPREPLY[*]}}")",
        script, typed));
    CHECK(end.err.empty());
    return end.out;
  };
  CHECK(offers("ver") == "verify");
  CHECK(offers("held ''") == "list retry drop --help");
  CHECK(offers("run job.toml --un") == "--until-end");
  CHECK(offers("held drop job.toml --a") == "--apply --all");
  CHECK(offers("run ''").empty());
  CHECK(offers("completion b") == "bash");
}

TEST_CASE("the man page has every command, and renders without a warning") {
  if (!tool("groff"))
    return;
  scratch_folder folder;
  const std::string page = folder.write("page", process{{"manual"}}.finish().out);
  const ending rendered = shell(fmt::format("groff -man -ww -Tutf8 -P-cbou '{}'", page));
  CHECK(rendered.status == 0);
  CAPTURE(rendered.err);
  CHECK(rendered.err.empty());
  for (const auto& [path, help] : all_help())
    CHECK_THAT(rendered.out, mentions("penstock " + absl::StrJoin(path, " ")));
}

TEST_CASE("with --log-format json, each line of standard error is a JSON object") {
  trial job{"sqlite", {"CREATE TABLE t (id INT PRIMARY KEY)"}};
  job.send(0, insert("t", R"({"id":"1"})"));
  const auto node = job.start("run", "--log-format json --verbose --http 127.0.0.1:0");
  REQUIRE(eventually([&] { return job.rows("t") == lines{"1"}; }));
  node->signal(SIGTERM);
  lines logs{node->finish().err};
  job.send(1, "{ not \"JSON\" \xFF");
  logs.push_back(job.command("run", "--log-format json --until-end").err);
  logs.push_back(job.command("verify", "--log-format json").err);
  job.settings = "lanes = \"\n";
  logs.push_back(job.command("check", "--log-format json").err);
  for (const std::string& log : logs) {
    CAPTURE(log);
    CHECK_FALSE(log.empty());
    for (const std::string& line : split(log, '\n')) {
      const auto entry = nlohmann::json::parse(line, nullptr, false);
      CHECK((entry.contains("time") && entry.contains("level") && entry.contains("message")));
    }
  }
}

TEST_CASE("an error is in colour only on a terminal, and not under NO_COLOR") {
  const scratch_folder folder;
  const std::string file = folder.path() / "absent.toml";
  CHECK_THAT(process({"check", file}).finish().err, mentions("error") && !mentions("\033"));
  if (!tool("script"))
    return;
  // Only the rig knows where the program is.
  const process idle{{"console", file, "--http", "127.0.0.1:0"}};
  const auto on_terminal = [&](const std::string& no_colour) {
    return shell(fmt::format("script -qc '/proc/{}/exe check {}' /dev/null </dev/null", idle.id(),
                             file),
                 {"TERM=xterm", "NO_COLOR=" + no_colour})
        .out;
  };
  CHECK_THAT(on_terminal(""), mentions("\033[1;31merror"));
  CHECK_THAT(on_terminal("1"), mentions("error") && !mentions("\033"));
}

} // namespace
} // namespace penstock::test
