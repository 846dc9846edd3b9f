#include "app/message_display.hpp"

#include "connectors/formats/formats.hpp"
#include "connectors/held_json.hpp"
#include "connectors/records/held_record.hpp"
#include "connectors/registry.hpp"
#include "core/fit.hpp"

#include <fmt/core.h>

namespace penstock {
namespace {

const char* action_of(const event& given) {
  switch (given.action) {
  case event::kind::remove:
    return "delete";
  case event::kind::truncate:
    return "truncate";
  case event::kind::ddl:
    return "ddl";
  case event::kind::other:
    return "control";
  default:
    return given.updates ? "update" : "insert";
  }
}

json as_sent(std::span<const field> image) {
  named_values values;
  for (const field& sent : image)
    values.push_back({std::string{sent.name}, sent.form == field::shape::null
                                                  ? std::nullopt
                                                  : std::optional{std::string{sent.text}}});
  return image.empty() ? json() : encode_values(values);
}

json event_json(const event& given) {
  const bool has_table = given.has_row() || given.action == event::kind::truncate;
  return {{"action", action_of(given)},
          {"table", has_table ? json(fmt::format("{}.{}", given.database, given.table)) : json()},
          {"before", as_sent(given.before)},
          {"after", as_sent(given.after)},
          {"statement", given.action == event::kind::ddl ? json(given.statement) : json()}};
}

json change_json(const job& plan, const table& destination, const change& entry) {
  const auto complaint =
      entry.wanted.writes ? misfit(destination, entry.wanted.image) : std::nullopt;
  return {{"action", entry.wanted.writes ? "write" : "delete"},
          {"table", to_string(destination.name)},
          {"row", encode_values(name_values(destination, entry.wanted.image))},
          {"recheck", entry.needs_recheck},
          {"misfit", complaint ? json(*complaint) : json()},
          {"fault", entry.wanted.fault ? json(*entry.wanted.fault) : json()},
          {"target", plan.targets.at(destination.home).name}};
}

json stage_json(const rule& by, const filter& step, const draft_row* result) {
  named_values values;
  for (const draft_row::cell& each :
       result == nullptr ? std::span<const draft_row::cell>{} : std::span{result->cells})
    if (each.is_known)
      values.push_back({each.name, each.bytes});
  return {{"filter", step.kind},
          {"where", step.location},
          {"row", result == nullptr ? json() : encode_values(values)},
          {"target", by.target}};
}

std::string plain(const json& text) {
  return text.is_null() ? "" : printable(text.get<std::string>());
}

} // namespace

message_display::message_display(preflight& job) : job_{&job} {}

void message_display::turn_to(const partition_id& partition) {
  if (std::exchange(partition_, partition) == partition)
    return;
  format_ = make_decoder(job_->plan->stream_of(partition));
  open_unpacker_for(partition);
}

void message_display::open_unpacker_for(const partition_id& partition) {
  unpacker_.reset();
  std::vector<const catalog*> tables;
  tables.reserve(job_->targets.size());
  for (const job_target& each : job_->targets)
    tables.push_back(each.tables.get());
  if (std::ranges::count(tables, nullptr) > 0)
    return;
  // Who owns a row depends on the markers before it, which are not read here.
  job one_way = *job_->plan;
  one_way.sync.reset();
  unpacker_.emplace(open_unpacker(one_way, partition, tables))
      .watch_filters([this](const rule& by, const filter& step, const draft_row* result) {
        stages_.push_back(stage_json(by, step, result));
      });
}

unpacker::contents message_display::unpack(const partition_id& partition, position at,
                                           std::string_view payload) {
  for (std::set<std::vector<std::string>> learned;;) {
    // Under a claim of its own, so that a bad message does not hide those after it.
    parcel alone{.owner = std::make_shared<const claim>(claim{partition})};
    alone.add(at, payload);
    stages_ = json::array();
    unpacker::contents contents = unpacker_.value().unpack(alone);
    const halt stop = contents.summary.halted.value_or(halt{});
    const job_target& unfit = job_->targets.at(stop.unfit);
    if (stop.statements.empty() || !unfit.tables->names().is_schemaless ||
        !learned.insert(stop.statements).second)
      return contents;
    for (const std::string& statement : stop.statements)
      unfit.link->presume(statement);
    job_->bind_tables();
    open_unpacker_for(partition);
  }
}

json message_display::describe(const partition_id& partition, position at,
                               std::string_view payload) {
  turn_to(partition);
  json events = json::array();
  std::optional<diagnostic> problem;
  try {
    for (const event& given : format_->decode(payload))
      events.push_back(event_json(given));
  } catch (const failure& bad) {
    problem = bad.problem();
  }

  json changes;
  std::vector<std::string> notices;
  if (unpacker_) {
    unpacker::contents contents = unpack(partition, at, payload);
    changes = json::array();
    for (const batch& routed : contents.batches)
      for (const change& entry : routed.changes)
        changes.push_back(change_json(*job_->plan, *routed.destination, entry));
    notices = std::move(contents.summary.notices);
    if (contents.summary.halted)
      problem = contents.summary.halted->problem;
  }
  return {{"address", message_address(partition, at.offset)},
          {"events", events},
          {"stages", stages_},
          {"changes", changes},
          {"notices", notices},
          {"problem", problem ? json{{"what", problem->what}, {"fix", problem->fix}} : json()}};
}

std::string message_display::to_lines(const json& described) const {
  std::string text = plain(described["address"]) + "\n";
  const auto line = [&](std::string_view label, const std::string& rest) {
    text.append(without_trailing(' ', fmt::format("  {:<9}{}", label, rest))).append("\n");
  };
  for (const json& given : described["events"]) {
    line(plain(given["action"]), plain(given["table"]) + plain(given["statement"]));
    for (const char* image : {"before", "after"})
      if (!given[image].is_null())
        line(fmt::format("  {}", image), to_text(given[image]));
  }
  const auto prefix_of = [&](const json& entry) {
    return job_->targets.size() > 1 ? plain(entry["target"]) + ":" : "";
  };
  for (const json& stage : described["stages"])
    line(plain(stage["filter"]),
         prefix_of(stage) + (stage["row"].is_null() ? "stops the row" : to_text(stage["row"])));
  for (const json& entry : described["changes"]) {
    line("->",
         fmt::format("{} {} {}{}", plain(entry["action"]), prefix_of(entry) + plain(entry["table"]),
                     to_text(entry["row"]), entry["recheck"] == true ? ", and recheck" : ""));
    for (const char* cause : {"misfit", "fault"})
      if (!entry[cause].is_null())
        line("  held", plain(entry[cause]));
  }
  for (const json& notice : described["notices"])
    line("note", plain(notice));
  if (const json& problem = described["problem"]; !problem.is_null()) {
    line("error", plain(problem["what"]));
    line("fix", plain(problem["fix"]));
  } else if (described["changes"] == json::array()) {
    line("->", "filtered");
  }
  return text;
}

} // namespace penstock
