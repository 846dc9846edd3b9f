#pragma once

#include "config/job.hpp"
#include "connectors/store/record_store.hpp"
#include "connectors/target.hpp"
#include "core/versioned_store.hpp"

namespace penstock {

/// All that a connector writes for a store without transactions. Its tables have a `layout`.
/// It connects when first used, and serves one thread at a time. Any call may throw `outage` or
/// `failure`.
class store : public versioned_rows {
public:
  [[nodiscard]] virtual record_store& records() = 0;

  /// Whether several connections can write at once.
  [[nodiscard]] virtual bool has_lanes() const { return true; }
  [[nodiscard]] virtual bool ignores_case() const { return false; }

  /// Lists what would lose or disturb the table's rows. Changes nothing.
  [[nodiscard]] virtual std::vector<diagnostic> check(const table& /*of*/) { return {}; }
  /// Whether its index or table exists.
  [[nodiscard]] virtual bool has_room(const table& /*of*/) { return true; }
  /// Creates what the table's rows need, and is not there yet.
  virtual void make_room(const table& /*of*/) {}
  /// The highest among some rows of that index or table, if it exists.
  [[nodiscard]] virtual seq_no sample_versions(const std::string& /*home*/) { return no_version; }

  /// For each key, the row that a reader would see. It writes nothing.
  [[nodiscard]] virtual std::vector<std::optional<row>> look(const table& of,
                                                             std::span<const row_key> keys);
  /// At least those of the rows that `look` gives. Null for none.
  [[nodiscard]] virtual std::unique_ptr<key_cursor> list_keys(const table& /*of*/) {
    return nullptr;
  }
};

/// Gives it all else that a job needs. Throws `failure` if the job syncs both ways.
[[nodiscard]] std::unique_ptr<target> make_store_target(std::unique_ptr<store> connector,
                                                        const endpoint& address,
                                                        const std::string& job_name);

/// For a `key_cursor`. Throws `failure` if no key is spelled so.
[[nodiscard]] row_key key_spelled(const table& of, std::string_view id, std::string_view name);

} // namespace penstock
