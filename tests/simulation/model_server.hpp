#pragma once

#include "core/held_row.hpp"
#include "core/partition.hpp"
#include "tests/simulation/scheduler.hpp"

#include <set>
#include <variant>

namespace penstock::simulation {

/// A database with row locks at READ COMMITTED, and a log that a failover cuts short.
/// It has one table of users' rows, whose second column is unique.
class model_server {
public:
  enum class space : std::uint8_t {
    tokens,
    checkpoints,
    held,
    rechecks,
    rows,
    unique_values,
    owners,
    markers
  };
  using address = std::pair<space, std::string>;
  using record = std::variant<std::int64_t, checkpoint, held_row, row, ownership>;
  /// Nothing for a removal.
  using writes = std::map<address, std::optional<record>>;

  /// A connection's transaction.
  struct session {
    writes pending;
    /// Whether each is exclusive.
    std::map<address, bool> locks;
    bool is_lost = false;
    time_point heard_at;
  };

  model_server(scheduler& clock, std::string name) : clock_{&clock}, name_{std::move(name)} {}

  [[nodiscard]] std::shared_ptr<session> connect();
  /// Drops silent sessions first, as a server's timeouts do.
  [[nodiscard]] bool try_lock(session& by, const address& at, bool exclusive);
  /// Whether a locking read would find it: committed, or written by any open transaction.
  [[nodiscard]] bool exists(const address& at) const;
  /// What is committed, under what the session has written.
  [[nodiscard]] std::map<std::string, record> read(space within, const session& by) const;
  [[nodiscard]] std::map<std::string, record> read(space within) const {
    return read(within, session{});
  }
  [[nodiscard]] std::optional<record> find(const address& at) const;
  [[nodiscard]] checkpoint_map checkpoints() const;
  /// Whether its checkpoints have reached these, with nothing held.
  [[nodiscard]] bool has_applied(const extent_map& ends) const;
  void commit(session& by, bool is_user = false);
  static void drop(session& whose);

  /// To a replica that lacks the last commits. No failover goes back before `replicate_all`.
  void fail_over(std::size_t lost_commits);
  void replicate_all() { undo_log_.clear(); }

  /// While it is set, connections break at random, also around COMMIT.
  bool is_flaky = false;
  time_point down_until;
  /// Nothing unless it is one of a pair.
  std::optional<sync_side> side;
  std::function<void(const writes& before, const writes& after, bool is_user)> on_commit;

private:
  void apply(const writes& changes);

  scheduler* clock_;
  std::string name_;
  std::map<address, record> committed_;
  std::vector<writes> undo_log_;
  std::vector<std::shared_ptr<session>> sessions_;
};

} // namespace penstock::simulation
