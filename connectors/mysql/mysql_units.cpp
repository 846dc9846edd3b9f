#include "connectors/mysql/mysql_units.hpp"

#include "core/diagnostic.hpp"
#include "core/text.hpp"

#include <algorithm>
#include <cctype>
#include <utility>

namespace penstock {
namespace {

using kind = sql_unit::kind;

[[noreturn]] void refuse(const std::string& what) {
  throw failure{{.what = what}};
}

bool is_word_letter(char letter) {
  const auto code = static_cast<unsigned char>(letter);
  return code >= 0x80 || std::isalnum(code) != 0 || letter == '_' || letter == '$';
}

std::size_t quoted_length(std::string_view text) {
  const char mark = text.front();
  for (std::size_t at = 1; at < text.size(); ++at) {
    const bool is_doubled = text[at] == mark && at + 1 < text.size() && text[at + 1] == mark;
    if (is_doubled || (text[at] == '\\' && mark != '`'))
      ++at;
    else if (text[at] == mark)
      return at + 1;
  }
  refuse("a quote is left open");
}

/// Of the token at the start. A comment is one, and so is each parenthesis.
std::pair<kind, std::size_t> measure(std::string_view text) {
  const char first = text.front();
  if (first == '`' || first == '\'' || first == '"')
    return {first == '`' ? kind::name : kind::text, quoted_length(text)};
  if (text.starts_with("/*")) {
    const std::size_t end = text.find("*/", 2);
    if (end == std::string_view::npos)
      refuse("a comment is left open");
    return {kind::comment, end + 2};
  }
  if (first == ';' || first == '#' || first == '\\' || text.starts_with("-- "))
    refuse("it has more than a definition");
  const auto letters = std::ranges::find_if_not(text, is_word_letter) - text.begin();
  return {kind::word, std::max<std::size_t>(static_cast<std::size_t>(letters), 1)};
}

std::size_t group_length(std::string_view text) {
  int depth = 0;
  for (std::size_t at = 0; at < text.size(); at += measure(text.substr(at)).second) {
    depth += static_cast<int>(text[at] == '(') - static_cast<int>(text[at] == ')');
    if (depth == 0)
      return at + 1;
  }
  refuse("a parenthesis is left open");
}

/// MySQL shows `_utf8mb4'it\'s'`, which MariaDB cannot store in an expression. Without its
/// introducer it is the same text, in the session's character set.
bool has_introduced_escapes(const sql_unit& before, const sql_unit& text) {
  return before.raw.starts_with("_utf8") && text.sort == kind::text && !text.follows_space &&
         text.inside().find_first_of("'\\") != std::string_view::npos;
}

// NOLINTNEXTLINE(misc-no-recursion): as deep as the server let the expression nest.
void append_phrase(phrase& pieces, unit_span units) {
  for (const sql_unit& unit : units) {
    if (unit.follows_space && &unit != units.data())
      pieces.push_back({" "});
    if (unit.sort == kind::group) {
      pieces.push_back({"("});
      append_phrase(pieces, cut_into_units(unit.inside()));
      pieces.push_back({")"});
    } else if (unit.sort == kind::name) {
      pieces.push_back({unit.identifier(), true});
    } else if (&unit != units.data() && has_introduced_escapes(*(&unit - 1), unit)) {
      pieces.back() = {std::string{unit.raw}};
    } else {
      pieces.push_back({std::string{unit.raw}});
    }
  }
}

} // namespace

bool sql_unit::is(std::string_view word) const {
  return sort == kind::word && equal_ignoring_case(raw, word);
}

std::string sql_unit::identifier() const {
  if (sort != kind::name)
    return std::string{raw};
  std::string name;
  for (std::size_t at = 1; at + 1 < raw.size(); at += raw[at] == '`' ? 2 : 1)
    name += raw[at];
  return name;
}

// NOLINTNEXTLINE(misc-no-recursion): a comment holds no other.
std::vector<sql_unit> cut_into_units(std::string_view text) {
  std::vector<sql_unit> units;
  for (bool follows_space = false; !text.empty();) {
    if (static_cast<unsigned char>(text.front()) <= ' ') {
      follows_space = true;
      text.remove_prefix(1);
      continue;
    }
    if (text.front() == ')')
      refuse("a parenthesis closes nothing");
    const auto [sort, length] =
        text.front() == '(' ? std::pair{kind::group, group_length(text)} : measure(text);
    const std::string_view raw = text.substr(0, length);
    text.remove_prefix(length);
    if (sort == kind::comment && !raw.starts_with("/*!") && !raw.starts_with("/*M!")) {
      follows_space = true;
      continue;
    }
    if (sort == kind::comment) // It must end in the same place whether it is executed or not.
      std::ignore = cut_into_units(raw.substr(2, length - 4));
    units.push_back({sort, raw, std::exchange(follows_space, false)});
  }
  return units;
}

std::vector<unit_span> split_at_commas(unit_span units) {
  std::vector<unit_span> items;
  for (auto start = units.begin(); start != units.end();) {
    const auto end =
        std::find_if(start, units.end(), [](const sql_unit& unit) { return unit.is(","); });
    if (start != end)
      items.emplace_back(start, end);
    start = end == units.end() ? end : end + 1;
  }
  return items;
}

std::string to_string(unit_span units) {
  std::string text;
  for (const sql_unit& unit : units)
    text.append(unit.follows_space && !text.empty() ? " " : "").append(unit.raw);
  return text;
}

phrase to_phrase(unit_span units) {
  phrase pieces;
  append_phrase(pieces, units);
  return pieces;
}

} // namespace penstock
