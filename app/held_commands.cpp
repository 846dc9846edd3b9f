#include "app/commands.hpp"
#include "app/held_display.hpp"
#include "app/preflight.hpp"
#include "app/report.hpp"

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include <algorithm>
#include <functional>

namespace penstock {
namespace {

bool selects(const held_selection& which, const table_name& name) {
  return which.table.empty() || which.table == to_string(name) || which.table == name.table;
}

using held_visitor = std::function<void(const job_target&, const held_entry&)>;

/// A page at a time, so that any number of rows fits in memory.
void for_each_held(const job_target& each, const held_selection& which, const held_visitor& visit) {
  std::int64_t visited = 0;
  for (const auto& [name, count] : each.count_held()) {
    if (!selects(which, name))
      continue;
    for (auto page = each.link->list_held(name, ""); !page.empty();
         page = each.link->list_held(name, page.back().id)) {
      for (const held_entry& held : page) {
        const auto names_it = [&](const std::string& id) { return held.id.starts_with(id); };
        if (!which.ids.empty() && std::ranges::none_of(which.ids, names_it))
          continue;
        if (visited++ == which.limit)
          return;
        visit(each, held);
      }
    }
  }
}

/// Each target gets a new connection, since the last may have idled while others took their turns.
void for_each_held(preflight& job, const held_selection& which, const held_visitor& visit) {
  for (job_target& each : job.targets) {
    each.link = each.open();
    for_each_held(each, which, visit);
  }
}

/// A mistyped table must not look like one with nothing held.
std::vector<diagnostic> check_table(const preflight& job, const held_selection& which) {
  std::int64_t matches = 0;
  for (const job_target& each : job.targets) {
    auto known = each.count_held();
    for (const table* bound : each.tables ? each.tables->tables() : std::vector<const table*>{})
      known.try_emplace(bound->name);
    matches = std::max(matches, std::ranges::count_if(known, [&](const auto& entry) {
                         return selects(which, entry.first);
                       }));
  }
  if (which.table.empty() || matches == 1)
    return {};
  return {{.what = fmt::format("--table {} names {} of this job", which.table,
                               count_of(matches, "table")),
           .effect = "nothing was changed",
           .fix = "write the name as `penstock check` shows it; a target's goes in --target"}};
}

/// The same key has the same id in every table.
std::vector<diagnostic> check_selection(preflight& job, const held_selection& which) {
  std::vector<diagnostic> problems = check_table(job, which);
  for (const std::string& id : which.ids) {
    std::int64_t matches = 0;
    for_each_held(job, {.table = which.table, .ids = {id}},
                  [&](const job_target&, const held_entry&) { ++matches; });
    if (matches != 1)
      problems.push_back(
          {.what = fmt::format("--id {} names {}", id, count_of(matches, "held row")),
           .effect = "nothing was dropped",
           .fix = "take the id from `penstock held list`, and add --table or --target"});
  }
  return problems;
}

exit_status status_for(std::int64_t rows_held) {
  return rows_held == 0 ? exit_status::done : exit_status::rows_held;
}

} // namespace

exit_status held_list_command(const invocation& call, const held_selection& which) {
  preflight job{call};
  job.choose_target(which.target);
  job.reach_targets();
  if (!job.passed())
    return give_up(call, job.problems);
  job.bind_tables(); // Its problems do not count: rows are listed even if their table is gone.
  if (const auto problems = check_table(job, which); !problems.empty())
    return give_up(call, problems);

  std::int64_t listed = 0;
  fmt::print("{}", call.json ? R"({"rows":[)" : "");
  for_each_held(job, which, [&](const job_target& each, const held_entry& held) {
    const table* of = each.tables ? each.tables->find_table(held.table) : nullptr;
    named_values blocker = of == nullptr ? held.blocker : each.link->read_blocker(*of, held);
    if (call.json)
      fmt::print("{}\n{}", listed > 0 ? "," : "",
                 to_text(held_json(each.address.name, held, blocker)));
    else
      fmt::print("{}\n", held_text(job.prefix_of(each), held, blocker));
    ++listed;
  });
  if (call.json)
    fmt::print(R"(],"rows_held":{},"problems":[]}}{})", listed, '\n');
  else
    fmt::print("{} held\n", count_of(listed, "row"));
  return status_for(listed);
}

exit_status held_retry_command(const invocation& call) {
  preflight job{call};
  job.reach_targets();
  job.bind_tables();
  if (!job.passed())
    return give_up(call, job.problems);

  std::int64_t released = 0;
  std::int64_t left = 0;
  for (const job_target& each : job.targets) {
    const auto link = each.open();
    retry_report pass;
    row_writer& rows = link->rows();
    while (each.is_prepared && (pass = rows.retry(*each.tables, {})).released > 0)
      released += pass.released;
    left += pass.held_after;
  }
  print_result(call, {{"released", released}, {"rows_held", left}}, {},
               fmt::format("{} written, {} still held\n", count_of(released, "row"), left));
  return status_for(left);
}

exit_status held_drop_command(const invocation& call, const held_selection& which, bool apply) {
  preflight job{call};
  job.choose_target(which.target);
  job.reach_targets();
  if (!job.passed())
    return give_up(call, job.problems);
  job.bind_tables();
  if (const auto problems = check_selection(job, which); !problems.empty())
    return give_up(call, problems);

  std::int64_t selected = 0;
  std::int64_t dropped = 0;
  for_each_held(job, which, [&](const job_target& each, const held_entry& held) {
    ++selected;
    if (!call.json) // This may be the last copy of the row.
      fmt::print("{}\n", held_text(job.prefix_of(each), held, held.blocker));
    dropped += apply && each.link->drop_held(held) ? 1 : 0;
  });

  std::int64_t left = 0;
  for (job_target& each : job.targets) {
    each.link = each.open();
    left += total_held(each.count_held());
  }
  print_result(call, {{"selected", selected}, {"dropped", dropped}, {"rows_held", left}}, {},
               apply
                   ? fmt::format("{} dropped, {} still held\n", count_of(dropped, "row"), left)
                   : fmt::format("{} would be dropped, and never reach the target; add --apply to "
                                 "do it\n",
                                 count_of(selected, "row")));
  return status_for(left);
}

} // namespace penstock
