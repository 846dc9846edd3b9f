#include "app/commands.hpp"
#include "app/first_job.hpp"
#include "app/report.hpp"
#include "config/output_file.hpp"
#include "migration/table_pages.hpp"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <fstream>

namespace penstock {
namespace {

/// A job that takes in everything, so that the servers are opened as any job's are.
std::string probing_job(init_options given) {
  given.topics = given.topics.empty() ? std::vector<std::string>{"*"} : given.topics;
  given.format = given.format.empty() ? "debezium" : given.format;
  given.name = given.name.empty() ? "init" : given.name;
  given.databases = {"any"};
  return write_job({.given = given});
}

void look_around(first_job& found, const job& plan) {
  const endpoint& target = plan.targets.front();
  found.is_in_place = plan.sources.front().is_at(target);
  found.source_database = plan.sources.front().database;
  found.has_schemas = !target.database.empty();
  found.tables = list_all_tables(plan.sources.front(), found.given.databases);
  choose_input(found, plan.streams.empty() ? std::map<std::string, topic_sample>{}
                                           : sample_topics(plan.streams.front()));
  if (target.scheme == "sqlite") // An empty file is an empty database.
    std::ofstream{target.file, std::ios::app}.flush();
}

/// There is no file yet for a place to be in.
std::string option_at(const std::string& where, const preflight& job) {
  if (!job.plan)
    return {};
  if (where == job.plan->sources.front().location)
    return "--source";
  return where == job.plan->targets.front().location ? "--target" : "";
}

std::string summary(const invocation& call, const init_options& chosen) {
  const std::string file = call.job_file.string();
  std::string text = fmt::format(
      "wrote {}: {}{}\n\nNext:\n", file, fmt::join(chosen.databases, ", "),
      chosen.brokers.empty()
          ? ""
          : fmt::format(", from {} in {}'s format", fmt::join(chosen.topics, ", "), chosen.format));
  for (const std::string_view step :
       {"schema create {} --apply", "copy {}", "run {} --until-end", "verify {}"})
    if (!chosen.brokers.empty() || !step.starts_with("run"))
      text += "  penstock " + fmt::format(fmt::runtime(step), file) + "\n";
  return text;
}

} // namespace

exit_status init_command(const invocation& call, const init_options& options) {
  if (std::filesystem::exists(call.job_file))
    return give_up(call,
                   std::vector<diagnostic>{{call.job_file.string(), "the file exists",
                                            "it is left as it is", "name another, or remove it"}});

  first_job found{.given = options};
  preflight probe{{.job_file = call.job_file, .text = probing_job(options)}};
  if (probe.passed())
    probe.attempt({}, [&] { look_around(found, *probe.plan); });
  const std::string text = probe.passed() ? write_job(found) : "";
  preflight job{{.job_file = call.job_file, .text = text}};
  if (probe.passed() && options.brokers.empty()) {
    job.reach_targets();
  } else if (probe.passed()) {
    job.check_everything();
  }

  std::vector<diagnostic> problems = probe.passed() ? job.problems : probe.problems;
  // That tables are missing is the next step's business.
  std::erase_if(problems, [](const diagnostic& each) {
    return each.level == severity::warning && each.fix.find("schema create") != std::string::npos;
  });
  if (has_errors(problems)) {
    for (diagnostic& each : problems)
      each.where = option_at(each.where, probe.passed() ? job : probe);
    return give_up(call, problems);
  }
  for (const table_schema& each : found.tables)
    if (find_sound_key(each) == nullptr)
      problems.push_back(
          {call.job_file.string(),
           fmt::format("table {} has no key that is unique and NOT NULL", to_string(each.name)),
           "the job leaves it out", "give it a primary key, and remove its rule",
           severity::warning});

  replace_file(call.job_file, text);
  print_problems(problems);
  const init_options& chosen = found.given;
  print_result(call,
               {{"file", call.job_file.string()},
                {"name", chosen.name},
                {"databases", chosen.databases},
                {"topics", chosen.topics},
                {"format", chosen.format.empty() ? json() : json(chosen.format)}},
               problems, summary(call, chosen));
  return exit_status::done;
}

} // namespace penstock
