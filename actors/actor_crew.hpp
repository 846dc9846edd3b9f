#pragma once

#include "actors/interfaces.hpp"
#include "actors/pipeline.hpp"
#include "core/crew.hpp"

#include <caf/actor_addr.hpp>

#include <map>
#include <vector>

namespace penstock {

/// The coordinator's workers: it starts and monitors them, turns orders into messages, and ends
/// them when it is destroyed.
class actor_crew final : public crew {
public:
  actor_crew(coordinator_actor::pointer self, pipeline_parts parts);
  actor_crew(const actor_crew&) = delete;
  actor_crew& operator=(const actor_crew&) = delete;
  ~actor_crew() override;

  void poll(bool has_credit) override;
  void read(std::vector<reading> readings) override;
  void stop_reading(claim_ptr owner) override;
  void hand_back() override;
  void find_ends() override;
  void unpack(parcel arrival) override;
  void claim(target_id on, std::vector<claim_ptr> claims) override;
  void save(target_id on, std::vector<claimed_progress> progress) override;
  void announce(node_report report) override;
  void retry(target_id on, retry_scope scope) override;
  void publish(checkpoint_map reached) override;
  void inform(const std::string& news) override;
  void alert(const diagnostic& problem) override;

private:
  template <class Actor>
  Actor hire(Actor worker);
  void hire_for_target(target_id on, address_book& book);

  coordinator_actor::pointer self_;
  pipeline_parts parts_;
  addresses book_;
  std::map<partition_id, partition_actor> partitions_;
  std::vector<caf::actor_addr> workers_;
  /// For work that takes too long to wait for.
  std::stop_source stop_;
};

} // namespace penstock
