#pragma once

#include "connectors/row_script.hpp"
#include "connectors/store/store.hpp"

namespace penstock {

/// A store has no ranges, hashes or replicas. All that it can do is list its keys.
class store_reader final : public table_reader {
public:
  explicit store_reader(store& connector) : store_{&connector} {}

  std::unique_ptr<key_cursor> list_keys(const table& of) override;

  std::optional<row_key> find_key(const table& /*of*/, const key_range& /*within*/,
                                  std::size_t /*place*/) override {
    refuse();
  }
  std::vector<row> read_range(const table& /*of*/, const key_range& /*within*/) override {
    refuse();
  }
  [[nodiscard]] bool can_hash() const override { return false; }
  checksum hash_range(const table& /*of*/, std::span<const std::size_t> /*columns*/,
                      const key_range& /*within*/) override {
    refuse();
  }
  bool has_keyless_rows(const table& /*of*/) override { return false; }
  std::int64_t estimate_rows(const table& /*of*/) override { return 0; }
  std::int64_t count_running_statements() override { return 0; }
  std::optional<std::chrono::seconds> replica_lag() override { refuse(); }
  log_position log_end() override { refuse(); }
  std::vector<log_position> followed_logs() override { return {}; }
  std::uint64_t next_id(const table_name& /*of*/) override { refuse(); }
  id_series generated_ids() override { refuse(); }

  /// For what only a SQL database can do.
  [[noreturn]] static void refuse();

private:
  store* store_;
};

/// A line of JSON for each change. It is a record for people; no client runs it.
[[nodiscard]] const row_script& json_script();

} // namespace penstock
