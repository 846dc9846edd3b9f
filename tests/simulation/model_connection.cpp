#include "tests/simulation/model_connection.hpp"

#include "core/diagnostic.hpp"
#include "tests/core/samples.hpp"
#include "tests/simulation/model_topic.hpp"

namespace penstock::simulation {
namespace {

constexpr milliseconds lock_patience{600};
constexpr std::size_t unique_column = 1;

model_server::space space_of(shelf among) {
  return among == shelf::rows ? model_server::space::held : model_server::space::rechecks;
}

std::string key_of(const partition_id& partition) {
  return std::to_string(partition.number);
}

} // namespace

model_connection::~model_connection() {
  if (session_)
    model_server::drop(*session_);
}

void model_connection::travel() {
  thread_->pause(clock_->delay());
  if (!session_)
    session_ = server_->connect();
  break_now_and_then(400);
  require_session();
}

void model_connection::break_now_and_then(std::size_t odds) {
  if (clock_->now() < server_->down_until || (server_->is_flaky && clock_->one_in(odds)))
    model_server::drop(*session_);
}

void model_connection::require_session() {
  if (session_->is_lost) {
    session_.reset();
    throw outage{outage::kind::disconnected, "the connection is lost"};
  }
  session_->heard_at = clock_->now();
}

void model_connection::lock(space within, const std::string& key, bool exclusive) {
  const time_point deadline = clock_->now() + clock_->up_to(lock_patience);
  while (!server_->try_lock(*session_, {within, key}, exclusive)) {
    if (clock_->now() > deadline)
      throw outage{outage::kind::busy, "a lock wait or a deadlock"};
    thread_->pause(milliseconds{10});
    require_session();
  }
}

std::optional<model_server::record>
model_connection::lock_and_read(space within, const std::string& key, bool exclusive) {
  if (!server_->exists({within, key}))
    return std::nullopt;
  lock(within, key, exclusive);
  auto found = server_->read(within, *session_).extract(key);
  return found ? std::optional{std::move(found.mapped())} : std::nullopt;
}

void model_connection::write(space within, const std::string& key,
                             std::optional<model_server::record> stored) {
  lock(within, key);
  session_->pending.insert_or_assign({within, key}, std::move(stored));
}

void model_connection::begin(std::span<const table* const>) {
  travel();
}

void model_connection::commit() {
  travel();
  server_->commit(*session_, is_user_);
  break_now_and_then(30); // The reply is lost.
  travel();
}

void model_connection::rollback() noexcept {
  if (session_) {
    session_->pending.clear();
    session_->locks.clear();
  }
}

void model_connection::set_mark() {
  travel();
  mark_ = session_->pending;
}

void model_connection::undo_to_mark() {
  travel();
  session_->pending = mark_;
}

std::map<partition_id, std::int64_t>
model_connection::lock_tokens(std::span<const partition_id> partitions) {
  travel();
  std::map<partition_id, std::int64_t> tokens;
  for (const partition_id& partition : partitions)
    if (const auto found = lock_and_read(space::tokens, key_of(partition), false))
      tokens[partition] = std::get<std::int64_t>(*found);
  return tokens;
}

void model_connection::write_tokens(std::span<const claim_ptr> claims) {
  travel();
  for (const claim_ptr& owner : claims)
    write(space::tokens, key_of(owner->partition), owner->token);
}

checkpoint_map model_connection::read_checkpoints() {
  travel();
  checkpoint_map reached;
  for (const auto& [key, stored] : server_->read(space::checkpoints, *session_))
    reached[partition_at(std::stoul(key))] = std::get<checkpoint>(stored);
  return reached;
}

void model_connection::write_checkpoints(const checkpoint_map& reached) {
  travel();
  for (const auto& [partition, point] : reached)
    write(space::checkpoints, key_of(partition), point);
}

std::optional<write_guard> model_connection::lock_guard() {
  if (!server_->side)
    return std::nullopt;
  travel();
  return write_guard{*server_->side,
                     std::get<ownership>(*lock_and_read(space::markers, "", false))};
}

std::vector<held_row> model_connection::lock_held(const table&, shelf among,
                                                  std::span<const row_key> keys) {
  std::vector<held_row> records;
  travel();
  if (server_->read(space_of(among), *session_).empty()) // As the SQL engines look first.
    return records;
  travel();
  for (const row_key& key : keys)
    if (const auto found = lock_and_read(space_of(among), key.bytes()))
      records.push_back(std::get<held_row>(*found));
  return records;
}

void model_connection::write_held(const table&, std::span<const held_row> records) {
  if (!records.empty())
    travel();
  for (const held_row& record : records)
    write(space_of(shelf_of(record.cause.reason)), record.key.bytes(), record);
}

void model_connection::erase_held(const table&, shelf among, std::span<const row_key> keys) {
  if (!keys.empty())
    travel();
  for (const row_key& key : keys)
    write(space_of(among), key.bytes(), std::nullopt);
}

std::map<table_name, std::int64_t> model_connection::count_held() {
  const std::int64_t rechecks = count_rechecks();
  const std::int64_t count = rechecks + std::ssize(server_->read(space::held, *session_));
  if (count == 0)
    return {};
  return {{test::users().name, count}};
}

std::int64_t model_connection::count_rechecks() {
  travel();
  return std::ssize(server_->read(space::rechecks, *session_));
}

std::vector<held_row> model_connection::list_held(const table&, std::optional<hold_reason> only,
                                                  const std::optional<row_key>& after,
                                                  std::size_t limit) {
  travel();
  std::vector<held_row> page;
  for (const auto& [key, stored] :
       server_->read(space_of(only ? shelf_of(*only) : shelf::rows), *session_)) {
    const auto& record = std::get<held_row>(stored);
    if (page.size() < limit && (!after || key > after->bytes()) &&
        (!only || record.cause.reason == only))
      page.push_back(record);
  }
  return page;
}

std::vector<row> model_connection::lock_rows(const table&, std::span<const row_key> keys) {
  if (!keys.empty())
    travel();
  std::vector<row> rows;
  for (const row_key& key : keys)
    if (const auto found = lock_and_read(space::rows, key.bytes()))
      rows.push_back(std::get<row>(*found));
  return rows;
}

std::optional<refusal> model_connection::remove_rows(const table& target,
                                                     std::span<const row_key> keys) {
  for (const row& doomed : lock_rows(target, keys)) {
    lock_unique_value(doomed);
    write(space::rows, row_key{target.key(), doomed}.bytes(), std::nullopt);
  }
  return std::nullopt;
}

std::optional<refusal> model_connection::write_rows(const table& target,
                                                    std::span<const row* const> images) {
  for (const row* image : images) {
    travel();
    const row_key key{target.key(), *image};
    lock(space::rows, key.bytes());
    const auto old = lock_and_read(space::rows, key.bytes());
    const row before = old ? std::get<row>(*old) : test::row_of({"NULL", "NULL", "NULL"});
    const row after = image->over(before);
    lock_unique_value(before);
    lock_unique_value(after);
    if (owner_of_unique_value(target, after).value_or(key) != key)
      return refusal{hold_reason::conflict, "another row has its value"};
    write(space::rows, key.bytes(), after);
  }
  return std::nullopt;
}

std::vector<unique_hit> model_connection::probe(const table& target,
                                                std::span<const row* const> images) {
  travel();
  std::vector<unique_hit> hits;
  for (std::size_t number = 0; number < images.size(); ++number)
    if (auto owner = owner_of_unique_value(target, *images[number]))
      hits.push_back({number, target.contested().at(0), std::move(*owner)});
  return hits;
}

void model_connection::lock_unique_value(const row& image) {
  if (image[unique_column].is_present())
    lock(space::unique_values, std::string{image[unique_column].bytes()});
}

std::optional<row_key> model_connection::owner_of_unique_value(const table& target,
                                                               const row& image) const {
  for (const auto& [key, stored] : server_->read(space::rows, *session_))
    if (image[unique_column].is_present() &&
        std::get<row>(stored)[unique_column] == image[unique_column])
      return row_key{target.key(), std::get<row>(stored)};
  return std::nullopt;
}

} // namespace penstock::simulation
