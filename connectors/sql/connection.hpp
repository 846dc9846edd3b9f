#pragma once

#include "connectors/sql/statement.hpp"
#include "core/diagnostic.hpp"
#include "core/transaction.hpp"

#include <chrono>
#include <optional>
#include <span>
#include <vector>

namespace penstock {

/// The server would not take a statement's values. The transaction goes on.
/// Where no row can be held for it, it is a failure like any other.
class refused_statement : public failure {
public:
  refused_statement(diagnostic problem, refusal answer)
      : failure{std::move(problem)}, answer_{std::move(answer)} {}

  [[nodiscard]] const refusal& answer() const { return answer_; }

private:
  refusal answer_;
};

/// What a server can do for the write protocol. Each has a slower way around it.
struct session_traits {
  /// Without it, rows are looked up, and then updated or inserted.
  bool has_upsert = true;
  /// Without them, the locks are exclusive.
  bool has_shared_locks = true;
  /// Whether a writer that waits for shared locks keeps new ones out. If not, each connection locks
  /// a token of its own, and a claim writes them all.
  bool has_fair_locks = true;
  /// Without them, a turn locks every token of the job.
  bool has_turns = true;
  /// In refusing a value. If not, the values are tried one by one.
  bool names_columns = true;
};

/// A session with a SQL engine. It opens when first used and after it was lost, so a transaction
/// must not go on after an `outage`. Any call may throw that, `refused_statement` or `failure`.
class connection {
public:
  virtual ~connection() = default;

  /// Returns the whole result, if there is one.
  virtual std::vector<row> run(const statement& sql) = 0;

  /// As `transaction` describes them.
  virtual void begin(std::span<const table* const> turns) = 0;
  virtual void commit() = 0;
  virtual void rollback() noexcept = 0;

  /// It may have to connect.
  [[nodiscard]] virtual session_traits traits() { return {}; }

  /// Is called before a transaction first touches a table. Where a delete does not wait for an
  /// insert that is yet to commit, this must wait for whoever has the table's turn.
  virtual void share_turn(const table& /*target*/) {}

  /// For each query of the open transaction. Nothing lifts the limit.
  virtual void limit_time(std::optional<std::chrono::milliseconds> /*most*/) {}
};

} // namespace penstock
