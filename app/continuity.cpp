#include "app/continuity.hpp"

#include "core/routing_gap.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace penstock {
namespace {

void check_routing(preflight& job, const job_target& each) {
  if (auto problem = find_new_layout(each))
    job.problems.push_back(std::move(*problem));
  else if (const auto gap = routing_gap(job, each))
    job.problems.push_back(
        {.where = each.address.location,
         .what =
             fmt::format("the routing has changed since the checkpoints were reached: {}", *gap),
         .effect = "nothing was written; the target would lack the changes before them",
         .fix = "if this is a rehearsal or another job, give it its own `name`; otherwise apply "
                "those too, with "
                "`penstock rewind --to-earliest`, or, if the target has them already, use "
                "`penstock rewind --keep-offsets`"});
  else if (each.history && find_routing_gap(each.rules, each.history->rules, each.tables->names()))
    job.problems.push_back(
        {.where = each.address.location,
         .what =
             "these rules leave out tables, columns or operations that the job's last ones applied",
         .effect = "the target no longer gets those changes; going back will take a rewind",
         .level = severity::warning});
}

std::int64_t offset_in(const checkpoint_map& stored, const partition_id& partition) {
  return stored.contains(partition) ? stored.at(partition).resume_at.offset : 0;
}

extent_map find_outside(const checkpoint_map& stored, extent_map extents) {
  std::erase_if(extents, [&](const auto& entry) {
    const std::int64_t offset = offset_in(stored, entry.first);
    return offset >= entry.second.first && offset <= entry.second.end;
  });
  return extents;
}

std::map<std::string, std::int32_t> count_partitions(const extent_map& extents) {
  std::map<std::string, std::int32_t> counts;
  for (const auto& [partition, offsets] : extents)
    if (partition.number != partition_id::whole_file)
      ++counts[partition.topic];
  return counts;
}

} // namespace

job_history present_history(const preflight& job, const job_target& each) {
  job_history history{each.address.name, each.rules, count_partitions(*job.extents)};
  for (const job_target& other : job.targets)
    if (other.history && (&other == &each || !each.history))
      history.first_partitions = other.history->first_partitions;
  return history;
}

checkpoint_map in_order_of_growth(checkpoint_map places, const job_history& history) {
  for (auto& [partition, place] : places) {
    const auto known = history.first_partitions.find(partition.topic);
    const std::int32_t first_count = known == history.first_partitions.end() ? 1 : known->second;
    if (partition.number >= first_count && place.resume_at.offset == 0)
      place.resume_at = newcomer_start;
  }
  return places;
}

std::optional<std::string> find_reshuffled_topic(const preflight& job, const job_history& history) {
  for (const auto& [topic, count] : count_partitions(*job.extents))
    if (history.first_partitions.contains(topic) && count % history.first_partitions.at(topic) != 0)
      return topic;
  return std::nullopt;
}

std::optional<std::string> routing_gap(const preflight& job, const job_target& each) {
  const auto has_read_any = [&](const auto& entry) {
    const auto offsets = job.extents->find(entry.first);
    return offsets != job.extents->end() && entry.second.resume_at.offset > offsets->second.first;
  };
  if (!each.history || std::ranges::none_of(each.read_checkpoints(), has_read_any))
    return std::nullopt;
  return find_routing_gap(each.history->rules, each.rules, each.tables->names());
}

std::optional<diagnostic> find_new_layout(const job_target& each) {
  if (!each.history || !each.tables->names().is_schemaless || each.tables->names().is_feed)
    return std::nullopt;
  const auto setting_of = [](const rule& by, const char* key) {
    return by.placement.contains(key) ? by.placement.at(key) : "";
  };
  for (const rule& now : each.rules)
    for (const rule& before : each.history->rules)
      for (const char* key : {"row_key", "families", "parent", "shape"})
        if (!now.exclude && !before.exclude && now.from == before.from && now.to == before.to &&
            setting_of(now, key) != setting_of(before, key))
          return diagnostic{
              now.location,
              fmt::format("the rule has another `{}` than its rows were written with", key),
              "nothing was written; they would stay beside the new ones",
              "restore it; or give `to` a new index or table, and use `penstock rewind`"};
  return std::nullopt;
}

checkpoint_map find_vanished(const preflight& job, const job_target& each) {
  checkpoint_map stored = each.read_checkpoints();
  std::erase_if(stored, [&](const auto& entry) {
    const auto& [partition, point] = entry;
    return job.extents->contains(partition) || point.resume_at.offset == 0 ||
           partition.number == partition_id::whole_file;
  });
  return stored;
}

void check_continuity(preflight& job) {
  for (const job_target& each : job.targets) {
    if (!job.extents || !each.tables)
      continue;
    job.attempt(each.address.location, [&] {
      check_routing(job, each);
      if (const checkpoint_map gone = find_vanished(job, each); !gone.empty())
        job.problems.push_back(
            {.where = each.address.location,
             .what = fmt::format("the job has read {}, which the stream no longer has",
                                 to_string(gone.begin()->first)),
             .effect = "whatever was unread there is not applied",
             .fix =
                 "if that is meant, have the job forget it with `penstock rewind --keep-offsets`",
             .level = severity::warning});
      for (diagnostic& warning : job.input->check_retention(each.read_checkpoints()))
        job.problems.push_back(each.tables->attributed(std::move(warning)));
    });
  }
}

void check_offsets(preflight& job) {
  for (const job_target& each : job.targets) {
    if (!job.extents || !each.link)
      continue;
    job.attempt(each.address.location, [&] {
      const checkpoint_map stored = each.read_checkpoints();
      // Running nodes may have passed the ends that were seen a moment ago.
      if (stored.empty() || find_outside(stored, *job.extents).empty())
        return;
      for (const auto& [partition, offsets] : find_outside(stored, job.input->extents()))
        job.problems.push_back(
            {.where = job.prefix_of(each) + to_string(partition),
             .what = fmt::format("the job would resume at offset {}, and the stream has {} to {}: "
                                 "messages have expired, or it was made anew",
                                 offset_in(stored, partition), offsets.first, offsets.end),
             .effect = "a run stops there, since changes may be missing",
             .fix = "go on with `penstock rewind --to-earliest`; if changes were lost unread, "
                    "first copy the tables afresh"});
    });
  }
}

} // namespace penstock
