#include "config/sections.hpp"
#include "config/time_zone.hpp"
#include "core/text.hpp"

#include <absl/strings/ascii.h>

#include <algorithm>
#include <limits>
#include <sstream>

namespace penstock {
namespace {

/// A held row, which may be stored as base64, must still fit a server's packet of 1 GiB.
constexpr std::int64_t max_message_mb = 512;

std::vector<std::string> read_topics(const setting& list) {
  std::vector<std::string> topics;
  list.require_items("list at least one topic");
  list.read_items([&](const setting& item) {
    std::string topic = item.text();
    if (std::ranges::count(topics, topic) > 0)
      item.refuse("lists this topic twice", "remove one of the two");
    topics.push_back(std::move(topic));
  });
  return topics;
}

std::vector<stream_file> read_files(const setting& list) {
  std::vector<stream_file> files;
  list.require_items("list at least one file");
  list.read_items([&](const setting& item) {
    stream_file file{.name = item.text(), .path = item.path()};
    if (std::ranges::count(files, file.path, &stream_file::path) > 0)
      item.refuse("lists this file twice", "remove one of the two");
    files.push_back(std::move(file));
  });
  return files;
}

std::string read_time_zone(const setting& given) {
  const auto name = find_time_zone(given.text());
  if (!name)
    given.refuse("names no time zone that this machine knows", time_zone_advice);
  return *name;
}

start_point read_start(const setting& given) {
  start_point start{.location = given.location()};
  if (given.node().is_table()) {
    start.sort = start_point::kind::offsets;
    given.read_members([&](const setting& member) {
      start.offsets[member.key()] = member.integer(0, std::numeric_limits<std::int64_t>::max());
    });
  } else if (given.node().is_date_time() || given.node().is_date()) {
    start.sort = start_point::kind::time;
    start.time = parse_moment((std::ostringstream{} << toml::node_view{given.node()}).str());
  } else if (!given.node().is_string()) {
    given.refuse(
        "is no place in a stream",
        R"(write "earliest", "latest", a time, or offsets as { "TOPIC:NUMBER" = OFFSET })");
  } else if (const std::string text = given.text();
             absl::ascii_isdigit(static_cast<unsigned char>(text.front()))) {
    start.sort = start_point::kind::time;
    start.time = parse_moment(text);
  } else if (given.one_of({"earliest", "latest"}) == "latest") {
    start.sort = start_point::kind::latest;
  }
  return start;
}

void read_origin(const section& keys, stream_config& stream) {
  if (keys.has("files")) {
    keys.read("files", [&](const setting& given) {
      stream.files = read_files(given);
      if (keys.has("brokers") || keys.has("topics") || keys.has("properties"))
        given.refuse("cannot stand beside `brokers`, `topics` or `properties`",
                     "read either files or Kafka");
    });
    return;
  }
  keys.require("brokers", R"(brokers = "HOST:PORT", or else files = ["FILE"],)",
               [&](const setting& given) { stream.brokers = given.text(); });
  keys.require("topics", R"(topics = ["TOPIC"])",
               [&](const setting& given) { stream.topics = read_topics(given); });
}

template <class Choice>
void read_choice(const section& keys, std::string_view key, Choice& chosen,
                 const std::vector<std::pair<std::string_view, Choice>>& choices) {
  std::vector<std::string_view> words;
  words.reserve(choices.size());
  for (const auto& [word, choice] : choices)
    words.push_back(word);
  keys.read(key, [&](const setting& given) {
    const auto place = std::ranges::find(words, given.one_of(words)) - words.begin();
    chosen = choices[static_cast<std::size_t>(place)].second;
  });
}

/// The words are Debezium's own, so that they can be copied from its configuration.
void read_encodings(const section& keys, stream_config& stream) {
  read_choice(keys, "decimal_mode", stream.decimals,
              {{"precise", decimal_mode::precise}, {"string", decimal_mode::string}});
  read_choice(keys, "binary_mode", stream.binaries,
              {{"bytes", binary_mode::bytes},
               {"base64", binary_mode::base64},
               {"base64-url-safe", binary_mode::base64_url_safe},
               {"hex", binary_mode::hex}});
  read_choice(keys, "time_mode", stream.times,
              {{"adaptive_time_microseconds", time_mode::adaptive},
               {"connect", time_mode::milliseconds},
               {"microseconds", time_mode::microseconds},
               {"nanoseconds", time_mode::nanoseconds},
               {"isostring", time_mode::adaptive}, // These two send no bare numbers.
               {"structured", time_mode::adaptive}});
  read_choice(keys, "bigint_unsigned_mode", stream.unsigned_bigints,
              {{"long", unsigned_mode::wrapping}, {"precise", unsigned_mode::precise}});
  read_choice(keys, "json_null", stream.json_null,
              {{"sql", null_meaning::sql}, {"json", null_meaning::json}});
  keys.read("unavailable_value", [&](const setting& given) {
    stream.unavailable_value = given.text();
    if (stream.unavailable_value.starts_with("hex:"))
      given.refuse("cannot be given as hex", "give Debezium a placeholder of plain text");
  });
}

void read_binding(const section& keys, const job& plan, stream_config& stream) {
  const auto is_source = [&](const std::string& name) {
    return plan.sources.empty() || std::ranges::count(plan.sources, name, &endpoint::name) > 0;
  };
  const auto bind = [&](const std::string& pattern, const setting& given) {
    stream.sources[pattern] = given.text();
    if (!is_source(given.text()))
      given.refuse("names no source of this job",
                   "give the NAME of a [sources.NAME] section; letter case counts");
  };
  keys.read("source", [&](const setting& given) {
    if (given.node().is_table())
      given.read_members([&](const setting& member) { bind(member.key(), member); });
    else
      bind("*", given);
  });
  if (!stream.sources.empty())
    return;
  if (!stream.name.empty() && is_source(stream.name))
    stream.sources["*"] = stream.name;
  else if (plan.sources.size() == 1)
    stream.sources["*"] = plan.sources.front().name;
}

} // namespace

stream_config read_stream(const setting& whole, const std::string& name, const job& plan) {
  const section keys{whole, section_kind::stream};
  stream_config stream{.name = name,
                       .location = whole.location(),
                       .group = name.empty() ? plan.name : plan.name + "." + name};
  keys.read("group", [&](const setting& given) { stream.group = given.text(); });
  read_binding(keys, plan, stream);
  read_origin(keys, stream);
  keys.read("properties",
            [&](const setting& given) { stream.properties = read_properties(given); });

  keys.require("format", R"(the producer's format, such as format = "debezium",)",
               [&](const setting& given) { stream.format = ascii_lower(given.text()); });
  keys.read("time_zone", [&](const setting& given) { stream.time_zone = read_time_zone(given); });
  keys.read("start", [&](const setting& given) { stream.start = read_start(given); });
  read_encodings(keys, stream);
  keys.read("row_image", [&](const setting& given) {
    stream.full_images = given.one_of({"full", "partial"}) == "full";
  });
  keys.read("max_message_mb", [&](const setting& given) {
    stream.max_message_bytes = static_cast<std::size_t>(given.integer(1, max_message_mb)) << 20U;
  });
  keys.read("partitioned_by", [&](const setting& given) {
    const bool by_key = given.one_of({"key", "table"}) == "key";
    stream.spread = by_key ? partitioning::by_key : partitioning::by_table;
  });
  if (stream.files.size() == 1)
    stream.spread = partitioning::single;
  return stream;
}

} // namespace penstock
