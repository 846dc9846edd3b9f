#include "app/message_display.hpp"

#include "connectors/formats/formats.hpp"
#include "connectors/held_json.hpp"
#include "connectors/registry.hpp"
#include "connectors/sql/held_record.hpp"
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
          {"target", plan.targets.at(destination.home).name}};
}

std::string plain(const json& text) {
  return text.is_null() ? "" : printable(text.get<std::string>());
}

} // namespace

message_display::message_display(const preflight& job) : job_{&job} {
  for (const job_target& each : job.targets)
    if (each.tables)
      tables_.push_back(each.tables.get());
}

void message_display::turn_to(const partition_id& partition) {
  if (std::exchange(partition_, partition) == partition)
    return;
  format_ = make_decoder(job_->plan->stream_of(partition));
  // Who owns a row depends on the markers before it, which are not read here.
  job one_way = *job_->plan;
  one_way.sync.reset();
  if (tables_.size() == job_->targets.size())
    unpacker_.emplace(open_unpacker(one_way, partition, tables_));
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
    // Under a claim of its own, so that a bad message does not hide those after it.
    parcel alone{.owner = std::make_shared<const claim>(claim{partition})};
    alone.add(at, payload);
    unpacker::contents contents = unpacker_->unpack(alone);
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
  for (const json& entry : described["changes"]) {
    const std::string prefix = job_->targets.size() > 1 ? plain(entry["target"]) + ":" : "";
    line("->", fmt::format("{} {} {}{}", plain(entry["action"]), prefix + plain(entry["table"]),
                           to_text(entry["row"]), entry["recheck"] == true ? ", and recheck" : ""));
    if (!entry["misfit"].is_null())
      line("  held", plain(entry["misfit"]));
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
