#include "config/vocabulary.hpp"

#include "core/text.hpp"

#include <edlib.h>
#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <vector>

namespace penstock {
namespace {

struct vocabulary {
  std::string_view place;
  std::vector<std::string_view> keys;
};

const std::map<section_kind, vocabulary> sections{
    {section_kind::top,
     {"at the top of the file",
      {"name", "state_dir", "max_held", "ddl", "stream", "streams", "sources", "targets", "lookups",
       "tables", "pipelines", "verify", "copy", "sync", "cutover", "http", "http_token",
       "http_names", "replay"}}},
    {section_kind::stream,
     {"in [stream]",
      {"brokers", "topics", "files", "format", "partitioned_by", "time_zone", "decimal_mode",
       "binary_mode", "time_mode", "bigint_unsigned_mode", "unavailable_value", "json_null",
       "row_image", "max_message_mb", "start", "properties", "group", "source"}}},
    {section_kind::source, {"in [sources.NAME]", {"url", "password_file", "replica", "primary"}}},
    {section_kind::target,
     {"in [targets.NAME]", {"url", "password_file", "lanes", "options", "search"}}},
    {section_kind::rule,
     {"in [[tables]]",
      {"from",       "to",      "key",        "drop",     "rename", "disjoint",        "exclude",
       "operations", "ddl",     "empty_lobs", "targets",  "ignore", "float_tolerance", "sources",
       "where",      "shard",   "shards",     "origin",   "global", "bucket",          "owner",
       "unit",       "filters", "row_key",    "families", "parent", "field",           "shape",
       "coerce"}}},
    {section_kind::pipeline, {"in [[pipelines]]", {"input", "filters", "outputs"}}},
    {section_kind::filter,
     {"in a filter",
      {"where", "rename", "drop", "set", "compute", "mask", "lua", "lua_file", "types", "secret"}}},
    {section_kind::verify,
     {"in [verify]",
      {"workers", "chunk_rows", "max_differences", "settle", "rows_per_second",
       "max_threads_running", "max_replica_lag", "replicas", "every", "delay", "rounds",
       "webhook"}}},
    {section_kind::copy,
     {"in [copy]",
      {"workers", "chunk_rows", "rows_per_second", "max_threads_running", "max_replica_lag",
       "replicas"}}},
    {section_kind::sync, {"in [sync]", {"reverse", "reverse_of", "buckets", "echoes", "patience"}}},
    {section_kind::cutover, {"in [cutover]", {"start", "stop", "publish", "resume", "budget"}}},
    {section_kind::replay,
     {"in [replay]", {"disposable", "databases", "shard_column", "owners", "before", "after"}}},
};

int edits_between(std::string_view typed, std::string_view valid) {
  const EdlibAlignResult result =
      edlibAlign(typed.data(), static_cast<int>(typed.size()), valid.data(),
                 static_cast<int>(valid.size()), edlibDefaultAlignConfig());
  const int edits = result.editDistance;
  edlibFreeAlignResult(result);
  return edits;
}

} // namespace

std::string_view place_of(section_kind kind) {
  return sections.at(kind).place;
}

bool has_key(section_kind kind, std::string_view key) {
  return std::ranges::count(sections.at(kind).keys, key) > 0;
}

std::string advice_for_stray_key(section_kind kind, std::string_view key) {
  const std::string typed = ascii_lower(key);
  std::vector<std::string_view> homes;
  for (const auto& [other, words] : sections)
    if (has_key(other, typed))
      homes.push_back(words.place);
  if (!homes.empty() && !has_key(kind, typed))
    return fmt::format("`{}` belongs {}", typed, fmt::join(homes, " or "));

  const auto& keys = sections.at(kind).keys;
  const auto edits_to = [&](std::string_view valid) { return edits_between(typed, valid); };
  const std::string_view nearest = std::ranges::min(keys, {}, edits_to);
  if (edits_to(nearest) <= std::ssize(nearest) / 2)
    return fmt::format("did you mean `{}`?", nearest);
  return fmt::format("the nearest is `{}`; the keys here are {}", nearest, fmt::join(keys, ", "));
}

} // namespace penstock
