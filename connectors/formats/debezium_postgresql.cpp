#include "connectors/formats/debezium_postgresql.hpp"

#include "connectors/formats/debezium_values.hpp"
#include "connectors/formats/values.hpp"
#include "core/canonical.hpp"
#include "core/text.hpp"

#include <fmt/format.h>
#include <nlohmann/json.hpp>
#include <openssl/evp.h>

#include <algorithm>

namespace penstock {
namespace {

/// What Java's UUID.nameUUIDFromBytes gives.
std::string uuid_named(std::string_view name) {
  std::array<unsigned char, 16> hash{};
  EVP_Digest(name.data(), name.size(), hash.data(), nullptr, EVP_md5(), nullptr);
  hash[6] = static_cast<unsigned char>((hash[6] & 0x0FU) | 0x30U);
  hash[8] = static_cast<unsigned char>((hash[8] & 0x3FU) | 0x80U);
  std::string text = fmt::format("{:02x}", fmt::join(hash, ""));
  for (const std::size_t dash : {8U, 13U, 18U, 23U})
    text.insert(dash, 1, '-');
  return text;
}

/// The placeholder is the only item, or each of its bytes is one.
bool is_placeholder(json_value items, std::string_view placeholder) {
  if (items.size() == 1) {
    const std::string_view only = (*items.begin()).text();
    return only == placeholder || (is_uuid(only) && only == uuid_named(placeholder));
  }
  if (items.size() != placeholder.size())
    return false;
  std::size_t at = 0;
  for (const json_value item : items)
    if (parse_number<int>(item.text()) != static_cast<signed char>(placeholder[at++]))
      return false;
  return true;
}

field as_field(std::string_view name, json_value item) {
  if (item.is(json_kind::text))
    return {name, field::shape::text, item.text()};
  return {name, item.is(json_kind::number) ? field::shape::number : field::shape::nested,
          item.text()};
}

/// As PostgreSQL's to_jsonb has it, but that a JSON document is a string.
std::string as_json(const column& shape, std::string text) {
  if (const auto special = special_value(text);
      special && (shape.holds_number() || shape.holds_day()))
    return fmt::format("\"{}\"", shape.holds_day() ? ascii_lower(*special) : std::string{*special});
  if (shape.holds_number())
    return text;
  if (shape.holds_bytes())
    text = "\\x" + to_hex(text);
  if (shape.holds_day())
    std::ranges::replace(text, ' ', 'T');
  return nlohmann::json(shape.type == column_type::timestamp ? text + "+00:00" : text).dump();
}

} // namespace

value read_debezium_array(const field& given, const debezium_type& item,
                          const stream_config& stream, std::string& scratch) {
  thread_local json_parser parser;
  if (given.form != field::shape::nested || !given.text.starts_with('[') || item.item)
    unreadable(given, "a list of values", "check that no transform alters the messages");
  const auto [items] = parser.parse(fmt::format(R"({{"items":{}}})", given.text)).pick("items");
  if (is_placeholder(items, stream.unavailable_value))
    return {};

  std::vector<std::string> spelled;
  for (const json_value each : items) {
    if (each.is(json_kind::null) || each.is(json_kind::boolean)) {
      spelled.emplace_back(each.is(json_kind::null) ? "null" : each.text());
      continue;
    }
    const value cell =
        read_debezium_value(as_field(given.name, each), item, item.shape, stream, scratch);
    if (!cell.is_known())
      return {};
    spelled.push_back(as_json(item.shape, std::string{cell.bytes()}));
  }
  scratch = fmt::format("[{}]", fmt::join(spelled, ", "));
  return value{scratch};
}

bool interval_from_iso(std::string_view text, std::string& out) {
  if (!text.starts_with('P'))
    return false;
  out = "P";
  for (text.remove_prefix(1); !text.empty();) {
    const auto unit = text.find_first_of("YMDTHS");
    if (unit == std::string_view::npos)
      return false;
    const auto amount = text[unit] == 'T' ? "" : plain_decimal(text.substr(0, unit));
    if (!amount)
      return false;
    if (*amount != "0")
      out.append(*amount).append(1, text[unit]);
    text.remove_prefix(unit + 1);
  }
  out = out == "PT" || out == "P" ? "PT0S" : std::string{without_trailing('T', out)};
  return true;
}

std::optional<std::string_view> debezium_infinity(std::string_view count,
                                                  const debezium_type& type) {
  if (type.unit == time_unit::nanoseconds) // There they are real moments.
    return std::nullopt;
  // The marks of Java's driver, which are milliseconds. As days they have overflowed on their way,
  // and as microseconds they have stopped at the ends of 64 bits.
  std::pair<std::string_view, std::string_view> marks{"9223372036825200000",
                                                      "-9223372036832400000"};
  if (type.encoding == debezium_encoding::date)
    marks = {"2146033979", "-2147472691"};
  else if (type.unit == time_unit::microseconds)
    marks = {"9223372036854775807", "-9223372036854775808"};
  if (count == marks.first)
    return "Infinity";
  if (count == marks.second)
    return "-Infinity";
  return std::nullopt;
}

} // namespace penstock
