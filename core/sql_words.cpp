#include "core/sql_words.hpp"

#include "core/sql_lexer.hpp"
#include "core/text.hpp"

#include <algorithm>
#include <ranges>
#include <utility>

namespace penstock {
namespace {

std::string_view unescape(const char& letter) {
  switch (letter) {
  case '0':
    return {"\0", 1};
  case 'b':
    return "\b";
  case 'n':
    return "\n";
  case 'r':
    return "\r";
  case 't':
    return "\t";
  case 'Z':
    return "\x1A";
  case '%':
    return "\\%";
  case '_':
    return "\\_";
  default:
    return {&letter, 1};
  }
}

bool is(const sql_token& token, std::string_view spelling) {
  return token.sort != sql_token::kind::quoted && equal_ignoring_case(token.text, spelling);
}

} // namespace

std::string unquoted(std::string_view text) {
  const char mark = text.front();
  std::string contents;
  for (std::size_t at = 1; at < text.size(); ++at) {
    const bool has_next = at + 1 < text.size();
    if (text[at] == '\\' && mark != '`' && has_next)
      contents += unescape(text[++at]);
    else if (text[at] != mark)
      contents += text[at];
    else if (has_next)
      contents += text[++at];
  }
  return contents;
}

std::vector<sql_token> tokenize_sql(std::string_view text) {
  std::vector<sql_token> tokens;
  sql_lexer lexer{text};
  while (const auto piece = lexer.next()) {
    if (piece->sort == sql_piece::kind::word)
      tokens.push_back({sql_token::kind::word, std::string{piece->text}});
    else if (piece->sort == sql_piece::kind::symbol)
      tokens.push_back({sql_token::kind::symbol, std::string{piece->text}});
    else
      tokens.push_back({sql_token::kind::quoted, unquoted(piece->text)});
  }
  return tokens;
}

bool sql_words::accept(std::string_view phrase) {
  std::size_t count = 0;
  for (const auto wanted : std::views::split(phrase, ' ')) {
    if (count == rest_.size() || !is(rest_[count], {wanted.begin(), wanted.end()}))
      return false;
    ++count;
  }
  rest_ = rest_.subspan(count);
  return true;
}

bool sql_words::accept_any(std::initializer_list<std::string_view> phrases) {
  return std::ranges::any_of(phrases, [&](std::string_view phrase) { return accept(phrase); });
}

std::string sql_words::take() {
  if (empty())
    return {};
  return std::exchange(rest_, rest_.subspan(1)).front().text;
}

std::optional<sql_words> sql_words::take_group() {
  if (!accept("("))
    return std::nullopt;
  std::size_t length = 0;
  for (int depth = 1; length < rest_.size(); ++length) {
    depth += static_cast<int>(is(rest_[length], "(")) - static_cast<int>(is(rest_[length], ")"));
    if (depth == 0)
      break;
  }
  const sql_words inner{rest_.first(length)};
  rest_ = rest_.subspan(std::min(length + 1, rest_.size()));
  return inner;
}

void sql_words::skip() {
  if (!take_group())
    take();
}

void sql_words::skip_past(std::string_view phrase) {
  while (!empty() && !accept(phrase))
    skip();
}

std::vector<sql_words> sql_words::split(std::string_view separator) const {
  std::vector<sql_words> items;
  for (sql_words reader = *this; !reader.empty(); reader.accept(separator)) {
    const auto start = reader.rest_;
    while (!reader.empty() && !reader.at(separator))
      reader.skip();
    items.emplace_back(start.first(start.size() - reader.rest_.size()));
  }
  return items;
}

} // namespace penstock
