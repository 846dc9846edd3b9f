#include "config/job_file.hpp"

#include "config/sections.hpp"
#include "config/url.hpp"

#include <absl/strings/ascii.h>
#include <fmt/core.h>

#include <algorithm>
#include <limits>

namespace penstock {
namespace {

constexpr std::size_t max_name_length = 64;

std::string read_name(const setting& given) {
  std::string name = given.text();
  const auto is_allowed = [](unsigned char letter) {
    return absl::ascii_isalnum(letter) || letter == '.' || letter == '_' || letter == '-';
  };
  if (name.size() > max_name_length || !std::ranges::all_of(name, is_allowed) || name == "." ||
      name == "..")
    given.refuse("cannot name both a Kafka group and a folder",
                 fmt::format("use up to {} ASCII letters, digits, dots, underscores and hyphens",
                             max_name_length));
  return name;
}

endpoint default_target(const std::string& job_name, const setting& root) {
  endpoint target = parse_url("sqlite:" + job_name + ".db", root.file().folder());
  target.name = "default";
  target.location = root.location();
  return target;
}

job read_job(document& file) {
  const setting root{file, "", file.root()};
  const section keys{root, section_kind::top};
  job result;
  keys.require("name", R"(name = "JOB")",
               [&](const setting& given) { result.name = read_name(given); });
  result.state_dir = file.folder() / "var" / result.name;
  keys.read("state_dir", [&](const setting& given) { result.state_dir = given.path(); });
  keys.read("max_held", [&](const setting& given) {
    result.max_held = given.integer(0, std::numeric_limits<std::int64_t>::max());
  });

  keys.read("stream", [&](const setting& given) { result.stream = read_stream(given); });
  keys.read("sources", [&](const setting& given) {
    result.sources = read_endpoints(given, section_kind::source);
  });
  keys.read("targets", [&](const setting& given) {
    result.targets = read_endpoints(given, section_kind::target);
  });
  if (result.targets.empty())
    result.targets = {default_target(result.name, root)};
  ddl_policy ddl = ddl_policy::stop;
  keys.read("ddl", [&](const setting& given) { ddl = read_ddl_policy(given); });
  keys.read("tables",
            [&](const setting& given) { result.rules = read_rules(given, ddl, result.targets); });
  keys.read("verify",
            [&](const setting& given) { result.verify = read_verify(given, keys.has("sources")); });
  if (!keys.has("tables"))
    file.report(file.root().source().begin, "the job has no [[tables]] rule",
                R"(add [[tables]], and below it from = "DATABASE.*")");
  return result;
}

} // namespace

std::optional<job> read_job_file(const std::filesystem::path& file, const environment& variables,
                                 std::vector<diagnostic>& problems) {
  try {
    document parsed{file, variables};
    job result = read_job(parsed);
    const std::vector<diagnostic> found = parsed.problems();
    problems.insert(problems.end(), found.begin(), found.end());
    return has_errors(found) ? std::nullopt : std::optional{std::move(result)};
  } catch (const failure& unreadable) {
    problems.push_back(unreadable.problem());
    return std::nullopt;
  }
}

} // namespace penstock
