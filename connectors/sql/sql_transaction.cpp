#include "connectors/sql/sql_transaction.hpp"

#include "connectors/records/held_record.hpp"
#include "connectors/sql/own_rows.hpp"

#include <utility>

namespace penstock {
namespace {

/// Listing this many ids costs the server less than looking for one.
constexpr std::size_t listed_per_lookup = 4;

std::vector<std::string> ids_of(shelf among, std::span<const row_key> keys) {
  std::vector<std::string> ids;
  ids.reserve(keys.size());
  for (const row_key& key : keys)
    ids.push_back(held_id(among, key));
  return ids;
}

std::vector<held_row> from_entries(const table& target, const std::vector<held_entry>& entries) {
  std::vector<held_row> records;
  records.reserve(entries.size());
  for (const held_entry& entry : entries)
    records.push_back(from_entry(target, entry));
  return records;
}

template <class Write>
std::optional<refusal> refusal_of(Write write) {
  try {
    write();
    return std::nullopt;
  } catch (const refused_statement& refused) {
    return refused.answer();
  }
}

} // namespace

sql_transaction::sql_transaction(engine& server, const own_tables& own, const std::string& job,
                                 sql_sync* sync)
    : server_{&server}, own_{&own}, job_{job}, rows_{server.session(), server.speech()},
      tokens_{server, own.owners, job}, held_{server, own.held, job}, sync_{sync} {}

void sql_transaction::begin(std::span<const table* const> turns) {
  is_coloured_ = false;
  has_held_rows_.reset();
  joined_ = {turns.begin(), turns.end()};
  const bool locks_tokens = !turns.empty() && !server_->session().traits().has_turns;
  server_->session().begin(locks_tokens ? std::span<const table* const>{} : turns);
  try {
    if (locks_tokens)
      tokens_.lock_all();
  } catch (...) {
    rollback();
    throw;
  }
}

void sql_transaction::join(const table& target) {
  if (joined_.insert(&target).second)
    server_->session().share_turn(target);
}

void sql_transaction::commit() {
  if (is_coloured_)
    sync_->end_colour();
  server_->session().commit();
}

void sql_transaction::rollback() noexcept {
  server_->session().rollback();
}

void sql_transaction::set_mark() {
  colour(); // Or undoing would take it away.
  server_->session().run({"SAVEPOINT mark"});
}

void sql_transaction::undo_to_mark() {
  server_->session().run({"ROLLBACK TO SAVEPOINT mark"});
}

void sql_transaction::colour() {
  if (sync_ != nullptr && !std::exchange(is_coloured_, true))
    sync_->begin_colour();
}

std::map<partition_id, std::int64_t>
sql_transaction::lock_tokens(std::span<const partition_id> partitions) {
  return tokens_.lock(partitions);
}

void sql_transaction::write_tokens(std::span<const claim_ptr> claims) {
  tokens_.write(claims);
}

checkpoint_map sql_transaction::read_checkpoints() {
  using enum partition_row::place;
  const table& definition = own_->checkpoints;
  statement query = rows_.select_job(definition, job_);
  rows_.append_condition(query << " AND ", definition.columns[stream_at], " = ", "");
  // First, so that no gate is ahead of its checkpoint.
  auto gates = sync_ == nullptr ? std::map<partition_id, gate>{} : sync_->read_gates(job_);
  checkpoint_map reached;
  for (const row& stored : rows_.fetch(definition, query)) {
    const partition_id partition = partition_row::partition_of(stored);
    reached[partition] = {.resume_at = {.offset = number_in(stored[rest_at]),
                                        .fingerprint = number_in(stored[rest_at + 1])},
                          .stopped = std::string{stored[rest_at + 2].bytes()},
                          .passage = gates[partition]};
  }
  return reached;
}

void sql_transaction::write_checkpoints(const checkpoint_map& reached) {
  std::vector<row> images;
  images.reserve(reached.size());
  for (const auto& [partition, point] : reached)
    images.push_back(
        partition_row::make(job_, "", partition,
                            {std::to_string(point.resume_at.offset),
                             std::to_string(point.resume_at.fingerprint), point.stopped}));
  rows_.write(own_->checkpoints, images);
  if (sync_ != nullptr)
    sync_->write_gates(job_, reached);
}

std::optional<write_guard> sql_transaction::lock_guard() {
  return sync_ == nullptr ? std::nullopt : std::optional{sync_->lock_guard()};
}

bool sql_transaction::job_has_held_rows() {
  if (!has_held_rows_)
    has_held_rows_ = held_.has_any();
  return *has_held_rows_;
}

std::vector<held_row> sql_transaction::lock_held(const table& target, shelf among,
                                                 std::span<const row_key> keys) {
  join(target);
  // Looking without a lock is safe: a row has one writer, or else a recheck follows.
  if (keys.empty() || !job_has_held_rows())
    return {};
  std::vector<std::string> ids = ids_of(among, keys);
  if (const auto known = held_.list_ids(target.name, among, ids.size() * listed_per_lookup))
    std::erase_if(ids, [&](const std::string& id) { return !known->contains(id); });
  return from_entries(target, held_.lock(target.name, ids));
}

void sql_transaction::write_held(const table& target, std::span<const held_row> records) {
  std::vector<held_entry> entries;
  entries.reserve(records.size());
  for (const held_row& record : records)
    entries.push_back(to_entry(target, record));
  if (!entries.empty())
    has_held_rows_ = true;
  held_.write(entries);
}

void sql_transaction::erase_held(const table& target, shelf among, std::span<const row_key> keys) {
  held_.erase(target.name, ids_of(among, keys));
}

std::map<table_name, std::int64_t> sql_transaction::count_held() {
  return held_.count();
}

std::vector<held_row> sql_transaction::list_held(const table& target,
                                                 std::optional<hold_reason> only,
                                                 const std::optional<row_key>& after,
                                                 std::size_t limit) {
  const shelf among = only ? shelf_of(*only) : shelf::rows;
  return from_entries(
      target, held_.page(target.name, among, only, after ? held_id(among, *after) : "", limit));
}

std::vector<row> sql_transaction::lock_rows(const table& target, std::span<const row_key> keys) {
  join(target);
  if (!keys.empty()) // Whoever has one of these locks now may be about to hold that row.
    has_held_rows_.reset();
  return rows_.read(target, keys, lock_mode::exclusive);
}

std::optional<refusal> sql_transaction::remove_rows(const table& target,
                                                    std::span<const row_key> keys) {
  join(target);
  if (!keys.empty())
    colour();
  return refusal_of([&] { rows_.remove(target, keys); });
}

std::optional<refusal> sql_transaction::write_rows(const table& target,
                                                   std::span<const row* const> images) {
  join(target);
  if (!images.empty())
    colour();
  return refusal_of([&] { rows_.write(target, images); });
}

std::vector<unique_hit> sql_transaction::probe(const table& target,
                                               std::span<const row* const> images) {
  return rows_.probe(target, images);
}

} // namespace penstock
