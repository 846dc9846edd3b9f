#include "migration/scan_progress.hpp"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

namespace penstock {
namespace {

using nlohmann::json;

constexpr int format_version = 1;

/// All that decides what a finished chunk has shown.
std::size_t fingerprint(const inquiry& asked) {
  const auto place = [](const endpoint& at) {
    return fmt::format("{} {} {}\n", at.file.string(), at.host, at.port.value_or(0));
  };
  std::string text = std::to_string(asked.basis()) + place(asked.about.address);
  for (const table_pair& pair : asked.pairs) {
    text += to_string(pair.how);
    for (const auto& [from, definition, hashed] : pair.sides) {
      text += to_string(definition->name) +
              (from == nullptr ? "" : place(asked.about.plan.sources[from->server]));
      for (const column& slot : definition->columns)
        text += fmt::format(" {} {} {}", slot.name, static_cast<int>(slot.type), slot.collation);
      for (const key_part& part : definition->key().parts)
        text += fmt::format(" {}", part.column);
    }
  }
  return text_hash{}(text);
}

json encode_marks(const mark_map& marks) {
  json listed = json::array();
  for (const auto& [partition, mark] : marks)
    listed.push_back(
        {partition.topic, partition.number, mark.at.offset, mark.at.fingerprint, mark.gap});
  return listed;
}

mark_map decode_marks(const json& listed) {
  mark_map marks;
  for (const json& entry : listed)
    marks[{entry.at(0), entry.at(1)}] = {{entry.at(2), entry.at(3)}, entry.at(4)};
  return marks;
}

} // namespace

scan_progress::scan_progress(inquiry& asked)
    : marks_seen{asked.read_marks()}, marks_earned{marks_at(asked.read_checkpoints())},
      rows(asked.pairs.size()) {}

scan_progress::scan_progress(const inquiry& asked, const std::string& stored) {
  const json record = json::parse(stored);
  if (record.at("format") != format_version || record.at("subject") != fingerprint(asked))
    throw failure{{.what = "the unfinished comparison was of other tables, rules or servers",
                   .effect = "nothing was compared",
                   .fix = "give the same job file and --table as then, or leave out --resume"}};
  marks_seen = decode_marks(record.at("marks_seen"));
  marks_earned = decode_marks(record.at("marks_earned"));
  table = record.at("table");
  lead = record.at("lead");
  if (const json& key = record.at("after"); !key.is_null())
    after = row_key{row_key::parts_of(from_base64(key.get<std::string>()).value())};
  for (const json& counts : record.at("rows"))
    rows.push_back({counts.at(0), counts.at(1)});
  // A listing of keys starts afresh.
  if (table < rows.size() && asked.pairs[table].destination().layout)
    rows[table].target = 0;
}

std::string scan_progress::encode(const inquiry& asked) const {
  json counts = json::array();
  for (const row_counts& each : rows)
    counts.push_back({each.source, each.target});
  return json{{"format", format_version},
              {"subject", fingerprint(asked)},
              {"marks_seen", encode_marks(marks_seen)},
              {"marks_earned", encode_marks(marks_earned)},
              {"table", table},
              {"lead", lead},
              {"after", after ? json(to_base64(after->bytes())) : json()},
              {"rows", counts}}
      .dump();
}

void scan_progress::pass(const chunk& done) {
  after = done.keys.last;
  if (after)
    return;
  if (done.pair->how != table_pair::method::lookups || ++lead == done.pair->sides.size()) {
    lead = 0;
    ++table;
  }
}

void scan_progress::skip_idle(std::span<const table_pair> pairs) {
  while (table < pairs.size() && pairs[table].sides.empty())
    ++table;
}

void scan_progress::count(const inquiry& asked, const sighting& seen) {
  for (const auto& [destination, counts] : seen.rows)
    rows[asked.place_of(*destination)] += counts;
}

} // namespace penstock
