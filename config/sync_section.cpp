#include "config/sections.hpp"

#include "core/text.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace penstock {
namespace {

constexpr int max_buckets = 1024;

std::chrono::milliseconds read_wait(const setting& given) {
  if (given.duration().count() == 0)
    given.refuse("is zero", R"(give a time like "10s")");
  return given.duration();
}

sync_config read_pairing(const setting& whole, const job& plan) {
  const section keys{whole, section_kind::sync};
  sync_config result{.role = {plan.name}};
  keys.read("reverse", [&](const setting& given) { result.reverse = given.path(); });
  keys.read("reverse_of", [&](const setting& given) {
    result.role = {given.name(), sync_side::new_side};
    if (result.role.pair == plan.name)
      given.refuse("names this job", "give the `name` of the forward job, and this job another");
  });
  keys.read("buckets", [&](const setting& given) {
    result.buckets = static_cast<int>(given.integer(1, max_buckets));
  });
  keys.read("echoes", [&](const setting& given) {
    result.role.colours = given.one_of({"markers", "colour", "color"}) != "markers";
  });
  keys.read("patience", [&](const setting& given) { result.patience = read_wait(given); });
  return result;
}

void check_pairing(const setting& whole, const job& plan) {
  const toml::table& keys = *whole.node().as_table();
  if (keys.contains("reverse") == keys.contains("reverse_of"))
    whole.refuse(
        "needs either `reverse` or `reverse_of`",
        R"(write reverse = "FILE" in the forward job, and reverse_of = "NAME" in the other)");
  const auto is_file = [](const endpoint& each) { return !each.file.empty(); };
  if (plan.streams.empty() || plan.sources.empty() || std::ranges::any_of(plan.sources, is_file) ||
      std::ranges::any_of(plan.targets, is_file))
    whole.refuse("needs a stream, and servers as sources and as targets",
                 "add them, or remove [sync]");
  require_known_sources(whole, plan);
}

void read_cutover(const setting& whole, sync_config& result) {
  const section keys{whole, section_kind::cutover};
  keys.read("budget", [&](const setting& given) { result.budget = read_wait(given); });
  for (const char* hook : {"start", "stop", "publish", "resume"}) {
    keys.read(hook, [&](const setting& list) { result.hooks[hook] = read_program(list); });
  }
}

tenure read_owner(const setting& given, const sync_config& pairing) {
  const std::string word = given.one_of({"old", "new", "both"});
  if (word == "both" && !pairing.role.colours)
    given.refuse("cannot be both sides while echoes look like users' writes",
                 R"(set echoes = "colour" under [sync] in both jobs)");
  if (word == "both")
    return tenure::both;
  return word == "old" ? tenure::old_side : tenure::new_side;
}

} // namespace

void read_sync(const section& top, job& plan) {
  top.read("sync", [&](const setting& given) {
    const sync_role role = plan.sync.emplace(read_pairing(given, plan)).role;
    for (endpoint& each : plan.sources)
      each.sync = role;
    for (endpoint& each : plan.targets)
      each.sync = {role.pair, opposite(role.side), role.colours};
    check_pairing(given, plan);
  });
  top.read("cutover", [&](const setting& given) {
    if (!plan.sync || plan.sync->role.side != sync_side::old_side)
      given.refuse("has a use only in the forward job of a pair",
                   R"(add [sync] with reverse = "FILE", or remove it)");
    read_cutover(given, *plan.sync);
  });
}

void read_bucketing(const section& keys, const rule_terms& terms, rule& result) {
  const std::optional<sync_config>& pairing = terms.plan->sync;
  bucketing found;
  const auto read = [&](std::string_view key, const setting::reader& use) {
    keys.read(key, [&](const setting& given) {
      if (!pairing)
        given.refuse("has no use without [sync]", "add that section, or remove this key");
      if (key != "owner" && keys.has("owner"))
        given.refuse("has no use beside `owner`, since those rows never move",
                     "keep one of the two");
      use(given);
    });
  };
  read("owner", [&](const setting& given) { found.owner = read_owner(given, *pairing); });
  read("unit", [&](const setting& given) {
    found.unit = given.text();
    if (!is_plain_name(found.unit))
      given.refuse("cannot name a unit", plain_name_advice);
  });
  read("bucket", [&](const setting& given) {
    found.count = pairing->buckets;
    const auto modulus =
        found.formula.emplace(read_expression(given, given.text(), terms.lookups)).modulus();
    if (modulus && *modulus != found.count)
      given.refuse(fmt::format("gives {} buckets, and the job has {}", *modulus, found.count),
                   "set `buckets` under [sync] to the same number");
  });
  if (!pairing || result.exclude)
    return;

  result.placement["bucket"] = fmt::format("{} {} {}", static_cast<int>(found.owner), found.unit,
                                           found.formula ? found.formula->identity() : "");
  result.sync = std::move(found);
}

} // namespace penstock
