#include "replay/round_player.hpp"

#include "config/named.hpp"
#include "connectors/mysql/mysql_flavour.hpp"
#include "replay/log_clock.hpp"

#include <fmt/format.h>

#include <future>

namespace penstock {
namespace {

constexpr std::size_t most_sessions = 4000;

[[noreturn]] void refuse(std::string what, std::string fix, std::string where = {}) {
  throw failure{{std::move(where), std::move(what), "nothing was sent", std::move(fix)}};
}

std::array<std::vector<endpoint>, 2> choose_servers(const job& plan,
                                                    const std::vector<std::string>& names) {
  for (const std::string& name : names)
    if (!has_named(plan.sources, name) && !has_named(plan.targets, name))
      refuse(fmt::format("--on {} names no source or target of this job", name),
             "give the NAME of a [sources.NAME] or [targets.NAME] section");
  std::array chosen{plan.sources, plan.targets};
  for (std::vector<endpoint>& side : chosen) {
    std::erase_if(side,
                  [&](const endpoint& each) { return std::ranges::count(names, each.name) == 0; });
    for (const endpoint& each : side)
      if (!speaks_mysql(each.scheme))
        refuse(fmt::format("server {} does not speak MySQL's protocol", each.name),
               "leave it out of --on", each.location);
  }
  return chosen;
}

/// One server may stand for all shards, unless it is one of them.
void check_shards(std::span<const endpoint> servers, const std::set<std::string>& shards) {
  if (servers.empty() || (servers.size() == 1 && !shards.contains(servers.front().name)))
    return;
  for (const std::string& shard : shards)
    if (!has_named(servers, shard))
      refuse(shard.empty()
                 ? "the capture names no shards, and --on names several servers of one side"
                 : fmt::format("no server of --on is for the capture's shard {}", shard),
             "give each log to `replay parse` as NAME=FILE, with its server's name in the job, and "
             "list those in --on");
}

/// Or no write to such a table would count as the applied copy's.
void check_global_copies(const job& plan, const std::set<std::string>& shards) {
  for (const rule& by : plan.rules)
    for (const std::string& shard : shards)
      if (by.applied_copy && !by.applied_copy->source.empty() && !has_named(plan.sources, shard) &&
          plan.sources.size() > 1)
        refuse(
            fmt::format("a global table goes by its source, and the capture's shard `{}` is none",
                        shard),
            "give each log to `replay parse` as NAME=FILE, with its source's name", by.location);
}

std::vector<std::string> names_of(const sql_powers& allowed) {
  std::vector<std::string> names;
  for (const auto& [is_allowed, name] :
       {std::pair{allowed.writes, "writes"}, std::pair{allowed.routines, "routines"},
        std::pair{allowed.files, "files"}, std::pair{allowed.admin, "admin"}})
    if (is_allowed)
      names.emplace_back(name);
  return names;
}

std::string now() {
  const auto since = std::chrono::system_clock::now().time_since_epoch();
  return std::string{
      log_clock{}.spell(std::chrono::duration_cast<std::chrono::microseconds>(since).count())};
}

} // namespace

round_player::round_player(const job& plan, round_terms terms)
    : plan_{&plan}, terms_{std::move(terms)}, chosen_{choose_servers(plan, terms_.servers)},
      route_{terms_.capture}, figures_{!chosen_[0].empty() && !chosen_[1].empty()} {
  for (const std::vector<endpoint>& side : chosen_)
    check_shards(side, route_.shards);
  check_writes();
  if (terms_.allowed.writes)
    check_global_copies(plan, route_.shards);
  if (terms_.hashes && (chosen_[0].empty() || chosen_[1].empty()))
    refuse("--hash has nothing to compare with", "name a source and a target in --on");
  if (route_.most_open_sessions > most_sessions)
    refuse(fmt::format("the capture has {} sessions open at once, and a replay takes {}",
                       route_.most_open_sessions, most_sessions),
           "replay its shards one by one", terms_.capture.string());
}

bool round_player::takes_writes(const endpoint& server) const {
  return terms_.allowed.writes && plan_->replay.disposable.contains(server.name);
}

/// A statement may name any database of its server.
void round_player::check_neighbours(const endpoint& written) const {
  const auto place_of = [](const endpoint& each) {
    return std::pair{each.host, each.port.value_or(default_mysql_port(each.scheme))};
  };
  for (const std::vector<endpoint>* side : {&plan_->sources, &plan_->targets})
    for (const endpoint& other : *side)
      if (!takes_writes(other) && speaks_mysql(other.scheme) &&
          place_of(other) == place_of(written))
        refuse(fmt::format("{} is disposable, and on the same server as {}, which is not",
                           written.name, other.name),
               "replay writes on a server of its own", written.location);
}

void round_player::check_writes() const {
  bool has_disposable = false;
  for (const std::vector<endpoint>& side : chosen_)
    for (const endpoint& each : side)
      if (takes_writes(each)) {
        has_disposable = true;
        check_neighbours(each);
      }
  if (terms_.allowed.writes && !has_disposable)
    refuse("--writes needs a server that may be ruined, and none in --on is marked so",
           R"(if one is a copy that nobody needs, add disposable = ["NAME"] under [replay])");
  if ((terms_.allowed.files || terms_.allowed.admin) && !terms_.allowed.writes)
    refuse("a read-only session would not stop file access or administration",
           "add --writes, or allow only routines");
}

void round_player::reach_servers() {
  round_ground ground{&terms_, &route_, &figures_};
  for (const std::vector<endpoint>& side : chosen_)
    for (const endpoint& each : side)
      ground.do_writes_race =
          ground.do_writes_race ||
          (terms_.allowed.writes && (!takes_writes(each) || route_.session_ends.size() > 1));

  const bool merges_servers =
      chosen_[1].size() == 1 && chosen_[0].size() != 1 && route_.shards.size() > 1;
  for (const sync_side side : {sync_side::old_side, sync_side::new_side}) {
    std::vector<side_server> servers;
    for (const endpoint& each : chosen_.at(static_cast<std::size_t>(side))) {
      // A source goes by the rules of the target that it is compared with.
      const std::span<const endpoint> targets = chosen_[1].empty() ? plan_->targets : chosen_[1];
      const std::string& target = has_named(targets, each.name) ? each.name : targets.front().name;
      servers.push_back({{each, takes_writes(each), terms_.timeout},
                         {*plan_, rules_for_target(plan_->rules, target), merges_servers}});
    }
    if (!servers.empty())
      sides_.at(static_cast<std::size_t>(side)).emplace(ground, side, std::move(servers));
  }
}

replay_round round_player::play(const std::stop_token& stop, std::vector<diagnostic>& problems) {
  replay_round made{{.started_at = now(),
                     .is_complete = true,
                     .capture = terms_.capture.filename(),
                     .capture_statements = route_.statements,
                     .speed = terms_.speed,
                     .timeout_ms = terms_.timeout.count(),
                     .hashed = terms_.hashes,
                     .allowed = names_of(terms_.allowed)}};
  std::stop_source both;
  const std::stop_callback relay{stop, [&] { both.request_stop(); }};
  const auto on_each_side = [&](const std::function<void(side_replay&)>& work) {
    const auto attempt = [&](side_replay* side) {
      try {
        work(*side);
      } catch (const failure& trouble) {
        if (both.request_stop()) // The other side then ends too, and has nothing to add.
          problems.push_back(trouble.problem());
      }
    };
    std::vector<std::future<void>> running;
    for (std::optional<side_replay>& side : sides_)
      if (side)
        running.push_back(std::async(std::launch::async, attempt, &*side));
    for (std::future<void>& each : running)
      each.get();
  };

  const auto start = pace::clock::now();
  on_each_side([&](side_replay& side) { side.run(start, both.get_token()); });
  made.heading.is_complete = !both.stop_requested();
  const std::vector<round_tally::entry*> entries = figures_.finish();
  on_each_side([&](side_replay& side) { side.explain_all(entries, both.get_token()); });

  made.heading.old_side = sides_[0] ? sides_[0]->record() : side_record{};
  made.heading.new_side = sides_[1] ? sides_[1]->record() : side_record{};
  for (round_tally::entry* each : entries)
    made.statements.push_back(std::move(each->figures));
  return made;
}

} // namespace penstock
