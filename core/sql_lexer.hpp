#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

namespace penstock {

/// A stretch of a statement, as it is spelled there.
struct sql_piece {
  enum class kind : std::uint8_t {
    word,   ///< A keyword, a bare name, or digits.
    string, ///< In single or double quotes.
    name,   ///< In backticks.
    symbol  ///< One character.
  };

  kind sort = kind::word;
  std::string_view text;
};

[[nodiscard]] constexpr bool is_word_letter(char letter) {
  return (letter >= 'a' && letter <= 'z') || (letter >= 'A' && letter <= 'Z') ||
         (letter >= '0' && letter <= '9') || letter == '_' || letter == '$' ||
         static_cast<unsigned char>(letter) >= 0x80;
}

/// Splits MySQL's SQL, and copies nothing. Comments are left out, except those that a server may
/// execute.
class sql_lexer {
public:
  explicit sql_lexer(std::string_view text) : rest_{text} {}

  [[nodiscard]] std::optional<sql_piece> next();
  void skip(std::size_t bytes) { rest_.remove_prefix(bytes); }

  /// Whether the text has ended within quotes or a comment.
  [[nodiscard]] bool was_cut() const { return was_cut_; }
  /// Of the comments that a server may execute: how many have begun, and whether one is open.
  [[nodiscard]] int executable_comments() const { return executable_comments_; }
  [[nodiscard]] bool is_in_comment() const { return is_in_comment_; }

private:
  bool skip_filler();
  bool skip_through(std::string_view closer);
  std::size_t quoted_length();

  std::string_view rest_;
  int executable_comments_ = 0;
  bool is_in_comment_ = false;
  bool was_cut_ = false;
};

} // namespace penstock
