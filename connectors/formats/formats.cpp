#include "connectors/formats/formats.hpp"

#include "connectors/formats/format.hpp"
#include "core/diagnostic.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <vector>

namespace penstock {
namespace {

[[noreturn]] void refuse(const message_format& expected, std::string fix) {
  bad_message(fmt::format("the message is not in the {} format", expected.name), std::move(fix));
}

} // namespace

std::unique_ptr<decoder> make_decoder(const stream_config& stream) {
  std::vector<std::string_view> names;
  for (const message_format* known : known_formats) {
    if (known->name == stream.format)
      return known->make(stream);
    names.push_back(known->name);
  }
  std::ranges::sort(names);
  throw failure{{.where = stream.location,
                 .what = fmt::format("there is no format named \"{}\"", stream.format),
                 .effect = "no message was read",
                 .fix = fmt::format("set `format` to one of: {}", fmt::join(names, ", "))}};
}

std::string_view recognise_format(std::string_view message, std::string_view other_than) {
  json_parser parser;
  stray_message stray{.bytes = message};
  try {
    stray.json = parser.parse(message);
  } catch (const failure&) { // NOLINT(bugprone-empty-catch): it may be in a binary format.
  }
  for (const message_format* known : known_formats)
    if (known->name != other_than && known->recognises(stray))
      return known->name;
  return {};
}

void suggest_format(const message_format& expected, std::string_view message) {
  if (const std::string_view name = recognise_format(message, expected.name); !name.empty())
    refuse(expected, fmt::format("set `format = \"{}\"`, which fits it", name));
}

void wrong_format(const message_format& expected, std::string_view message) {
  suggest_format(expected, message);
  refuse(expected, "check `format` and the topic, and that no transform reshapes the messages");
}

} // namespace penstock
