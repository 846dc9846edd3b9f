#include "replay/side_replay.hpp"

#include "core/text.hpp"
#include "replay/capture.hpp"

namespace penstock {
namespace {

/// Sessions that have ended in the capture may still be at work on a slower server.
constexpr std::size_t spare_sessions = 16;
/// Each statement by which one side leads waits in memory for its other outcome.
constexpr std::int64_t longest_lead = 1'000'000;
constexpr unfinished_work unfinished{"the round is saved as incomplete",
                                     "run it again under another label"};

bool has_plan(std::string_view kind) {
  return kind == "select" || kind == "insert" || kind == "update" || kind == "delete" ||
         kind == "replace";
}

} // namespace

side_replay::side_replay(const round_ground& ground, sync_side side,
                         std::vector<side_server> servers)
    : ground_{ground}, side_{side}, servers_{std::move(servers)} {
  for (const side_server& each : servers_)
    record_.servers.push_back(each.server.record());
}

side_server& side_replay::server_of(const std::string& shard) {
  const auto named = std::ranges::find_if(
      servers_, [&](const side_server& each) { return each.server.address().name == shard; });
  return named == servers_.end() ? servers_.front() : *named;
}

void side_replay::run(departure::moment start, const std::stop_token& stop) {
  session_pool sessions{*ground_.figures, side_, ground_.route->most_open_sessions + spare_sessions,
                        stop};
  const auto take_stock = [&] {
    record_.pacing = sessions.pacing();
    record_.seconds = std::chrono::duration<double>{pace::clock::now() - start}.count();
  };
  try {
    send_all(sessions, start, pace{stop, {}, unfinished});
  } catch (...) {
    take_stock();
    throw;
  }
  take_stock();
}

void side_replay::send_all(session_pool& sessions, departure::moment start, const pace& time) {
  const double speed = ground_.terms->speed;
  capture_reader rows{ground_.terms->capture};
  std::optional<std::int64_t> first_us;
  departure::moment due = start;
  departure::moment free = start;
  for (logged_statement each; rows.read(each); time.check()) {
    first_us = first_us ? first_us : each.time_us;
    if (each.time_us && speed > 0) {
      const std::chrono::duration<double, std::micro> offset{
          static_cast<double>(*each.time_us - *first_us) / speed};
      due = std::max(due, start + std::chrono::duration_cast<pace::clock::duration>(offset));
    }
    for (; ground_.figures->lead_of(side_) > longest_lead; free = pace::clock::now())
      time.rest(std::chrono::milliseconds{10});
    const std::string key = session_key(each);
    if (auto next = prepare(rows.number(), each)) {
      if (first_us && speed > 0) {
        time.rest_until(due);
        next->timing = {due, free};
      }
      sessions.give(key, std::move(*next));
    }
    if (std::ranges::binary_search(ground_.route->session_ends, rows.number()))
      sessions.end(key);
  }
  sessions.finish();
  time.check();
}

std::optional<turn> side_replay::prepare(std::int64_t number, const logged_statement& given) {
  terms_.read(given.sql);
  const std::string_view kind = kind_of(terms_);
  if (kind == "use") // The next statement brings its database.
    return std::nullopt;
  shape_.read(terms_);
  const std::vector<table_use> uses = tables_of(terms_);
  side_server& on = server_of(given.shard);
  round_tally::entry& entry = ground_.figures->enrol(shape_.id(), [&] {
    template_facts facts{terms_, shape_};
    return statement_figures{std::move(facts.sql_id), std::move(facts.kind),
                             std::move(facts.text),   given.database,
                             std::move(facts.tables), on.view.unpruned(given, terms_, uses)};
  });

  const replay_server& server = on.server;
  const sql_powers needed = powers_of(terms_, server.functions());
  std::string_view reason =
      reason_to_skip(needed, ground_.terms->allowed, server.record().took_writes);
  if (reason.empty() && terms_.has_placeholders())
    reason = "placeholders";
  if (reason.empty() && is_from_trigger(terms_))
    reason = "triggers";
  if (reason.empty() && side_ == sync_side::new_side && servers_.size() == 1 && needed.writes &&
      kind != "select" && kind != "transaction" && on.view.is_for_spare_copy(given, terms_, uses))
    reason = "global";
  if (!reason.empty()) {
    ++record_.skipped[std::string{reason}];
    ground_.figures->record(entry, side_, number, given, {}, "");
    return std::nullopt;
  }

  turn next{number,
            given,
            &server,
            &entry,
            kind == "select" ? comparison_of(on, given, uses) : sql_outcome::result_use::none,
            needed.routines || server.has_view(uses)};
  next.statement.database = on.view.database_on(server.address(), side_, given);
  return next;
}

sql_outcome::result_use side_replay::comparison_of(side_server& on, const logged_statement& given,
                                                   std::span<const table_use> uses) {
  using enum sql_outcome::result_use;
  if (!ground_.terms->hashes)
    return none;
  const auto is_written = [&](const table_use& use) {
    return ground_.route->written_tables.contains(ascii_lower(use.name.table));
  };
  if (!has_settled_result(terms_) || on.view.is_shard_local(given, terms_, uses) ||
      (ground_.do_writes_race &&
       (std::ranges::any_of(uses, is_written) || on.server.has_view(uses))))
    return not_comparable;
  return is_ordered(terms_) ? in_order : as_set;
}

void side_replay::explain_all(std::span<round_tally::entry* const> entries,
                              const std::stop_token& stop) {
  // A session that has had a database cannot be without one again.
  std::map<std::pair<const replay_server*, bool>, std::optional<mysql_client>> sessions;
  for (round_tally::entry* each : entries) {
    sql_sample& sample = figures_of(each->figures, side_).slowest;
    const logged_statement& whole = each->slowest.at(static_cast<std::size_t>(side_));
    if (stop.stop_requested() || sample.number == 0 || !has_plan(each->figures.kind))
      continue;
    const replay_server& server = server_of(whole.shard).server;
    std::optional<mysql_client>& session = sessions[{&server, whole.database.empty()}];
    if (!session || session->is_lost())
      session = server.connect();
    server.restrain(*session); // It may have run a function as it planned the last one.
    sample.detail = explain(*session, whole);
  }
}

} // namespace penstock
