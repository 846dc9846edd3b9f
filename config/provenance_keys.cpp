#include "config/sections.hpp"

#include "core/text.hpp"

#include <absl/strings/str_replace.h>
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

namespace penstock {
namespace {

void read_sources(const setting& list, const job& plan, rule& result) {
  require_known_sources(list, plan);
  list.require_items("name the sources of these tables, or remove it");
  const std::vector<std::string> known = plan.source_names();
  list.read_items([&](const setting& item) {
    if (std::ranges::count(known, item.text()) == 0)
      item.refuse("names no source of this job",
                  fmt::format("the sources are {}; letter case counts", fmt::join(known, ", ")));
    result.sources.insert(item.text());
  });
}

void read_origin(const setting& member, const job& plan, rule& result) {
  const std::string text = member.text();
  if (absl::StrReplaceAll(text, {{"{db}", ""}, {"{table}", ""}, {"{source}", ""}})
          .find_first_of("{}") != std::string::npos)
    member.refuse("has an unknown placeholder", "use only {source}, {db} and {table}");
  if (text.find("{source}") != std::string::npos)
    require_known_sources(member, plan);
  if (result.origin_value(member.key(), {}))
    member.refuse("is given twice", "keep one of the two; letter case does not count");
  result.origin[member.key()] = text;
  result.placement["origin"] += fmt::format("{:?}{:?}", ascii_lower(member.key()), text);
}

table_name read_applied_copy(const setting& given, const job& plan, const rule& by) {
  if (plan.sources.size() > 1)
    require_known_sources(given, plan);
  std::vector<std::string> sources = plan.source_names();
  std::erase_if(sources, [&](const std::string& name) {
    return !by.sources.empty() && !by.sources.contains(name);
  });

  table_name copy{by.from.database, "*", by.spans_sources ? sources.front() : ""};
  if (const std::string text = given.node().is_boolean() ? "" : given.text();
      text.find(':') != std::string::npos)
    copy = {text.substr(text.find(':') + 1), "*", text.substr(0, text.find(':'))};
  else if (std::ranges::count(sources, text) > 0)
    copy.source = text;
  else if (!text.empty())
    copy = {text, "*", is_glob(by.from.database) ? "" : copy.source};

  if (is_glob(copy.database) || !glob_matches({by.from.database, "*"}, copy) ||
      (!copy.source.empty() && std::ranges::count(sources, copy.source) == 0))
    given.refuse("does not name one of the rule's copies",
                 R"(name the copy that is applied, as "DATABASE" or "SOURCE:DATABASE")");
  return copy;
}

} // namespace

void require_known_sources(const setting& given, const job& plan) {
  if (plan.source_names().empty())
    given.refuse("needs to know which source each message is from",
                 "give the stream a `source`: one name, or a name for each topic");
}

void read_provenance(const section& keys, const rule_terms& terms, rule& result) {
  const job& plan = *terms.plan;
  keys.read("sources", [&](const setting& given) { read_sources(given, plan, result); });
  result.spans_sources =
      (result.sources.empty() ? plan.source_names().size() : result.sources.size()) > 1;

  keys.read("where", [&](const setting& given) {
    result.where = read_expression(given, given.text(), terms.lookups);
    result.placement["where"] = result.where->identity();
  });
  keys.read("origin", [&](const setting& given) {
    given.read_members([&](const setting& member) { read_origin(member, plan, result); });
  });
  keys.read("global", [&](const setting& given) {
    if (given.node().is_boolean() && !given.boolean())
      return;
    const table_name& copy = result.applied_copy.emplace(read_applied_copy(given, plan, result));
    result.placement["global"] = copy.source + ":" + copy.database;
  });
}

} // namespace penstock
