#include "actors/spawn.hpp"
#include "actors/supervision.hpp"

#include <caf/typed_event_based_actor.hpp>
#include <fmt/core.h>

namespace penstock {
namespace {

partition_actor::behavior_type unpack(partition_actor::pointer self, const addresses& book,
                                      const std::shared_ptr<unpacker>& state,
                                      const std::shared_ptr<node_state>& disk,
                                      const std::vector<shadow_codec>& codecs) {
  report_exceptions(*self, book);
  return {
      [=](const parcel& arrival) {
        unpacker::contents contents = state->unpack(arrival);
        for (const skipped_message& skipped : contents.skipped)
          contents.summary.notices.push_back(
              fmt::format("passed over {}{}", skipped.address,
                          disk ? "; it is kept in " + disk->keep(skipped).string() : ""));
        for (target_id on = 0; disk && on < contents.covered.size(); ++on)
          if (const auto& covered = contents.covered[on])
            disk->shadow().record(codecs[on], arrival.owner->partition, *covered, contents.batches);
        // First, so that the ledger knows of each change before its receipt.
        self->send(book->coordinator, std::move(contents.summary));
        for (batch& changes : contents.batches)
          self->send(book->tables.at(changes.destination), std::move(changes));
      },
  };
}

} // namespace

partition_actor spawn_partition(caf::actor_system& system, const addresses& book,
                                const partition_id& partition, const pipeline_parts& parts) {
  std::vector<const catalog*> tables;
  std::vector<shadow_codec> codecs;
  codecs.reserve(parts.targets.size());
  for (const target_parts& each : parts.targets)
    codecs.emplace_back(*tables.emplace_back(each.tables.get()));
  return system.spawn(unpack, book,
                      std::make_shared<unpacker>(parts.make_unpacker(partition, tables)),
                      parts.state, std::move(codecs));
}

} // namespace penstock
