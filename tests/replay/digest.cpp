#include "tests/replay/digest.hpp"

#include "replay/sql_template.hpp"
#include "replay/traffic.hpp"
#include "tests/rig/process.hpp"

#include <absl/strings/escaping.h>
#include <absl/strings/str_split.h>
#include <fmt/format.h>

#include <regex>
#include <set>

namespace penstock::test {
namespace {

using texts = std::set<std::string>;

/// Respelling every text this way takes away one kind of difference.
struct cause {
  const char* name;
  std::regex pattern;
  const char* replacement = "";
};

/// Why one class has several ids. These work on templates.
const std::vector<cause> splits{
    {"digits in names are kept", std::regex{R"([0-9][0-9a-f]*)"}},

    {"the shape of an inserted row is kept", std::regex{R"( values? ?\(.*)"}},
    {"a LIMIT's offset is kept", std::regex{R"((limit \?)(, \?| offset \?))"}, "$1"},
    {"ASC is kept", std::regex{R"( asc\b)"}},

};

/// Why one id has several classes. These work on fingerprints.
const std::vector<cause> merges{
    {"a comment with quotes in it is still a comment", std::regex{R"(\? it's a comment; with \?)"}},
    {"any string is one literal", std::regex{R"(\(\?, ?\?\?.*|\(_utf.*)"}},
    {"backticks do not count", std::regex{"`"}},
    {"spacing does not count", std::regex{R"([\s;])"}},

};

/// Why only one of the two has read a statement.
const std::vector<cause> strays{
    {"the Execute of a prepared statement is read",
     std::regex{R"(^\+[\s\S]*(sbtest|BEGIN|COMMIT|prepared))"}},
    {"PREPARE and EXECUTE give way to what they ran",
     std::regex{"^-(PREPARE|EXECUTE|DEALLOCATE) "}},
    {"a line in a string is no entry", std::regex{R"(DROP'\)$|日本語$)"}},
    {"a USE that is all of a slow entry is a statement",
     std::regex{R"(^-/\* No query|^\+use test_db)"}},
    {"a file with no entry has no statement", std::regex{R"(^-use (foo|bar)\n)"}},
};

void explain(texts spellings, const std::vector<cause>& causes, digest_comparison::result& into) {
  for (const cause& each : causes) {
    texts respelled;
    for (const std::string& text : spellings)
      respelled.insert(std::regex_replace(text, each.pattern, each.replacement));
    if (respelled.size() < spellings.size())
      ++into.explained[each.name];
    spellings = std::move(respelled);
  }
  if (spellings.size() > 1)
    into.unexplained.push_back(fmt::format("{}", fmt::join(spellings, "\n    and ")));
}

std::string tidy(std::string sql) {
  sql.erase(0, sql.find_first_not_of(" \t\r\n"));
  sql.resize(sql.find_last_not_of(" \t\r\n;") + 1);
  return sql;
}

} // namespace

void digest_comparison::read(const std::filesystem::path& log, const std::string& type) {
  const char* print =
      R"(($event->{cmd} eq 'Query' && print unpack('H*', $event->{arg}), ' ', unpack('H*', $event->{fingerprint}), "\n"))";
  const ending end =
      process{{"--no-version-check", "--no-report", "--type", type, "--filter", print, log},
              {},
              tool("pt-query-digest")}
          .finish();
  if (end.status != 0)
    throw std::runtime_error{end.err};
  for (const auto line : absl::StrSplit(end.out, '\n', absl::SkipEmpty{})) {
    const std::pair<std::string, std::string> parts = absl::StrSplit(line, ' ');
    if (!parts.first.starts_with('#'))
      --surplus[theirs
                    .emplace_back(tidy(absl::HexStringToBytes(parts.first)),
                                  absl::HexStringToBytes(parts.second))
                    .first];
  }
  const traffic_terms terms{{{"", log}}};
  traffic own{terms};
  while (const logged_statement* each = own.next())
    ++surplus[tidy(each->sql)];
}

digest_comparison::result digest_comparison::compare() const {
  std::map<std::string, texts> templates_by_class;
  std::map<std::string, texts> classes_by_template;
  for (const auto& [sql, fingerprint] : theirs) {
    const std::string text = sql_template{sql_terms{sql}}.text();
    templates_by_class[fingerprint].insert(text);
    classes_by_template[text].insert(fingerprint);
  }
  result found{templates_by_class.size(), classes_by_template.size()};
  for (const auto& [fingerprint, templates] : templates_by_class) {
    found.agreeing +=
        templates.size() == 1 && classes_by_template[*templates.begin()].size() == 1 ? 1 : 0;
    explain(templates, splits, found);
  }
  for (const auto& [text, classes] : classes_by_template)
    explain(classes, merges, found);
  for (const auto& [sql, count] : surplus) {
    const std::string signed_text = (count > 0 ? "+" : "-") + sql.substr(0, 300);
    const auto why = std::ranges::find_if(
        strays, [&](const cause& each) { return std::regex_search(signed_text, each.pattern); });
    if (count != 0 && why == strays.end())
      found.unexplained.push_back(signed_text);
    else if (count != 0)
      found.explained[why->name] += static_cast<std::size_t>(std::abs(count));
  }
  fmt::print("pt-query-digest: {} statements in {} classes, which have {} ids; {} are the same\n",
             theirs.size(), found.classes, found.ids, found.agreeing);
  for (const auto& [name, count] : found.explained)
    fmt::print("  {}: {}\n", name, count);
  return found;
}

} // namespace penstock::test
