#pragma once

#include "connectors/finding_records.hpp"
#include "connectors/held_entry.hpp"
#include "connectors/job_records.hpp"
#include "connectors/row_script.hpp"
#include "connectors/sync_records.hpp"
#include "connectors/table_reader.hpp"
#include "core/catalog.hpp"
#include "core/diagnostic.hpp"
#include "core/transaction.hpp"
#include "core/writer.hpp"

#include <optional>
#include <span>
#include <vector>

namespace penstock {

class table_surveyor;

enum class endpoint_role : std::uint8_t { source, target };

/// One job's connection to a store. It connects when first used, and again after
/// an `outage`. It is used by one thread at a time, and calls may block until their timeout.
/// Any call may throw `outage` or `failure`.
class target {
public:
  virtual ~target() = default;

  /// Whether several connections can write at once.
  [[nodiscard]] virtual bool has_lanes() const = 0;
  [[nodiscard]] virtual naming names() = 0;
  /// The tables that the rules can send rows to.
  [[nodiscard]] virtual std::vector<table_schema> describe(std::span<const rule> rules) = 0;
  /// Lists everything that would prevent or disturb writing. Changes nothing.
  [[nodiscard]] virtual std::vector<diagnostic> check(const catalog& tables) = 0;
  /// A warning, if Penstock has never run on such a server.
  [[nodiscard]] virtual std::optional<diagnostic> caveat() { return std::nullopt; }

  /// Statements for an administrator, after which this user can do just what the rules need.
  /// Does not connect.
  [[nodiscard]] virtual std::vector<std::string> provisioning(std::span<const rule> rules,
                                                              endpoint_role as) const = 0;

  /// Those that have exactly these keys, in any order. Takes no lock.
  [[nodiscard]] virtual std::vector<row> read_rows(const table& of,
                                                   std::span<const row_key> keys) = 0;

  [[nodiscard]] virtual table_reader& reader() = 0;
  [[nodiscard]] virtual table_surveyor& surveyor() = 0;
  [[nodiscard]] virtual const row_script& script() const = 0;
  [[nodiscard]] virtual finding_records& findings() = 0;

  /// It may outlive the target.
  [[nodiscard]] virtual ddl_speller speller() = 0;
  /// Runs one of the speller's statements.
  virtual void alter(const std::string& ddl) = 0;
  /// In a schemaless target: has `describe` show what the statement does. Only `prepare` stores it.
  virtual void presume(const std::string& /*ddl*/) {}
  /// Sets what `table_reader::next_id` gives.
  virtual void raise_next_id(const table_name& of, std::uint64_t next) = 0;

  /// Whether the tables for tokens, checkpoints and held rows exist. All calls below need them.
  [[nodiscard]] virtual bool is_prepared() = 0;
  /// Creates them, or brings them up to this release's format.
  virtual void prepare() = 0;

  [[nodiscard]] virtual job_store& store() = 0;
  /// A target whose `store` is no `transaction` must give its own.
  [[nodiscard]] virtual row_writer& rows() {
    if (!writer_)
      writer_.emplace(dynamic_cast<transaction&>(store()));
    return *writer_;
  }
  [[nodiscard]] virtual job_records& records() = 0;
  [[nodiscard]] virtual sync_records& sync() = 0;
  /// Call it every few seconds: the server drops a silent connection, to free its locks.
  virtual void keep_alive() = 0;

  /// A page of the rows held for a table, in order of id.
  [[nodiscard]] virtual std::vector<held_entry> list_held(const table_name& table,
                                                          const std::string& after_id) = 0;
  /// The row that is in the way, as it is now. Empty if there is none.
  [[nodiscard]] virtual named_values read_blocker(const table& of, const held_entry& held) = 0;
  /// Returns false, and keeps the record, if it has changed since it was listed.
  virtual bool drop_held(const held_entry& held) = 0;

private:
  std::optional<writer> writer_;
};

} // namespace penstock
