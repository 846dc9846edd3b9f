#include "connectors/store/store_findings.hpp"

#include "connectors/records/held_record.hpp"
#include "connectors/records/job_codec.hpp"

#include <fmt/format.h>

namespace penstock {
namespace {

using nlohmann::json;

constexpr std::string_view mark_prefix = "mark|";

finding finding_in(const record& stored) {
  return decoded(stored, [](const json& contents) {
    finding entry{
        .table = {.table = contents.at("table")},
        .kind = parse_verdict(contents.at("kind").get<std::string>()).value_or(verdict::pending),
        .stamp = contents.at("stamp")};
    decode_details(contents.at("details").get<std::string>(), entry);
    return entry;
  });
}

} // namespace

std::string store_findings::id_of(const finding& entry) const {
  return fmt::format("{}{}|{}", prefix_, entry.table.table, held_id(shelf::rows, entry.key));
}

std::vector<finding> store_findings::list() {
  std::vector<finding> all;
  for (const record& stored : records_->list_all(prefix_))
    all.push_back(finding_in(stored));
  return all;
}

verdict_counts store_findings::count() {
  verdict_counts counts;
  for (const finding& entry : list())
    ++counts[entry.kind];
  return counts;
}

void store_findings::write(std::span<const finding> findings) {
  std::vector<record> records;
  for (const finding& entry : findings)
    records.push_back({id_of(entry), to_text({{"table", entry.table.table},
                                              {"kind", to_string(entry.kind)},
                                              {"stamp", entry.stamp},
                                              {"details", encode_details(entry)}})});
  records_->overwrite(std::move(records));
}

void store_findings::erase(std::span<const finding> findings) {
  std::vector<std::string> ids;
  for (const finding& entry : findings)
    ids.push_back(id_of(entry));
  const std::vector<record> stored = records_->read(ids);
  std::vector<record> unchanged;
  for (std::size_t index = 0; index < stored.size(); ++index)
    if (!stored[index].text.empty() && finding_in(stored[index]).stamp == findings[index].stamp)
      unchanged.push_back({stored[index].id, "", stored[index].tag});
  std::ignore = records_->swap(unchanged);
}

mark_map store_findings::read_marks() {
  mark_map marks;
  for (const auto& [name, entry] : own_->entries().items())
    if (name.starts_with(mark_prefix))
      marks[{entry.at("topic"), entry.at("number")}] = {
          {entry.at("offset"), entry.at("fingerprint")}, entry.at("gap"), entry.at("basis")};
  return marks;
}

void store_findings::write_marks(const mark_map& marks) {
  own_->update([&] {
    for (const auto& [partition, mark] : marks)
      own_->take(fmt::format("{}{}|{}", mark_prefix, partition.topic, partition.number)) = {
          {"topic", partition.topic}, {"number", partition.number},
          {"offset", mark.at.offset}, {"fingerprint", mark.at.fingerprint},
          {"gap", mark.gap},          {"basis", mark.basis}};
  });
}

void store_findings::advance_marks(const mark_map& seen, const mark_map& reached) {
  own_->update([&] {
    write_marks(marks_to_advance(seen, reached, read_marks(), job_->read_checkpoints()));
  });
}

} // namespace penstock
