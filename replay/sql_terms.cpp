#include "replay/sql_terms.hpp"

#include "core/sql_lexer.hpp"
#include "core/sql_words.hpp"

namespace penstock {
namespace {

constexpr std::string_view digits = "0123456789";

std::size_t past(std::string_view letters, std::string_view text, std::size_t from) {
  return std::min(text.find_first_not_of(letters, from), text.size());
}

/// Zero unless the text starts with a number. A name may start with digits too.
std::size_t number_length(std::string_view text) {
  const auto is_at = [&](std::size_t place, std::string_view letters) {
    return place < text.size() && letters.find(text[place]) != std::string_view::npos;
  };
  std::size_t end = past(digits, text, 0);
  if ((text.starts_with("0x") || text.starts_with("0b")) && is_at(2, "0123456789abcdefABCDEF")) {
    end = past("0123456789abcdefABCDEF", text, 2);
  } else {
    const bool has_point = is_at(end, ".") && (end > 0 || is_at(1, digits));
    if (has_point)
      end = past(digits, text, end + 1);
    const std::size_t power = end + (is_at(end + 1, "+-") ? 2 : 1);
    if (end > 0 && is_at(end, "eE") && is_at(power, digits))
      return past(digits, text, power);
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

bool is_comparing(char letter) {
  return std::string_view{"<>=!:|&"}.find(letter) != std::string_view::npos;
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
    const bool may_be_number = text == "." || (text.front() >= '0' && text.front() <= '9');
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
      terms_.push_back({sql_term::kind::name, text});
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
  terms_.push_back({sql_term::kind::literal, text});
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
             ((is_comparing(before.text.back()) && is_comparing(text.front())) ||
              (before.is("-") && text == ">"))) {
    terms_.back().text = {before.text.begin(), text.end()};
  } else {
    terms_.push_back({sql_term::kind::symbol, text});
  }
}

void sql_terms::add_word(std::string_view text) {
  const sql_term word{sql_term::kind::word, text};
  if (word.is_any({"null", "true", "false"}) && !from_end(1).is_any({"is", "not", ".", "@"}))
    add_literal(text, 0);
  else
    terms_.push_back(word);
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
