#include "replay/sql_terms.hpp"

#include "core/sql_lexer.hpp"
#include "core/sql_words.hpp"
#include "replay/letters.hpp"

namespace penstock {
namespace {

constexpr letters hex_digits{"0123456789abcdefABCDEF"};
constexpr letters signs{"+-"};
constexpr letters exponents{"eE"};
constexpr letters operators{"<>=!:|&"};

/// Zero unless the text starts with a number. A name may start with digits too.
std::size_t number_length(std::string_view text) {
  std::size_t end = digits.past(text);
  if ((text.starts_with("0x") || text.starts_with("0b")) && hex_digits.is_at(text, 2)) {
    end = hex_digits.past(text, 2);
  } else {
    const bool has_point = text.substr(end).starts_with('.') && (end > 0 || digits.is_at(text, 1));
    if (has_point)
      end = digits.past(text, end + 1);
    const std::size_t power = end + (signs.is_at(text, end + 1) ? 2 : 1);
    if (end > 0 && exponents.is_at(text, end) && digits.is_at(text, power))
      return digits.past(text, power);
    if (has_point)
      return end;
  }
  return end < text.size() && is_word_letter(text[end]) ? 0 : end;
}

/// Whether a sign after it belongs to a number, and subtracts nothing.
bool expects_value(const sql_term& before) {
  if (before.sort == sql_term::kind::symbol)
    return !before.is(")");
  return before.is_any({"select", "where", "having", "on", "and", "or", "xor", "not", "between",
                        "like", "case", "when", "then", "else", "interval", "default", "div",
                        "mod"});
}

} // namespace

std::string sql_term::identifier() const {
  return sort == kind::name ? unquoted(text) : std::string{text};
}

void sql_terms::read(std::string_view sql) {
  text_ = sql;
  terms_.clear();
  has_placeholders_ = has_doubtful_start_ = false;
  sql_lexer lexer{sql};
  int first_comment = 0;
  while (const auto piece = lexer.next()) {
    const std::string_view text = piece->text;
    if (size() == 0)
      first_comment = lexer.executable_comments();
    else if (first_comment > 0)
      has_doubtful_start_ |= !lexer.is_in_comment() || lexer.executable_comments() > first_comment;

    const bool is_qualified =
        touches(text) && (text == "." ? from_end(1).is_identifier() : from_end(1).is("."));
    const bool may_be_number = text == "." || digits.has(text.front());
    const std::string_view rest{text.begin(), sql.end()};
    if (const std::size_t length = may_be_number && !is_qualified ? number_length(rest) : 0) {
      lexer.skip(length - std::min(length, text.size()));
      add_number(rest.substr(0, length));
    } else if (piece->sort == sql_piece::kind::string) {
      add_string(text);
    } else if (piece->sort == sql_piece::kind::symbol) {
      add_symbol(text);
    } else if (piece->sort == sql_piece::kind::word) {
      add_word(text);
    } else {
      terms_.emplace_back(sql_term::kind::name, text);
    }
  }
  while (from_end(1).is(";"))
    terms_.pop_back();
  is_cut_ = lexer.was_cut();
  has_executable_comments_ = lexer.executable_comments() > 0;
}

bool sql_terms::touches(std::string_view next) const {
  return size() > 0 && from_end(1).text.end() == next.begin();
}

void sql_terms::add_literal(std::string_view text, std::size_t absorbed) {
  if (absorbed > 0)
    text = {from_end(absorbed).text.begin(), text.end()};
  terms_.resize(size() - absorbed);
  terms_.emplace_back(sql_term::kind::literal, text);
}

void sql_terms::add_string(std::string_view text) {
  const sql_term& before = from_end(1);
  const bool is_introduced = before.sort == sql_term::kind::word && before.text.starts_with('_');
  const bool has_letter = touches(text) && before.is_any({"x", "b", "n"});
  if (has_letter && from_end(2).sort == sql_term::kind::word && from_end(2).text.starts_with('_'))
    add_literal(text, 2);
  else
    add_literal(text, is_introduced || has_letter || before.is_literal() ? 1 : 0);
}

void sql_terms::add_number(std::string_view text) {
  const bool is_signed = from_end(1).is_any({"-", "+"}) && expects_value(from_end(2));
  add_literal(text, is_signed || from_end(1).is("_binary") ? 1 : 0);
}

void sql_terms::add_symbol(std::string_view text) {
  const sql_term& before = from_end(1);
  if (text == "?") {
    has_placeholders_ = true;
    add_literal(text, 0);
  } else if (before.sort == sql_term::kind::symbol && touches(text) &&
             ((operators.has(before.text.back()) && operators.has(text.front())) ||
              (before.is("-") && text == ">"))) {
    terms_.back().text = {before.text.begin(), text.end()};
  } else {
    terms_.emplace_back(sql_term::kind::symbol, text);
  }
}

void sql_terms::add_word(std::string_view text) {
  const sql_term word{sql_term::kind::word, text};
  if (word.is_any({"null", "true", "false"}) && !from_end(1).is_any({"is", "not", ".", "@"}))
    add_literal(text, 0);
  else
    terms_.emplace_back(word.sort, text);
}

std::size_t sql_terms::closing(std::size_t opening) const {
  std::size_t at = opening;
  for (std::int64_t depth = 0; at < size(); ++at) {
    depth += static_cast<int>(terms_[at].is("(")) - static_cast<int>(terms_[at].is(")"));
    if (depth <= 0)
      break;
  }
  return at;
}

bool sql_terms::has(std::string_view keyword) const {
  return std::ranges::any_of(terms_, [&](const sql_term& each) { return each.is(keyword); });
}

} // namespace penstock
