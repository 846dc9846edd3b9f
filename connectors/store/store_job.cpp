#include "connectors/store/store_job.hpp"

#include "connectors/records/held_record.hpp"
#include "connectors/records/job_codec.hpp"
#include "connectors/tokens.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace penstock {
namespace {

using nlohmann::json;

constexpr std::string_view partition_prefix = "partition|";

std::string own_id(const record& stored) {
  return stored.id.substr(stored.id.rfind('|') + 1);
}

held_entry entry_in(const table_name& table, const record& stored) {
  return decoded(stored, [&](const json& contents) {
    return decode_record(table, own_id(stored), contents.at("held").get<std::string>());
  });
}

} // namespace

json& store_job::take(const partition_id& partition) {
  return own_->take(fmt::format("{}{}|{}", partition_prefix, partition.topic, partition.number));
}

std::map<partition_id, std::int64_t>
store_job::lock_tokens(std::span<const partition_id> partitions) {
  std::map<partition_id, std::int64_t> tokens;
  own_->update([&] {
    for (const partition_id& partition : partitions)
      if (const json& entry = take(partition); entry.contains("token"))
        tokens[partition] = entry["token"];
  });
  return tokens;
}

void store_job::write_tokens(std::span<const claim_ptr> claims) {
  for (const claim_ptr& owner : claims)
    take(owner->partition)["token"] = owner->token;
}

checkpoint_map store_job::read_checkpoints() {
  checkpoint_map stored;
  for (const auto& [name, entry] : own_->entries().items())
    if (name.starts_with(partition_prefix) && entry.contains("offset"))
      stored[{entry.at("topic"), entry.at("number")}] = {
          {entry.at("offset"), entry.at("fingerprint")}, entry.at("stopped")};
  return stored;
}

void store_job::write_checkpoints(const checkpoint_map& reached) {
  for (const auto& [partition, point] : reached)
    take(partition).update({{"topic", partition.topic},
                            {"number", partition.number},
                            {"offset", point.resume_at.offset},
                            {"fingerprint", point.resume_at.fingerprint},
                            {"stopped", point.stopped}});
}

epoch store_job::read_epoch() {
  const json stored = own_->entries().value("epoch", json{});
  return stored.is_null() ? epoch{} : epoch{stored.at("number"), stored.at("salt")};
}

void store_job::begin_epoch() {
  json& stored = own_->take("epoch");
  const std::int64_t last =
      std::max(stored.is_null() ? 0 : stored.at("number").get<std::int64_t>(), epoch_of(sample_()));
  if (last >= max_epoch)
    throw failure{{.what = "the store's versions are so high that none is left above them",
                   .effect = "nothing was written",
                   .fix = "give the job a new index or table, and a new `name`"}};
  stored = {{"number", last + 1}, {"salt", draw_token()}};
}

std::map<table_name, std::int64_t> store_job::count_held() {
  std::map<table_name, std::int64_t> counts;
  for (const record& stored : records_->list_all(held_prefix_, false))
    ++counts[{.table = stored.id.substr(held_prefix_.size(),
                                        stored.id.rfind('|') - held_prefix_.size())}];
  return counts;
}

std::int64_t store_job::count_rechecks() {
  return std::ranges::count_if(records_->list_all(held_prefix_, false), [](const record& stored) {
    return own_id(stored).starts_with(recheck_mark);
  });
}

std::vector<held_row> store_job::list_held(const table& target, std::optional<hold_reason> only,
                                           const std::optional<row_key>& after, std::size_t limit) {
  const shelf among = only ? shelf_of(*only) : shelf::rows;
  std::string after_id = among == shelf::rechecks ? std::string{recheck_mark} : "";
  if (after)
    after_id = held_id(among, *after);

  std::vector<held_row> found;
  for (bool has_more = true; has_more && found.empty();) {
    const std::vector<held_entry> page = list_entries(target.name, after_id, limit);
    for (const held_entry& entry : page)
      if (only ? entry.reason == *only : shelf_of(entry.reason) == among)
        found.push_back(from_entry(target, entry));
    has_more = page.size() == limit && shelf_of(page.back().reason) == among;
    after_id = has_more ? page.back().id : "";
  }
  return found;
}

std::vector<shelf_slot> store_job::read_slots(const table& target, shelf among,
                                              std::span<const row_key> keys) {
  std::vector<std::string> ids;
  for (const row_key& key : keys)
    ids.push_back(prefix_of(target.name) + held_id(among, key));
  std::vector<shelf_slot> slots;
  for (const record& stored : ids.empty() ? std::vector<record>{} : records_->read(ids)) {
    shelf_slot& slot = slots.emplace_back(shelf_slot{.key = keys[slots.size()], .tag = stored.tag});
    if (stored.text.empty())
      continue;
    slot.record = from_entry(target, entry_in(target.name, stored));
    decoded(stored, [&](const json& contents) {
      slot.version = contents.at("version");
      slot.by = parse_stamp(contents.at("stamp").get<std::string>());
    });
  }
  return slots;
}

std::vector<bool> store_job::swap_slots(const table& target, shelf among,
                                        std::span<const shelf_slot> slots) {
  std::vector<record> records;
  for (const shelf_slot& slot : slots)
    records.push_back({prefix_of(target.name) + held_id(among, slot.key),
                       slot.record
                           ? to_text({{"held", encode_record(to_entry(target, *slot.record))},
                                      {"version", slot.version},
                                      {"stamp", to_string(slot.by)}})
                           : "",
                       slot.tag});
  return records.empty() ? std::vector<bool>{} : records_->swap(records);
}

std::vector<held_entry> store_job::list_entries(const table_name& table,
                                                const std::string& after_id, std::size_t limit) {
  std::vector<held_entry> page;
  for (const record& stored :
       records_->list(prefix_of(table), prefix_of(table) + after_id, limit, true))
    page.push_back(entry_in(table, stored));
  return page;
}

bool store_job::drop(const held_entry& held) {
  const record stored = records_->read_one(prefix_of(held.table) + held.id);
  return !stored.text.empty() && entry_in(held.table, stored) == held &&
         records_->swap(std::array{record{stored.id, "", stored.tag}}).at(0);
}

} // namespace penstock
