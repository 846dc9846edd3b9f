#include "connectors/sql/token_table.hpp"

#include "connectors/sql/own_rows.hpp"

#include <fmt/core.h>

#include <array>
#include <atomic>
#include <utility>

namespace penstock {
namespace {

/// Two connections that share one wait for each other.
constexpr std::size_t copies = 16;

/// The row that a claim and a turn both write first, where turns lock the tokens.
const partition_id whole_job{.topic = "", .number = -1};

std::size_t next_copy() {
  static std::atomic<std::size_t> taken = 0;
  return taken++ % copies;
}

} // namespace

token_table::token_table(engine& server, const table& definition, std::string job)
    : definition_{&definition}, rows_{server.session(), server.speech()}, job_{std::move(job)} {}

std::map<partition_id, std::int64_t> token_table::lock(std::span<const partition_id> partitions) {
  const bool is_shared = rows_.session().traits().has_fair_locks;
  if (!own_copy_)
    own_copy_ = is_shared ? 0 : next_copy();
  std::vector<row_key> keys;
  keys.reserve(partitions.size());
  for (const partition_id& partition : partitions)
    keys.emplace_back(definition_->key(), row_of(partition, *own_copy_));
  std::map<partition_id, std::int64_t> tokens;
  for (const row& stored :
       rows_.read(*definition_, keys, is_shared ? lock_mode::shared : lock_mode::exclusive))
    tokens[partition_row::partition_of(stored)] = number_in(stored[partition_row::rest_at]);
  return tokens;
}

void token_table::write(std::span<const claim_ptr> claims) {
  std::vector<row> images;
  const session_traits traits = rows_.session().traits();
  if (!traits.has_turns)
    images.push_back(row_of(whole_job, 0));
  for (std::size_t copy = 0; copy < (traits.has_fair_locks ? 1 : copies); ++copy)
    for (const claim_ptr& owner : claims)
      images.push_back(row_of(owner->partition, copy, owner->token));
  rows_.write(*definition_, images);
}

void token_table::lock_all() {
  rows_.write(*definition_, std::array{row_of(whole_job, 0)});
  statement query = rows_.select_job(*definition_, job_);
  rows_.session().run(query << rows_.speech().locking(lock_mode::exclusive));
}

// The name of a stream is part of its topics, so that column is free to number the copies.
row token_table::row_of(const partition_id& partition, std::size_t copy, std::int64_t token) const {
  return partition_row::make(job_, copy == 0 ? "" : fmt::format("copy {}", copy), partition,
                             {std::to_string(token)});
}

} // namespace penstock
