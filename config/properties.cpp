#include "config/sections.hpp"

namespace penstock {
namespace {

bool names_file(const std::string& property, const setting& given) {
  return property.starts_with("ssl.") && property.ends_with(".location") &&
         given.scalar() != "probe"; // librdkafka's word for the system's authorities.
}

/// To TOML, an unquoted `security.protocol` is a table within a table.
void flatten(const setting& table, const std::string& prefix,
             std::map<std::string, std::string>& properties) {
  table.read_members([&](const setting& member) {
    const std::string name = prefix + member.key();
    if (member.node().is_table())
      flatten(member, name + ".", properties);
    else if (!properties
                  .emplace(name,
                           names_file(name, member) ? member.path().string() : member.scalar())
                  .second)
      table.refuse("sets " + name + " twice", "remove one of the two");
  });
}

} // namespace

std::map<std::string, std::string> read_properties(const setting& table) {
  std::map<std::string, std::string> properties;
  flatten(table, "", properties);
  return properties;
}

} // namespace penstock
