#include "connectors/formats/values.hpp"

#include "connectors/formats/encodings.hpp"
#include "connectors/formats/temporal.hpp"
#include "core/diagnostic.hpp"

#include <fmt/core.h>

namespace penstock {
namespace {

constexpr std::string_view check_types =
    "check `format`, and that the target column has the type of the source's";

/// Four bytes of SRID, then little-endian WKB. Bare WKB has a zero where this has its byte order.
bool has_srid(std::string_view geometry) {
  return geometry.size() >= 9 && geometry[4] == 1 && geometry[5] >= 1 && geometry[5] <= 7 &&
         geometry.substr(6, 3).find_first_not_of('\0') == std::string_view::npos;
}

[[noreturn]] void lacks_srid(const field& given) {
  bad_message(fmt::format("the geometry in {} comes without its SRID", given.name),
              "give the target a text column for WKT or a binary one for WKB, or list the column "
              "under `drop`");
}

} // namespace

void unreadable(const field& given, std::string_view expected, std::string_view fix) {
  bad_message(fmt::format("the value of {} is not {}", given.name, expected), std::string{fix});
}

json_value parse_structure(const field& given) {
  thread_local json_parser parser;
  const bool is_object = given.form == field::shape::nested && given.text.starts_with('{');
  return is_object ? parser.parse(given.text) : json_value{};
}

value read_scalar(const field& given) {
  if (given.form == field::shape::nested)
    bad_message(fmt::format("{} is an array or a structure, which cannot be read", given.name),
                "list the column under `drop`, or have the producer send it as text; for an array, "
                "have Debezium send schemas");
  if (given.form == field::shape::boolean)
    return value{given.text == "true" ? "1" : "0"};
  return value{given.text};
}

value accept_bytes(const field& given, std::string_view bytes, const column& target) {
  if (target.type == column_type::geometry && !has_srid(bytes))
    lacks_srid(given);
  return value{bytes};
}

value read_base64(const field& given, const column& target, std::string& scratch) {
  if (given.form == field::shape::text && bytes_from_base64(given.text, scratch))
    return accept_bytes(given, scratch, target);
  if (target.type == column_type::geometry)
    lacks_srid(given);
  unreadable(given, "base64", check_types);
}

value read_members(const field& given, std::string& scratch) {
  thread_local json_parser parser;
  if (!given.text.starts_with('['))
    unreadable(given, "a list of a SET's members", check_types);
  const auto [members] = parser.parse(fmt::format(R"({{"set":{}}})", given.text)).pick("set");
  scratch.clear();
  std::string_view separator;
  for (const json_value member : members) {
    if (!member.is(json_kind::text))
      unreadable(given, "a list of a SET's members", check_types);
    scratch.append(separator).append(member.text());
    separator = ",";
  }
  return value{scratch};
}

value read_binlog_year(const field& given) {
  return given.text == "1900" ? value{"0"} : read_scalar(given);
}

value read_local_timestamp(const field& given, std::optional<absl::TimeZone> zone,
                           std::string& scratch) {
  if (given.text.starts_with("0000-00-00")) // It names no moment, so it has no zone.
    return value{given.text};
  if (!zone)
    bad_message(fmt::format("{} is a TIMESTAMP, and the message does not say in which time zone",
                            given.name),
                "set `time_zone` under [stream] to the zone that the producer runs in");
  switch (utc_from_local(given.text, *zone, scratch)) {
  case local_time::converted:
    break;
  case local_time::malformed:
    unreadable(given, "a date and time", check_types);
  case local_time::skipped:
    bad_message(fmt::format("the value of {} is a time that its zone skipped", given.name),
                "set `time_zone` under [stream] to the zone that the producer runs in");
  case local_time::repeated:
    bad_message(
        fmt::format("the value of {} is a time that its zone went through twice", given.name),
        "copy the row by hand, and run the producer in UTC with `time_zone = \"UTC\"`");
  }
  return value{scratch};
}

} // namespace penstock
