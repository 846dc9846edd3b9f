#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace penstock {

struct sql_token {
  enum class kind : std::uint8_t {
    word, ///< A keyword, a number or a bare name.
    quoted,
    symbol
  };

  kind sort = kind::word;
  /// Without quotes and escapes.
  std::string text;
};

/// What a string or a name that `sql_lexer` gave stands for.
[[nodiscard]] std::string unquoted(std::string_view text);

/// Splits as `sql_lexer` does.
[[nodiscard]] std::vector<sql_token> tokenize_sql(std::string_view text);

/// Reads tokens from left to right. Past their end, nothing matches and every text is empty.
class sql_words {
public:
  explicit sql_words(std::span<const sql_token> tokens) : rest_{tokens} {}

  [[nodiscard]] bool empty() const { return rest_.empty(); }
  [[nodiscard]] bool at_quoted() const {
    return !empty() && rest_.front().sort == sql_token::kind::quoted;
  }

  /// Takes the keywords and symbols of `phrase`, which has spaces between them, if all come next.
  bool accept(std::string_view phrase);
  [[nodiscard]] bool at(std::string_view phrase) const { return sql_words{*this}.accept(phrase); }
  bool accept_any(std::initializer_list<std::string_view> phrases);
  /// Whatever comes next.
  std::string take();
  /// What lies within the parentheses that come next, if they do.
  std::optional<sql_words> take_group();
  /// A token, or a whole group.
  void skip();
  /// Up to and including the phrase, or else to the end.
  void skip_past(std::string_view phrase);
  /// The rest, cut at the separators that lie in no group.
  [[nodiscard]] std::vector<sql_words> split(std::string_view separator = ",") const;

private:
  std::span<const sql_token> rest_;
};

} // namespace penstock
