#pragma once

#include "config/job.hpp"
#include "connectors/sql/connection.hpp"
#include "connectors/sql/error_meaning.hpp"
#include "connectors/sql/sql_link.hpp"

#include <memory>

namespace penstock {

/// A connection over a `sql_link`: it connects when needed, and turns errors into what they mean.
class linked_connection : public connection {
public:
  std::vector<row> run(const statement& sql) final;
  void begin(std::span<const table* const> turns) final;
  void commit() final;
  void rollback() noexcept final;

protected:
  /// With `needs_savepoints`, a statement that fails spoils its transaction unless it has one.
  linked_connection(endpoint address, bool needs_savepoints)
      : address_{std::move(address)}, needs_savepoints_{needs_savepoints} {}

  [[nodiscard]] const endpoint& address() const { return address_; }
  /// Whether a transaction is open, and can go on.
  [[nodiscard]] bool is_in_transaction() const { return phase_ == phase::open; }

private:
  enum class phase : std::uint8_t { none, open, spoiled };

  /// With its session pinned. Throws `link_error` or `failure`.
  [[nodiscard]] virtual std::unique_ptr<sql_link> connect() = 0;
  /// The first statements of a transaction.
  virtual void enter(std::span<const table* const> /*turns*/) {}
  [[nodiscard]] virtual error_meaning classify(const link_error& error) const = 0;

  sql_link& opened();
  std::vector<row> send_after_savepoint(const statement& sql);
  [[noreturn]] void raise(const link_error& error, bool goes_on);

  endpoint address_;
  bool needs_savepoints_;
  /// Null until needed, and after it was lost.
  std::unique_ptr<sql_link> link_;
  phase phase_ = phase::none;
  bool is_loss_unreported_ = false;
};

} // namespace penstock
