#pragma once

#include "connectors/sql/engine.hpp"
#include "connectors/sql/row_store.hpp"

#include <map>
#include <optional>
#include <span>
#include <string>

namespace penstock {

/// One job's tokens. Where shared locks could starve a claim, each token has copies: a connection
/// locks its own, and a claim writes them all. Calls need an open transaction.
class token_table {
public:
  token_table(engine& server, const table& definition, std::string job);

  /// As `job_store` describes `lock_tokens` and `write_tokens`.
  [[nodiscard]] std::map<partition_id, std::int64_t> lock(std::span<const partition_id> partitions);
  void write(std::span<const claim_ptr> claims);

  /// In place of a turn, where the server has none: every writer of the stream holds a token.
  void lock_all();

private:
  [[nodiscard]] row row_of(const partition_id& partition, std::size_t copy,
                           std::int64_t token = 0) const;

  const table* definition_;
  row_store rows_;
  std::string job_;
  std::optional<std::size_t> own_copy_;
};

} // namespace penstock
