#include "replay/sql_template.hpp"

#include "core/sql_lexer.hpp"

#include <fmt/core.h>
#include <xxhash.h>

#include <ranges>

namespace penstock {
namespace {

constexpr std::size_t longest_text = 4000;

/// The place of the parenthesis that ends a list of literals, or of tuples of them. Else zero.
std::size_t end_of_list(const sql_terms& terms, std::size_t opening) {
  std::size_t at = opening;
  for (std::size_t depth = 0; terms[at].is("(") || depth > 0; ++at) {
    if (terms[at].is("("))
      ++depth;
    else if (terms[at].is(")") && --depth == 0)
      return at;
    else if (!terms[at].is_literal() && !terms[at].is_any({",", ")"}))
      break;
  }
  return 0;
}

/// From the comma after an INSERT's first row to the end of its last. Empty if it has one or none.
std::pair<std::size_t, std::size_t> further_rows(const sql_terms& terms) {
  const auto row_at = [&](std::size_t place) { return place + (terms[place].is("row") ? 1 : 0); };
  if (!terms[0].is_any({"insert", "replace"}))
    return {};
  for (std::size_t at = 0; at < terms.size() && !terms[at].is_any({"select", "set"}); ++at) {
    if (!terms[at].is_any({"values", "value"}) || !terms[row_at(at + 1)].is("("))
      continue;
    const std::size_t first = terms.closing(row_at(at + 1)) + 1;
    std::size_t end = first;
    while (terms[end].is(",") && terms[row_at(end + 1)].is("("))
      end = terms.closing(row_at(end + 1)) + 1;
    if (end > first || !terms[first].is_any({"values", "value"})) // Or it was the table's name.
      return {first, end};
  }
  return {};
}

bool is_spaced(std::string_view before, std::string_view after) {
  const sql_term left{sql_term::kind::word, before};
  if (before.empty() || left.is_any({"(", ".", "@"}) || after == "," || after == ")" ||
      after == ".")
    return false;
  return after != "(" || !is_word_letter(before.back()) ||
         left.is_any({"in", "values", "and", "or", "not", "on", "where", "from", "join", "as",
                      "select", "using", "exists", "union", "all", "over"});
}

} // namespace

void sql_template::read(const sql_terms& terms) {
  folded_.clear();
  const auto [first_folded, folded_end] = further_rows(terms);
  for (std::size_t at = 0; at < terms.size(); ++at) {
    if (at >= first_folded && at < folded_end)
      continue;
    add(terms[at]);
    if (const std::size_t end = terms[at].is("in") ? end_of_list(terms, at + 1) : 0) {
      for (const char* each : {"(", "?+", ")"})
        add({sql_term::kind::symbol, each});
      at = end;
    }
  }
}

void sql_template::add(const sql_term& term) {
  std::string_view text = term.is_literal() ? "?" : term.text;
  if (term.sort == sql_term::kind::name && text.size() > 2 &&
      std::ranges::all_of(text.substr(1, text.size() - 2), is_word_letter))
    text = text.substr(1, text.size() - 2);
  const std::size_t start = folded_.size();
  folded_.resize(start + text.size() + 1);
  std::ranges::transform(text, &folded_[start], sql_term::lowered);
}

std::uint64_t sql_template::id() const {
  return XXH3_64bits(folded_.data(), folded_.size());
}

std::string sql_template::text() const {
  std::string shown;
  std::string_view before;
  for (const auto part : std::views::split(folded_, '\0')) {
    const std::string_view term{part.begin(), part.end()};
    if (shown.size() + term.size() > longest_text)
      return shown + " ...";
    if (!term.empty())
      shown.append(is_spaced(before, term) ? " " : "").append(term);
    before = term;
  }
  return shown;
}

std::string spell_id(std::uint64_t id) {
  return fmt::format("q{:016x}", id);
}

} // namespace penstock
