#include "app/preflight.hpp"

#include "config/job_file.hpp"
#include "connectors/formats/formats.hpp"
#include "connectors/lua/lua_filter.hpp"
#include "connectors/registry.hpp"
#include "connectors/source_tables.hpp"
#include "migration/layout.hpp"
#include "migration/marker_probe.hpp"
#include "migration/old_images.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cstdlib>
#include <ranges>

namespace penstock {
namespace {

std::optional<std::string> read_variable(const std::string& name) {
  const char* text = std::getenv(name.c_str()); // NOLINT(concurrency-mt-unsafe): nothing sets any.
  return text == nullptr ? std::nullopt : std::optional<std::string>{text};
}

void append(std::vector<diagnostic>& problems, const std::vector<diagnostic>& more) {
  problems.insert(problems.end(), more.begin(), more.end());
}

/// A schemaless target has no tables that would show a mistyped `from`.
std::vector<diagnostic> find_idle_rules(const layout& on) {
  std::vector<diagnostic> problems;
  for (const rule& by : on.rules) {
    const auto has_its_table = [&](const family& kin) {
      return std::ranges::any_of(kin.members,
                                 [&](const source_table& from) { return by.matches(from.name); });
    };
    if (!by.exclude && std::ranges::none_of(on.families, has_its_table))
      problems.push_back(
          {by.location, "the rule matches no table of the sources", "no row would be written by it",
           R"(correct `from` or `input`, or the user's rights; if the table is yet to come, set ddl = "additive")",
           by.ddl == ddl_policy::additive ? severity::warning : severity::error});
  }
  return problems;
}

/// The first target on a server has the job's own name, so that it can be renamed. The others keep
/// theirs, however the job file is reordered.
std::string find_job_name(const job& plan, const job_target& each, job_records& records) {
  std::string qualified = plan.name + "/" + each.address.name;
  if (records.read_history(qualified))
    return qualified;
  auto neighbours = plan.targets | std::views::filter([&](const endpoint& other) {
                      return other.is_at(each.address);
                    });
  std::string first = records.read_history(plan.name).value_or(job_history{}).target;
  if (std::ranges::count(neighbours, first, &endpoint::name) == 0)
    first = neighbours.front().name;
  return first == each.address.name ? plan.name : qualified;
}

} // namespace

std::unique_ptr<target> job_target::open() const {
  return open_target(address, job_name);
}

checkpoint_map job_target::read_checkpoints() const {
  return is_prepared ? link->store().read_checkpoints() : checkpoint_map{};
}

std::map<table_name, std::int64_t> job_target::count_held() const {
  return is_prepared ? link->store().count_held() : std::map<table_name, std::int64_t>{};
}

preflight::preflight(const invocation& call)
    : plan{read_job_file(call.job_file, read_variable, problems, compile_lua, call.text)} {
  for (target_id id = 0; plan && id < plan->targets.size(); ++id)
    targets.push_back({id, plan->targets[id], plan->name, plan->rules_of(id)});
}

void preflight::attempt(const std::string& where, const std::function<void()>& step) {
  try {
    step();
  } catch (const failure& refused) {
    problems.push_back(refused.problem());
  } catch (const outage& away) {
    problems.push_back({.where = where,
                        .what = fmt::format("the database cannot be used: {}", away.what()),
                        .effect = "nothing was changed",
                        .fix = "start the server or wait for it, or correct `url`: its kind of "
                               "server, host and port; under "
                               "tls=verify, a private certificate needs `&ca=FILE`"});
  }
}

std::string preflight::prefix_of(const job_target& each) const {
  return plan->targets.size() > 1 ? each.address.name + ":" : "";
}

void preflight::choose_target(const std::string& name) {
  if (!plan || name.empty())
    return;
  std::erase_if(targets, [&](const job_target& each) { return each.address.name != name; });
  if (targets.empty())
    problems.push_back({.what = fmt::format("--target {} names no target of this job", name),
                        .effect = "nothing was changed",
                        .fix = "give the NAME of a [targets.NAME] section"});
}

void preflight::reach_targets() {
  for (job_target& each : targets) {
    attempt(each.address.location, [&] {
      auto opened = each.open();
      if (std::string name = find_job_name(*plan, each, opened->records()); name != each.job_name) {
        each.job_name = std::move(name);
        opened = each.open();
      }
      each.history = opened->records().read_history();
      each.is_prepared = opened->is_prepared();
      if (auto warning = opened->caveat())
        problems.push_back(std::move(*warning));
      each.link = std::move(opened);
    });
  }
}

void preflight::presume_tables() {
  const pace time{{}, {}, {"nothing was changed", "run it again"}};
  std::optional<source_survey> sources;
  for (job_target& each : targets) {
    if (!each.link || plan->sources.empty() || !passed())
      continue;
    attempt(each.address.location, [&] {
      if (!each.link->names().is_schemaless)
        return;
      const table_choice all;
      const layout on{sources ? *sources : sources.emplace(*plan, time),
                      *each.link,
                      each.address,
                      each.rules,
                      all,
                      time,
                      ""};
      on.presume_tables();
      append(problems, find_idle_rules(on));
    });
  }
}

void preflight::bind_tables() {
  for (job_target& each : targets) {
    if (!each.link)
      continue;
    attempt(each.address.location, [&] {
      std::vector<diagnostic> found;
      each.tables = std::make_shared<const catalog>(
          each.rules, each.link->describe(each.rules), each.link->names(), plan->spread(), found,
          catalog_terms{!plan->sources.empty(), blanks_lobs, each.link->speller(), each.id,
                        plan->targets.size() > 1 ? each.address.name : ""});
      for (diagnostic& problem : found)
        problems.push_back(each.tables->attributed(std::move(problem)));
    });
  }
  check_overlaps();
}

/// Each would take itself for the table's only writer.
void preflight::check_overlaps() {
  for (const job_target& later : targets) {
    for (const job_target& earlier : targets) {
      if (earlier.id >= later.id || !earlier.address.is_at(later.address) || !earlier.tables ||
          !later.tables)
        continue;
      const std::vector<const table*> written = later.tables->tables();
      const auto shared = std::ranges::find_if(written, [&](const table* bound) {
        return earlier.tables->find_table(bound->name) != nullptr;
      });
      if (shared != written.end())
        problems.push_back(
            {.where = later.address.location,
             .what =
                 fmt::format("targets {} and {} are one server, and both would write {}",
                             earlier.address.name, later.address.name, to_string((*shared)->name)),
             .effect = "nothing was written",
             .fix = "use `targets` and `to` on the rules to give each its own tables"});
    }
  }
}

void preflight::check_sources(const catalog& tables) {
  // Only there can a table say what it logs, and asking costs a look at every table.
  const auto is_postgresql = [](const endpoint& source) {
    return source.scheme.starts_with("postgres");
  };
  if (!plan->streams.empty() && std::ranges::any_of(plan->sources, is_postgresql))
    attempt(plan->sources.front().location, [&] {
      append(problems, check_old_images({plan->sources, plan->name, tables}, tables));
    });

  std::vector<const table*> needy = tables.tables();
  std::erase_if(needy, [&](const table* bound) { return !tables.needs_source(*bound); });
  if (needy.empty())
    return;
  const std::string& where = plan->sources.front().location;
  attempt(where, [&] {
    source_tables sources{plan->sources, plan->name, tables};
    if (auto replica = sources.find_replica())
      throw failure{*replica};
    for (const table* bound : needy)
      if (auto why = sources.obstacle(*bound))
        problems.push_back({.where = where,
                            .what = std::move(*why),
                            .effect = "its rows could not be rechecked",
                            .fix = "list every source, with a user that may read the table, and "
                                   "give `key` columns that are unique there"});
  });
}

void preflight::reach_sources() {
  if (!plan)
    return;
  for (const endpoint& origin : plan->sources)
    attempt(origin.location, [&] {
      const auto link = open_target(origin, plan->name);
      if (link->names().is_schemaless)
        throw failure{{origin.location, "the source is no SQL database", "nothing was changed",
                       "list it under [targets] instead"}};
      link->keep_alive();
      if (auto warning = link->caveat())
        problems.push_back(std::move(*warning));
    });
}

void preflight::reach_stream() {
  if (!plan)
    return;
  attempt({}, [&] {
    input = open_source(*plan);
    const std::vector<diagnostic> found = input->check();
    append(problems, found);
    if (!has_errors(found))
      extents = input->extents();
    for (const auto& [partition, offsets] : extents.value_or(extent_map{}))
      std::ignore = plan->source_of(partition);
  });
}

void preflight::check_everything(bool needs_sources) {
  if (!plan)
    return;
  for (const stream_config& stream : plan->streams)
    attempt({}, [&] { blanks_lobs = make_decoder(stream)->blanks_lobs() || blanks_lobs; });
  reach_stream();
  if (needs_sources)
    reach_sources();

  // Last, since their connections may not idle for as long as the others can take.
  reach_targets();
  if (needs_sources)
    presume_tables();
  bind_tables();
  for (const job_target& each : targets)
    if (each.tables)
      attempt(each.address.location, [&] { append(problems, each.link->check(*each.tables)); });
  for (const job_target& each : targets)
    if (passed() && needs_sources)
      check_sources(*each.tables);
}

void preflight::probe_markers() {
  if (passed() && plan->sync)
    attempt(plan->sources.front().location,
            [&] { append(problems, penstock::probe_markers(*plan)); });
}

} // namespace penstock
