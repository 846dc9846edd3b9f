#include "connectors/records/held_record.hpp"

#include "connectors/held_json.hpp"
#include "core/canonical.hpp"
#include "core/diagnostic.hpp"
#include "core/text.hpp"

#include <fmt/core.h>
#include <nlohmann/json.hpp>
#include <openssl/sha.h>

#include <algorithm>
#include <array>

namespace penstock {
namespace {

using json = nlohmann::ordered_json;

[[noreturn]] void unusable(const held_entry& entry, const std::string& why, const char* cure) {
  throw failure{{
      .what = fmt::format("held row {} of {} {}", entry.id, to_string(entry.table), why),
      .effect = "the row stays held, and the job cannot go on",
      .fix = fmt::format("{}; or copy the row by hand and use `penstock held drop`", cure),
  }};
}

named_values name_key(const table& of, const row_key& key) {
  named_values values;
  for (const value& cell : key.parts())
    values.push_back(
        {of.columns[of.key().parts[values.size()].column].name, std::string{cell.bytes()}});
  return values;
}

std::optional<std::size_t> place_of(const table& of, const std::string& name) {
  const auto former = of.former_columns.find(ascii_lower(name));
  const auto at = of.find_column(name);
  return at || former == of.former_columns.end() || !former->second
             ? at
             : of.find_column(*former->second);
}

bool is_dropped(const table& of, const std::string& name) {
  const auto former = of.former_columns.find(ascii_lower(name));
  return former != of.former_columns.end() && !former->second;
}

/// Leaves out the values that have no column.
row place_values(const table& of, const named_values& values) {
  std::vector<value> cells(of.columns.size());
  std::vector<std::string> scratch(of.columns.size());
  for (const auto& [name, bytes] : values)
    if (const auto at = place_of(of, name); at && !of.columns[*at].generated)
      cells[*at] = bytes ? canonical(of.columns[*at], value{*bytes}, scratch[*at]) : value::null();
  return row{cells};
}

} // namespace

std::string held_id(shelf among, const row_key& key) {
  std::array<unsigned char, SHA256_DIGEST_LENGTH> digest{};
  SHA256(reinterpret_cast<const unsigned char*>(key.bytes().data()), key.bytes().size(),
         digest.data());
  std::string id = to_hex({reinterpret_cast<const char*>(digest.data()), digest.size()});
  return among == shelf::rows ? id : id.replace(0, 1, recheck_mark);
}

named_values name_values(const table& of, const row& image) {
  named_values values;
  for (std::size_t index = 0; index < image.size(); ++index) {
    if (const value cell = image[index]; cell.is_null())
      values.push_back({of.columns[index].name, std::nullopt});
    else if (cell.is_present())
      values.push_back({of.columns[index].name, std::string{cell.bytes()}});
  }
  return values;
}

std::optional<row_key> find_key(const table& of, const named_values& values) {
  const row image = place_values(of, values);
  const auto is_given = [&](const key_part& part) { return image[part.column].is_present(); };
  if (!std::ranges::all_of(of.key().parts, is_given))
    return std::nullopt;
  return row_key{of.key(), image};
}

held_entry to_entry(const table& of, const held_row& held) {
  return {.table = of.name,
          .id = held_id(shelf_of(held.cause.reason), held.key),
          .key = name_key(of, held.key),
          .image = name_values(of, held.wanted.image),
          .removes = held.wanted.removes,
          .writes = held.wanted.writes,
          .complete = held.wanted.complete,
          .reason = held.cause.reason,
          .detail = held.cause.detail,
          .origin = held.origin,
          .renewals = held.renewals,
          .blocker = held.cause.blocker ? name_key(of, *held.cause.blocker) : named_values{}};
}

held_row from_entry(const table& of, const held_entry& entry) {
  for (const named_value& cell : entry.image)
    if (!place_of(of, cell.column) && !is_dropped(of, cell.column) &&
        shelf_of(entry.reason) == shelf::rows)
      unusable(entry, fmt::format("has column {}, which the table lacks", cell.column),
               "restore the column, or list it under the rule's `drop` or `rename`");
  // Under another id, newer changes would not supersede it, and a retry would undo them.
  auto key = find_key(of, entry.key);
  if (!key || held_id(shelf_of(entry.reason), *key) != entry.id)
    unusable(entry, "was held under another key", "restore the key until the row is written");
  return {.key = std::move(*key),
          .wanted = {.image = place_values(of, entry.image),
                     .removes = entry.removes,
                     .writes = entry.writes,
                     .complete = entry.complete,
                     .fault = entry.reason == hold_reason::script
                                  ? std::make_shared<const std::string>(entry.detail)
                                  : nullptr},
          .cause = {.reason = entry.reason,
                    .detail = entry.detail,
                    .blocker = find_key(of, entry.blocker)},
          .origin = entry.origin,
          .renewals = entry.renewals};
}

std::string encode_record(const held_entry& entry) {
  const json record{
      {"key", encode_values(entry.key)}, {"image", encode_values(entry.image)},
      {"removes", entry.removes},        {"writes", entry.writes},
      {"complete", entry.complete},      {"reason", to_string(entry.reason)},
      {"detail", entry.detail},          {"origin", entry.origin},
      {"renewals", entry.renewals},      {"blocker", encode_values(entry.blocker)},
  };
  // Values are whole by now; only a server's message can have been cut within a character.
  return record.dump(-1, ' ', true, json::error_handler_t::replace);
}

held_entry decode_record(table_name table, std::string id, std::string_view record) {
  held_entry entry{.table = std::move(table), .id = std::move(id)};
  try {
    const json fields = json::parse(record);
    entry.key = decode_values(fields.at("key"));
    entry.image = decode_values(fields.at("image"));
    fields.at("removes").get_to(entry.removes);
    fields.at("writes").get_to(entry.writes);
    fields.at("complete").get_to(entry.complete);
    entry.reason = parse_hold_reason(fields.at("reason").get<std::string>()).value();
    fields.at("detail").get_to(entry.detail);
    fields.at("origin").get_to(entry.origin);
    entry.renewals = fields.value("renewals", std::int64_t{0});
    entry.blocker = decode_values(fields.at("blocker"));
  } catch (const std::exception&) { // Its message may quote the row.
    throw failure{{
        .what = fmt::format("held row {} of {} is damaged", entry.id, to_string(entry.table)),
        .effect = "the row stays held, and the job cannot go on",
        .fix = "copy the row from the source by hand, and delete its record from the held table",
    }};
  }
  return entry;
}

} // namespace penstock
