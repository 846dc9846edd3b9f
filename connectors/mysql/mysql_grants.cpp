#include "connectors/mysql/mysql_grants.hpp"

#include "connectors/mysql/mysql_dialect.hpp"
#include "core/rule.hpp"

#include <absl/strings/str_replace.h>
#include <fmt/core.h>

#include <algorithm>
#include <array>

namespace penstock {
namespace {

constexpr std::array<std::string_view, 3> rights_by_level{
    "SELECT", "SELECT, INSERT, UPDATE, DELETE", "SELECT, INSERT, UPDATE, DELETE, CREATE, ALTER"};

/// A right is on one table or on whole databases, whose name is then a LIKE pattern.
std::string scope_of(const table_name& pattern) {
  const dialect& speech = mysql_dialect();
  if (!is_glob(to_string(pattern)))
    return speech.name_of(pattern);
  if (pattern.database == "*")
    return "*.*";
  return speech.quote(absl::StrReplaceAll(
             pattern.database,
             {{"\\", "\\\\"}, {"_", "\\_"}, {"%", "\\%"}, {"*", "%"}, {"?", "_"}})) +
         ".*";
}

} // namespace

std::vector<std::string> mysql_grants(const std::string& user, std::span<const permission> needed) {
  std::vector<std::string> statements;
  for (const auto& [up_to, on] : needed) {
    std::string grant =
        fmt::format("GRANT {} ON {} TO {}@'%'", rights_by_level.at(static_cast<std::size_t>(up_to)),
                    scope_of(on), mysql_literal(user));
    if (std::ranges::count(statements, grant) == 0)
      statements.push_back(std::move(grant));
  }
  return statements;
}

} // namespace penstock
