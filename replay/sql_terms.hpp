#pragma once

#include <algorithm>
#include <cstdint>
#include <initializer_list>
#include <string>
#include <string_view>
#include <vector>

namespace penstock {

/// A word, a name, an operator, or a whole literal with its sign or its character set.
struct sql_term {
  enum class kind : std::uint8_t { none, word, name, literal, symbol };

  kind sort = kind::none;
  /// As it is spelled in the statement.
  std::string_view text;

  /// Whether it is this symbol, or this keyword, which is given in lower case.
  [[nodiscard]] bool is(std::string_view spelling) const {
    return (sort == kind::word || sort == kind::symbol) &&
           std::ranges::equal(text, spelling, {}, lowered);
  }
  [[nodiscard]] bool is_any(std::initializer_list<std::string_view> spellings) const {
    return std::ranges::any_of(spellings, [this](std::string_view each) { return is(each); });
  }
  [[nodiscard]] bool is_literal() const { return sort == kind::literal; }
  [[nodiscard]] bool is_identifier() const { return sort == kind::word || sort == kind::name; }
  /// Without backticks.
  [[nodiscard]] std::string identifier() const;

  [[nodiscard]] static constexpr char lowered(char letter) {
    return letter >= 'A' && letter <= 'Z' ? static_cast<char>(letter - 'A' + 'a') : letter;
  }
};

/// A statement's terms. They view its text. One object can read many, and keeps its memory.
class sql_terms {
public:
  sql_terms() = default;
  explicit sql_terms(std::string_view sql) { read(sql); }

  void read(std::string_view sql);

  [[nodiscard]] std::string_view text() const { return text_; }
  [[nodiscard]] std::size_t size() const { return terms_.size(); }
  /// Before the first and past the last, there are terms that match nothing.
  [[nodiscard]] const sql_term& operator[](std::size_t index) const {
    static constexpr sql_term nothing;
    return index < terms_.size() ? terms_[index] : nothing;
  }
  /// The place of the parenthesis that closes this one, or else the size.
  [[nodiscard]] std::size_t closing(std::size_t opening) const;
  [[nodiscard]] bool has(std::string_view keyword) const;

  /// It ends within quotes or a comment.
  [[nodiscard]] bool is_cut() const { return is_cut_; }
  [[nodiscard]] bool has_placeholders() const { return has_placeholders_; }
  [[nodiscard]] bool has_executable_comments() const { return has_executable_comments_; }
  /// Its first word is in a comment that only some servers execute, and the rest is not.
  [[nodiscard]] bool has_doubtful_start() const { return has_doubtful_start_; }

private:
  [[nodiscard]] const sql_term& from_end(std::size_t count) const {
    return (*this)[size() - count];
  }
  [[nodiscard]] bool touches(std::string_view next) const;
  void add_literal(std::string_view text, std::size_t absorbed);
  void add_string(std::string_view text);
  void add_number(std::string_view text);
  void add_symbol(std::string_view text);
  void add_word(std::string_view text);

  std::string_view text_;
  std::vector<sql_term> terms_;
  bool is_cut_ = false;
  bool has_placeholders_ = false;
  bool has_executable_comments_ = false;
  bool has_doubtful_start_ = false;
};

} // namespace penstock
