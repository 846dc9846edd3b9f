#include "config/sections.hpp"
#include "config/url.hpp"

#include <fmt/core.h>

namespace penstock {
namespace {

constexpr std::int64_t max_lanes = 64;
/// With the job's name, it must fit a column of Penstock's own tables.
constexpr std::size_t max_target_name_bytes = 63;

std::string read_password(const setting& given) {
  std::string password = read_small_file(given.path());
  if (password.ends_with('\n'))
    password.resize(password.size() - (password.ends_with("\r\n") ? 2 : 1));
  if (password.empty())
    given.refuse("names an empty file", "put the password in it, or remove this key");
  return password;
}

void read_replication(const section& keys, endpoint& source) {
  keys.read("primary", [&](const setting& given) { source.is_primary = given.boolean(); });
  keys.read("replica", [&](const setting& given) {
    endpoint replica = parse_url(given.url(), given.file().folder());
    if (!replica.file.empty() || !source.file.empty())
      given.refuse("has no use for a database that is a file", "remove it");
    replica.name = source.name;
    replica.location = given.location();
    if (replica.password.empty() && keys.has("password_file"))
      replica.password = source.password;
    source.replica = std::make_shared<const endpoint>(std::move(replica));
  });
}

void read_writing(const section& keys, endpoint& target) {
  keys.read("lanes", [&](const setting& given) {
    target.lanes = static_cast<std::size_t>(given.integer(1, max_lanes));
  });
  keys.read("options", [&](const setting& given) { target.options = read_properties(given); });
  keys.read("search", [&](const setting& given) {
    endpoint search = parse_url(given.url(), given.file().folder());
    search.name = target.name;
    search.location = given.location();
    search.options = std::exchange(target.options, {});
    target.search = std::make_shared<const endpoint>(std::move(search));
  });
}

endpoint read_endpoint(const setting& whole, section_kind kind) {
  const section keys{whole, kind};
  endpoint result;
  keys.require("url", R"(url = "mysql://USER@HOST:PORT")", [&](const setting& given) {
    result = parse_url(given.url(), given.file().folder());
  });
  result.name = whole.key();
  result.location = whole.location();

  keys.read("password_file", [&](const setting& given) {
    if (!result.password.empty())
      given.refuse("gives a password, and so does the URL", "keep one of the two");
    if (!result.file.empty())
      given.refuse("has no use for a database that is a file", "remove it");
    result.password = read_password(given);
  });
  if (kind == section_kind::source)
    read_replication(keys, result);
  else
    read_writing(keys, result);
  return result;
}

} // namespace

std::vector<endpoint> read_endpoints(const setting& group, section_kind kind) {
  const std::string heading = "[" + group.key() + ".NAME]";
  const toml::table* members = group.node().as_table();
  if (members == nullptr || members->contains("url"))
    group.refuse("needs a named section for each database",
                 "write " + heading + " with a name of your choice, and `url` below it");

  std::vector<endpoint> endpoints;
  group.read_members([&](const setting& member) {
    endpoints.push_back(read_endpoint(member, kind));
    if (kind == section_kind::target && member.key().size() > max_target_name_bytes)
      member.refuse("is too long a name", fmt::format("use up to {} bytes", max_target_name_bytes));
  });
  return endpoints;
}

} // namespace penstock
