#include "app/continuity.hpp"

#include "core/routing_gap.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace penstock {
namespace {

bool does_less(const job_target& each) {
  const auto recorded = each.link->records().read_routing();
  return recorded && find_routing_gap(each.rules, *recorded, each.link->names());
}

} // namespace

std::optional<std::string> routing_gap(const preflight& job, const job_target& each) {
  const auto recorded = each.link->records().read_routing();
  const auto has_read_any = [&](const auto& entry) {
    const auto offsets = job.extents->find(entry.first);
    return offsets != job.extents->end() && entry.second.resume_at.offset > offsets->second.first;
  };
  if (!recorded || std::ranges::none_of(each.read_checkpoints(), has_read_any))
    return std::nullopt;
  return find_routing_gap(*recorded, each.rules, each.link->names());
}

void check_continuity(preflight& job) {
  for (const job_target& each : job.targets) {
    if (!job.extents || !each.tables)
      continue;
    job.attempt(each.address.location, [&] {
      if (const auto gap = routing_gap(job, each))
        job.problems.push_back(
            {.where = each.address.location,
             .what = fmt::format("the routing has changed since the checkpoints were reached: {}",
                                 *gap),
             .effect = "nothing was written; the target would lack the changes before them",
             .fix = "undo that; or apply those too, with `penstock rewind --to-earliest`; or, if "
                    "the target has them already, use `penstock rewind --keep-offsets`"});
      else if (does_less(each))
        job.problems.push_back(
            {.where = each.address.location,
             .what = "these rules leave out tables, columns or operations that the job's last ones "
                     "applied",
             .effect = "the target no longer gets those changes; going back will take a rewind",
             .level = severity::warning});
      for (diagnostic& warning : job.input->check_retention(each.read_checkpoints()))
        job.problems.push_back(each.tables->attributed(std::move(warning)));
    });
  }
}

void check_offsets(preflight& job) {
  for (const job_target& each : job.targets) {
    if (!job.extents || !each.tables)
      continue;
    job.attempt(each.address.location, [&] {
      const checkpoint_map stored = each.read_checkpoints();
      for (const auto& [partition, offsets] : *job.extents) {
        const std::int64_t offset =
            stored.contains(partition) ? stored.at(partition).resume_at.offset : 0;
        if (!stored.empty() && (offset < offsets.first || offset > offsets.end))
          job.problems.push_back(each.tables->attributed(
              {.where = to_string(partition),
               .what =
                   fmt::format("the job would resume at offset {}, and the stream has {} to {}: "
                               "messages have expired, or it was made anew",
                               offset, offsets.first, offsets.end),
               .effect = "a run would stop there, since changes may be missing",
               .fix = "go on with `penstock rewind --to-earliest`; if changes were lost unread, "
                      "first copy the tables afresh"}));
      }
    });
  }
}

} // namespace penstock
