#pragma once

#include "connectors/sql/engine.hpp"
#include "connectors/sql/row_store.hpp"
#include "connectors/table_reader.hpp"

namespace penstock {

class sql_reader final : public table_reader {
public:
  explicit sql_reader(engine& server)
      : server_{&server}, rows_{server.session(), server.speech()} {}

  std::optional<row_key> find_key(const table& of, const key_range& within,
                                  std::size_t place) override;
  std::vector<row> read_range(const table& of, const key_range& within) override;
  [[nodiscard]] bool can_hash() const override { return server_->speech().can_hash(); }
  checksum hash_range(const table& of, std::span<const std::size_t> columns,
                      const key_range& within) override;
  bool has_keyless_rows(const table& of) override;
  std::int64_t estimate_rows(const table& of) override;
  std::int64_t count_running_statements() override { return server_->count_running_statements(); }
  std::optional<std::chrono::seconds> replica_lag() override { return server_->replica_lag(); }

  log_position log_end() override { return server_->log_end(); }
  std::vector<log_position> followed_logs() override { return server_->followed_logs(); }
  std::uint64_t next_id(const table_name& of) override { return server_->next_id(of); }
  id_series generated_ids() override { return server_->generated_ids(); }
  id_series generated_ids_of(const table_name& name) override {
    return server_->generated_ids_of(name);
  }
  std::uint64_t lowest_free_id(const table_name& of) override {
    return server_->lowest_free_id(of);
  }

private:
  [[nodiscard]] statement select(const std::string& what, const table& of,
                                 const key_range& within) const;

  engine* server_;
  row_store rows_;
};

} // namespace penstock
