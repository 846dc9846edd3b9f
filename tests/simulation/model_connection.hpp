#pragma once

#include "core/transaction.hpp"
#include "tests/simulation/model_server.hpp"

namespace penstock::simulation {

/// The write protocol's view of a `model_server`. Every statement lets all else run first.
class model_connection final : public transaction {
public:
  using space = model_server::space;

  model_connection(scheduler& clock, worker& thread, model_server& server, bool is_user = false)
      : clock_{&clock}, thread_{&thread}, server_{&server}, is_user_{is_user} {}
  model_connection(const model_connection&) = delete;
  model_connection& operator=(const model_connection&) = delete;
  ~model_connection() override;

  /// Any statement's journey to the server. Throws `outage`.
  void travel();
  void lock(space within, const std::string& key, bool exclusive = true);
  /// As at READ COMMITTED, it locks nothing where there is nothing.
  [[nodiscard]] std::optional<model_server::record>
  lock_and_read(space within, const std::string& key, bool exclusive = true);
  void write(space within, const std::string& key, std::optional<model_server::record> stored);

  void begin(std::span<const table* const> turns) override;
  void commit() override;
  void rollback() noexcept override;
  void set_mark() override;
  void undo_to_mark() override;
  std::map<partition_id, std::int64_t>
  lock_tokens(std::span<const partition_id> partitions) override;
  void write_tokens(std::span<const claim_ptr> claims) override;
  checkpoint_map read_checkpoints() override;
  void write_checkpoints(const checkpoint_map& reached) override;
  std::optional<write_guard> lock_guard() override;
  std::vector<held_row> lock_held(const table& target, shelf among,
                                  std::span<const row_key> keys) override;
  void write_held(const table& target, std::span<const held_row> records) override;
  void erase_held(const table& target, shelf among, std::span<const row_key> keys) override;
  std::map<table_name, std::int64_t> count_held() override;
  std::int64_t count_rechecks() override;
  std::vector<held_row> list_held(const table& target, std::optional<hold_reason> only,
                                  const std::optional<row_key>& after, std::size_t limit) override;
  std::vector<row> lock_rows(const table& target, std::span<const row_key> keys) override;
  std::optional<refusal> remove_rows(const table& target, std::span<const row_key> keys) override;
  std::optional<refusal> write_rows(const table& target,
                                    std::span<const row* const> images) override;
  std::vector<unique_hit> probe(const table& target, std::span<const row* const> images) override;

private:
  void require_session();
  void break_now_and_then(std::size_t odds);
  void lock_unique_value(const row& image);
  [[nodiscard]] std::optional<row_key> owner_of_unique_value(const table& target,
                                                             const row& image) const;

  scheduler* clock_;
  worker* thread_;
  model_server* server_;
  bool is_user_;
  std::shared_ptr<model_server::session> session_;
  model_server::writes mark_;
};

} // namespace penstock::simulation
