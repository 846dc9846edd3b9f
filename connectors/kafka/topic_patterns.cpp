#include "connectors/kafka/topic_patterns.hpp"

#include "connectors/kafka/handles.hpp"
#include "core/diagnostic.hpp"

#include <absl/strings/str_replace.h>
#include <fmt/format.h>
#include <regex.h>

#include <algorithm>
#include <ranges>

namespace penstock::kafka {
namespace {

std::string expression_for(const std::string& entry) {
  if (entry.starts_with('^'))
    return entry;
  return "^" + absl::StrReplaceAll(entry, {{".", "[.]"}, {"*", ".*"}, {"?", "."}}) + "$";
}

} // namespace

bool is_pattern(const std::string& entry) {
  return entry.starts_with('^') || is_glob(entry);
}

std::vector<std::string> matching(const stream_config& stream, const std::string& entry,
                                  std::vector<std::string> names) {
  regex_t compiled{};
  if (regcomp(&compiled, expression_for(entry).c_str(), REG_EXTENDED | REG_NOSUB) != 0)
    throw failure{
        {.where = stream.location,
         .what = fmt::format("the topic pattern {} is malformed", entry),
         .fix = "write a glob with * and ?, or ^ and a POSIX extended regular expression"}};
  const owned<regex_t, regfree> owner{&compiled};
  std::erase_if(names, [&](const std::string& name) {
    return regexec(&compiled, name.c_str(), 0, nullptr, 0) != 0;
  });
  return names;
}

std::vector<std::string> subscription(const stream_config& stream) {
  if (std::ranges::none_of(stream.topics, is_pattern))
    return stream.topics;
  // As one, so that a topic which several entries match is dealt out once.
  return {fmt::to_string(fmt::join(stream.topics | std::views::transform(expression_for), "|"))};
}

} // namespace penstock::kafka
