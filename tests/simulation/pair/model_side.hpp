#pragma once

#include "tests/simulation/node.hpp"

#include <list>

namespace penstock::simulation {

constexpr std::size_t bucket_count = 4;
/// A row's bucket is its id modulo `bucket_count`.
constexpr std::size_t id_count = 16;

[[nodiscard]] inline row_key key_at(std::size_t id) {
  return test::key_of({std::to_string(id)});
}
[[nodiscard]] inline bucket bucket_at(std::size_t number) {
  return {"main", static_cast<int>(number)};
}

/// What is the same on both sides.
struct pair_habits {
  /// Then there is one partition.
  bool colours = false;
  bool sends_partial_images = false;
};

/// One server of a pair, the producer that publishes its log, and the job that reads that.
class model_side {
public:
  model_side(scheduler& clock, sync_side which, pair_habits ways);
  model_side(const model_side&) = delete;
  model_side& operator=(const model_side&) = delete;
  ~model_side() = default;

  /// Gives the job its target.
  void write_to(model_side& target);
  /// The producer takes up a commit, whoever made it.
  void log(const model_server::writes& before, const model_server::writes& after, bool is_user);
  /// The producer restarts from an earlier place in the log.
  void publish_again(std::size_t count);

  [[nodiscard]] std::optional<row> find(const row_key& key) const;
  /// Whether its table of owners lets users write the bucket here.
  [[nodiscard]] bool is_open(std::size_t number) const;
  [[nodiscard]] const table& destination() const { return *tables.tables().at(0); }

  void start_node();
  /// The job has checkpoints.
  [[nodiscard]] bool has_begun() const { return !other->server.checkpoints().empty(); }
  /// Gives it the topic's present ends as those, unless it has any. `link` leads to the target.
  void record_start(transaction& link) const;

  sync_side side;
  model_side* other = nullptr;
  model_server server;
  model_topic topic;
  model_group group;
  catalog tables;
  surroundings job;
  std::list<node> nodes;

private:
  void log_rows(const model_server::writes& before, const model_server::writes& after,
                bool is_user);
  void log_marker(std::string_view action, int slot, const ownership& state);
  void publish(std::size_t hash, const std::string& message);

  scheduler* clock_;
  pair_habits ways_;
  /// Each with the hash of its key.
  std::vector<std::pair<std::size_t, std::string>> log_;
  int last_node_;
};

/// A bucket's row in the table of owners.
[[nodiscard]] row owner_row(const ownership& state, std::size_t number);

} // namespace penstock::simulation
