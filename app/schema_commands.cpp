#include "app/commands.hpp"
#include "app/report.hpp"
#include "app/survey.hpp"
#include "core/text.hpp"
#include "migration/late_indexes.hpp"
#include "migration/schema_diff.hpp"

#include <fmt/core.h>
#include <fmt/ranges.h>
#include <nlohmann/json.hpp>

#include <algorithm>

namespace penstock {
namespace {

/// What one target lacks.
struct building_plan {
  const layout* on = nullptr;
  std::vector<std::string> statements;
  std::int64_t created = 0;
  std::int64_t existing = 0;
};

void warn(std::vector<diagnostic>& problems, const family& kin, const std::string& what,
          std::string fix) {
  const diagnostic problem{.where = kin.model.by->location,
                           .what = fmt::format("for {}, {}", describe(kin.model), what),
                           .fix = std::move(fix),
                           .level = severity::warning};
  if (std::ranges::count(problems, problem) == 0) // Each target finds the same.
    problems.push_back(problem);
}

building_plan plan_tables(const layout& on, bool defers_indexes,
                          std::vector<diagnostic>& problems) {
  building_plan plan{&on};
  std::set<table_name> seen;
  std::set<std::string> openings;
  for (const family& kin : on.families) {
    std::vector<table_name> absent;
    for (const table_name& name : kin.destinations) {
      if (!on.covers(name) || !seen.insert(on.names.fold(name)).second)
        continue;
      if (on.find(name) == nullptr)
        absent.push_back(name);
      else
        ++plan.existing;
    }
    if (absent.empty())
      continue;

    blueprint expected = on.expect(kin);
    if (defers_indexes && defer_indexes(expected) > 0)
      warn(problems, kin, "the plain indexes are left out",
           "after the copy, and before any user reads the table, run `penstock schema index "
           "--apply`");
    for (const std::string& loss : expected.losses)
      warn(problems, kin, loss, "");
    schema_diff shards;
    shards.compare_sources(on, kin);
    if (!shards.groups.empty())
      warn(problems, kin, "some of the other shards are defined otherwise, and are not followed",
           "see `penstock schema diff`");
    for (const table_name& name : absent) {
      std::vector<std::string> statements = on.link.surveyor().creation(expected, name);
      if (statements.empty())
        throw failure{{kin.model.by->location,
                       fmt::format("the target has no types for {}", describe(kin.model)),
                       "nothing was changed", "create that table by hand"}};
      // The first may create the database, which its tables share.
      const bool is_new = openings.insert(statements.front()).second;
      plan.statements.insert(plan.statements.end(), statements.begin() + (is_new ? 0 : 1),
                             statements.end());
      ++plan.created;
    }
  }
  return plan;
}

void build(const building_plan& plan) {
  const layout& on = *plan.on;
  for (const std::string& statement : plan.statements) {
    try {
      on.time.persist([&] { on.link.alter(statement); });
    } catch (const interrupted&) {
      throw;
    } catch (const failure& refused) {
      throw failure{
          {on.address.location,
           fmt::format("{}, for: {}", refused.problem().what,
                       printable(statement.substr(0, statement.find(" (")))),
           "the tables before it were created, and stay",
           "correct that, or create it by hand from the output without --apply; then run again"}};
    }
  }
}

/// Returns the statements, and adds to the number of tables that needed any.
std::vector<std::string> index_tables(const layout& on, bool apply, std::int64_t& tables) {
  std::vector<std::string> all;
  std::set<const table_schema*> seen;
  for (const family& kin : on.families) {
    const blueprint expected = on.expect(kin);
    for (const table_name& name : kin.destinations) {
      const table_schema* found = on.find(name);
      if (found == nullptr || !on.covers(name) || !seen.insert(found).second)
        continue;
      const std::vector<std::string> statements = plan_indexes(on, expected, *found);
      if (apply && !statements.empty())
        build_indexes(on, expected, *found);
      tables += statements.empty() ? 0 : 1;
      all.insert(all.end(), statements.begin(), statements.end());
    }
  }
  return all;
}

std::string as_script(const layout& on, const std::vector<std::string>& statements) {
  if (statements.empty())
    return {};
  std::string text = fmt::format("-- target {}\n{}", printable(on.address.name),
                                 on.link.surveyor().script_settings());
  for (const std::string& statement : statements)
    text += terminated(statement);
  return text;
}

void report_plans(const invocation& call, const survey& job,
                  const std::vector<building_plan>& plans, bool is_applied) {
  json result{
      {"applied", is_applied}, {"created", 0}, {"existing", 0}, {"targets", json::object()}};
  std::string text;
  std::int64_t created = 0;
  std::int64_t existing = 0;
  for (const building_plan& plan : plans) {
    const std::string& name = plan.on->address.name;
    created += plan.created;
    existing += plan.existing;
    if (call.json)
      result["targets"][name] = {
          {"created", plan.created}, {"existing", plan.existing}, {"statements", plan.statements}};
    if (!call.json && !is_applied)
      text += as_script(*plan.on, plan.statements);
  }
  result["created"] = created;
  result["existing"] = existing;
  text += fmt::format("{} {}; {} there already\n",
                      is_applied ? "created" : "-- with --apply, this creates",
                      count_of(created, "table"), existing);
  print_result(call, std::move(result), job.job.problems, text);
}

std::string difference_line(const schema_difference& each) {
  if (!each.found)
    return fmt::format("{}: is missing", each.subject);
  if (!each.expected)
    return fmt::format("{}: is extra", each.subject);
  return fmt::format("{}: is {}, expected {}", each.subject, *each.found, *each.expected);
}

void report_groups(const invocation& call, const survey& job, const schema_diff& found) {
  const auto or_null = [](const std::optional<std::string>& text) {
    return text ? json(*text) : json();
  };
  json groups = json::array();
  std::string text;
  for (const auto& [group, tables] : found.groups) {
    const bool is_source = group.side == endpoint_role::source;
    text += printable(fmt::format(
                "in the {}, {}, against {}:", is_source ? "sources" : "targets",
                name_tables(tables.size(), *tables.begin()),
                is_source ? group.model : fmt::format("what the rule at {} needs", group.model))) +
            "\n";
    json differences = json::array();
    for (const schema_difference& each : group.differences) {
      differences.push_back({{"subject", each.subject},
                             {"found", or_null(each.found)},
                             {"expected", or_null(each.expected)}});
      text += "  " + printable(difference_line(each)) + "\n";
    }
    groups.push_back({{"side", is_source ? "source" : "target"},
                      {"against", group.model},
                      {"tables", tables},
                      {"differences", differences}});
  }
  text += fmt::format("{}: {} and {} compared\n", groups.empty() ? "equal" : "different",
                      count_of(std::ssize(found.source_tables), "source table"),
                      count_of(std::ssize(found.target_tables), "target table"));
  print_result(call,
               {{"source_tables", found.source_tables.size()},
                {"target_tables", found.target_tables.size()},
                {"groups", groups}},
               job.job.problems, text);
}

} // namespace

exit_status schema_create_command(const invocation& call, const survey_options& options, bool apply,
                                  bool defers_indexes) {
  survey opened{call, options, {"not every table was created", "run it again"}};
  std::vector<building_plan> plans;
  if (opened.job.passed())
    opened.job.attempt({}, [&] {
      opened.minder.attend([&] {
        for (const layout& on : opened.targets)
          plans.push_back(plan_tables(on, defers_indexes, opened.job.problems));
      });
    });
  if (!opened.job.passed())
    return give_up(call, opened.job.problems);

  print_problems(opened.job.problems);
  if (apply)
    opened.minder.attend([&] { std::ranges::for_each(plans, build); });
  report_plans(call, opened, plans, apply);
  return exit_status::done;
}

exit_status schema_index_command(const invocation& call, const survey_options& options,
                                 bool apply) {
  survey opened{call, options, {"not every index was built", "run it again"}};
  opened.check_designs();
  if (!opened.job.passed())
    return give_up(call, opened.job.problems);
  print_problems(opened.job.problems);

  json result{{"applied", apply}, {"tables", 0}, {"targets", json::object()}};
  std::string text;
  std::int64_t tables = 0;
  opened.minder.attend([&] {
    for (const layout& on : opened.targets) {
      const std::vector<std::string> statements = index_tables(on, apply, tables);
      result["targets"][on.address.name] = {{"statements", statements}};
      if (!apply)
        text += as_script(on, statements);
    }
  });
  result["tables"] = tables;
  text += fmt::format("{} {}\n", apply ? "indexed" : "-- with --apply, this indexes",
                      count_of(tables, "table"));
  print_result(call, std::move(result), opened.job.problems, text);
  return exit_status::done;
}

exit_status schema_diff_command(const invocation& call, const survey_options& options) {
  survey opened{call, options, {"not every table was compared", "run it again"}};
  opened.check_designs();
  if (!opened.job.passed())
    return give_up(call, opened.job.problems);

  print_problems(opened.job.problems);
  schema_diff found;
  opened.minder.attend([&] {
    for (const layout& on : opened.targets) {
      for (const family& kin : on.families) {
        found.compare_sources(on, kin);
        found.compare_targets(on, kin);
      }
    }
  });
  report_groups(call, opened, found);
  return found.groups.empty() ? exit_status::done : exit_status::rows_held;
}

} // namespace penstock
