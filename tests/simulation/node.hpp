#pragma once

#include "core/coordinator.hpp"
#include "core/lane_queue.hpp"
#include "core/merge_buffer.hpp"
#include "core/writer.hpp"
#include "tests/simulation/live_origin.hpp"
#include "tests/simulation/model_connection.hpp"
#include "tests/simulation/model_group.hpp"

namespace penstock::simulation {

/// What the nodes of a run share.
struct surroundings {
  scheduler* clock = nullptr;
  const model_topic* topic = nullptr;
  row_finder source;
  model_group* group = nullptr;
  /// Both by target.
  std::vector<model_server*> servers;
  std::vector<const catalog*> tables;
  run_terms terms;
  message_terms messages;
  std::size_t lanes = 1;
  batch_limits limits;
};

/// The classes of `core/`, wired as `actors/` wires them. Destroying it is `kill -9`.
class node final : private crew {
public:
  node(const surroundings& world, int id);
  node(const node&) = delete;
  node& operator=(const node&) = delete;
  ~node() override;

  [[nodiscard]] int id() const { return id_; }
  [[nodiscard]] run_status status() const { return boss_.status(); }
  void freeze(milliseconds span) { awake_at_ = std::max(awake_at_, world_->clock->now() + span); }
  void stop();

private:
  struct sink;
  struct target_side;
  struct partition_side;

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
  void publish(checkpoint_map) override {}
  void inform(const std::string& news) override;
  void alert(const diagnostic& problem) override { inform(to_string(problem)); }

  void tell(task event);
  void tick();
  /// Returns false after an outage.
  bool attempt(sink& by, setback::task during, const task& work);
  void send(sink& to, setback::task during, task work);
  void deal(target_side& side);
  void feed(target_side& side, std::size_t lane);
  void write(target_side& side, std::size_t lane, const std::vector<batch>& batches);

  const surroundings* world_;
  int id_;
  time_point awake_at_;
  coordinator boss_;
  model_consumer input_;
  worker coordinating_;
  worker consuming_;
  worker recording_;
  std::vector<std::unique_ptr<target_side>> targets_;
  std::map<partition_id, std::unique_ptr<partition_side>> partitions_;
};

} // namespace penstock::simulation
