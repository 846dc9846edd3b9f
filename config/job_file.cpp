#include "config/job_file.hpp"

#include "config/http_keys.hpp"
#include "config/sections.hpp"
#include "config/url.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <limits>

namespace penstock {
namespace {

/// The target spends a tenth less on a row than with 4,000, and no less with more.
constexpr std::size_t copy_chunk_rows = 10'000;

endpoint default_target(const std::string& job_name, const setting& root) {
  endpoint target = parse_url("sqlite:" + job_name + ".db", root.file().folder());
  target.name = "default";
  target.location = root.location();
  return target;
}

job read_job(job_document& file, const script_compiler& compile) {
  const setting root{file, "", file.root()};
  const section keys{root, section_kind::top};
  job result;
  keys.require("name", R"(name = "JOB")",
               [&](const setting& given) { result.name = given.name(); });
  result.state_dir = file.folder() / "var" / result.name;
  keys.read("state_dir", [&](const setting& given) { result.state_dir = given.path(); });
  keys.read("max_held", [&](const setting& given) {
    result.max_held = given.integer(0, std::numeric_limits<std::int64_t>::max());
  });

  result.http = read_http(keys);
  keys.read("sources", [&](const setting& given) {
    result.sources = read_endpoints(given, section_kind::source);
  });
  keys.read("targets", [&](const setting& given) {
    result.targets = read_endpoints(given, section_kind::target);
  });
  if (result.targets.empty())
    result.targets = {default_target(result.name, root)};
  read_streams(keys, result);
  read_sync(keys, result);

  rule_terms terms{.plan = &result, .compile = compile};
  keys.read("lookups", [&](const setting& given) { terms.lookups = read_lookups(given); });
  keys.read("ddl", [&](const setting& given) { terms.ddl = read_ddl_policy(given); });
  result.rules = read_rules(keys, terms);
  keys.read("verify",
            [&](const setting& given) { result.verify = read_verify(given, keys.has("sources")); });
  result.copy = result.verify;
  result.copy.chunk_rows = copy_chunk_rows;
  keys.read("copy", [&](const setting& given) { read_copy(given, result.copy); });
  keys.read("replay", [&](const setting& given) { result.replay = read_replay(given, result); });
  if (!keys.has("tables") && !keys.has("pipelines"))
    file.report(file.root().source().begin, "the job has no [[tables]] rule",
                R"(add [[tables]], and below it from = "DATABASE.*")");
  return result;
}

} // namespace

std::optional<job> read_job_file(const std::filesystem::path& file, const environment& variables,
                                 std::vector<diagnostic>& problems, const script_compiler& compile,
                                 const std::optional<std::string>& text) {
  try {
    job_document parsed{file, variables, text};
    job result = read_job(parsed, compile);
    const std::vector<diagnostic> found = parsed.problems();
    problems.insert(problems.end(), found.begin(), found.end());
    return has_errors(found) ? std::nullopt : std::optional{std::move(result)};
  } catch (const failure& unreadable) {
    problems.push_back(unreadable.problem());
    return std::nullopt;
  }
}

} // namespace penstock
