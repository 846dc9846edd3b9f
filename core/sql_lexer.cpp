#include "core/sql_lexer.hpp"

#include <algorithm>

namespace penstock {
namespace {

bool is_space(char letter) {
  return static_cast<unsigned char>(letter) <= ' ';
}

} // namespace

std::optional<sql_piece> sql_lexer::next() {
  while (!rest_.empty() && skip_filler()) {
  }
  if (rest_.empty())
    return std::nullopt;

  const char first = rest_.front();
  sql_piece piece{sql_piece::kind::symbol, rest_.substr(0, 1)};
  if (is_word_letter(first))
    piece = {sql_piece::kind::word,
             {rest_.begin(), std::ranges::find_if_not(rest_, is_word_letter)}};
  else if (first == '\'' || first == '"' || first == '`')
    piece = {first == '`' ? sql_piece::kind::name : sql_piece::kind::string,
             rest_.substr(0, quoted_length())};
  skip(piece.text.size());
  return piece;
}

/// Returns false if a piece comes next.
bool sql_lexer::skip_filler() {
  if (is_space(rest_.front())) {
    skip(1);
  } else if (rest_.starts_with("/*!") || rest_.starts_with("/*M!")) {
    skip_through("!");
    skip(std::min(rest_.find_first_not_of("0123456789"), rest_.size()));
    ++executable_comments_;
    is_in_comment_ = true;
  } else if (rest_.starts_with("/*")) {
    skip(2);
    was_cut_ = !skip_through("*/");
  } else if (is_in_comment_ && rest_.starts_with("*/")) {
    skip(2);
    is_in_comment_ = false;
  } else if (rest_.starts_with('#') ||
             (rest_.starts_with("--") && (rest_.size() == 2 || is_space(rest_[2])))) {
    skip_through("\n");
  } else {
    return false;
  }
  return true;
}

bool sql_lexer::skip_through(std::string_view closer) {
  const std::size_t end = rest_.find(closer);
  skip(end == std::string_view::npos ? rest_.size() : end + closer.size());
  return end != std::string_view::npos;
}

std::size_t sql_lexer::quoted_length() {
  const char mark = rest_.front();
  for (std::size_t at = 1; at < rest_.size(); ++at) {
    const bool is_doubled = rest_[at] == mark && at + 1 < rest_.size() && rest_[at + 1] == mark;
    if (is_doubled || (rest_[at] == '\\' && mark != '`'))
      ++at;
    else if (rest_[at] == mark)
      return at + 1;
  }
  was_cut_ = true;
  return rest_.size();
}

} // namespace penstock
