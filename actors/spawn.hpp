#pragma once

#include "actors/interfaces.hpp"
#include "actors/pipeline.hpp"
#include "actors/status_board.hpp"

#include <caf/actor_system.hpp>

/// Each starts one actor.
namespace penstock {

[[nodiscard]] consumer_actor spawn_consumer(caf::actor_system& system, const addresses& book,
                                            const pipeline_parts& parts);
[[nodiscard]] partition_actor spawn_partition(caf::actor_system& system, const addresses& book,
                                              const partition_id& partition,
                                              const pipeline_parts& parts);
[[nodiscard]] table_actor spawn_table(caf::actor_system& system, const addresses& book,
                                      const table& destination, std::size_t lanes);
[[nodiscard]] mailbox_actor spawn_mailbox(caf::actor_system& system, const addresses& book,
                                          target_id on, std::size_t lane);
[[nodiscard]] sink_actor spawn_sink(caf::actor_system& system, const addresses& book, target_id on,
                                    std::size_t number, std::shared_ptr<sink> destination);
[[nodiscard]] recorder_actor spawn_recorder(caf::actor_system& system, const addresses& book,
                                            std::shared_ptr<node_state> state);
[[nodiscard]] checker_actor spawn_checker(caf::actor_system& system, const addresses& book,
                                          checking duty, std::stop_token stop);
/// Starts all the others too.
[[nodiscard]] coordinator_actor spawn_coordinator(caf::actor_system& system, pipeline_parts parts,
                                                  std::shared_ptr<status_board> board);

} // namespace penstock
