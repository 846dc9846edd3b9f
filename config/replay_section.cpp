#include "config/named.hpp"
#include "config/sections.hpp"

namespace penstock {
namespace {

void require_server(const setting& given, const std::string& name, const job& plan) {
  if (!has_named(plan.sources, name) && !has_named(plan.targets, name))
    given.refuse("names no source or target of this job",
                 "give the NAME of a [sources.NAME] or [targets.NAME] section");
}

std::string read_disposable(const setting& given, const job& plan) {
  std::string name = given.text();
  require_server(given, name, plan);
  if (has_named(plan.sources, name) && has_named(plan.targets, name))
    given.refuse("names both a source and a target", "rename one of the two");
  return name;
}

} // namespace

std::vector<std::string> read_program(const setting& list) {
  std::vector<std::string> words;
  list.require_items("list the program and its arguments, or remove it");
  list.read_items([&](const setting& item) { words.push_back(item.scalar()); });
  return words;
}

replay_config read_replay(const setting& whole, const job& plan) {
  const section keys{whole, section_kind::replay};
  replay_config result;
  keys.read("disposable", [&](const setting& list) {
    list.read_items(
        [&](const setting& item) { result.disposable.insert(read_disposable(item, plan)); });
  });
  keys.read("databases", [&](const setting& servers) {
    servers.read_members([&](const setting& server) {
      require_server(server, server.key(), plan);
      server.read_members([&](const setting& database) {
        result.databases[server.key()].emplace_back(database.key(), database.text());
      });
    });
  });
  keys.read("shard_column", [&](const setting& given) { result.shard_column = given.text(); });
  keys.read("owners", [&](const setting& given) { result.owners = given.path(); });
  keys.read("before", [&](const setting& given) { result.before = read_program(given); });
  keys.read("after", [&](const setting& given) { result.after = read_program(given); });
  return result;
}

} // namespace penstock
