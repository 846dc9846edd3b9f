#include "core/expression_tree.hpp"

#include "core/diagnostic.hpp"
#include "core/text.hpp"
#include <absl/strings/ascii.h>
#include <algorithm>
#include <array>
#include <fmt/format.h>
#include <xxhash.h>

namespace penstock {
namespace {

using enum expression_node::kind;

constexpr std::size_t max_bytes = 4096;
constexpr int max_depth = 64;
/// It comes with text that is pasted from a page.
constexpr std::string_view no_break_space = "\xC2\xA0";

[[noreturn]] void refuse(std::string what,
                         std::string fix = "see the expressions in docs/routing.md") {
  throw failure{{.what = std::move(what), .fix = std::move(fix)}};
}

struct token {
  enum class kind : std::uint8_t { word, name, text, symbol, end };
  kind sort = kind::end;
  std::string spelling;
  /// From one.
  std::size_t at = 0;
};

bool is_word_letter(char letter) {
  const auto code = static_cast<unsigned char>(letter);
  return code >= 0x80 || absl::ascii_isalnum(code) || letter == '_' || letter == '$';
}

std::string take_quoted(std::string_view text, std::size_t& at) {
  const char mark = text[at];
  const std::size_t start = at;
  std::string contents;
  for (++at; at < text.size(); ++at) {
    const bool is_mark = text[at] == mark;
    at += is_mark ? 1 : 0;
    if (is_mark && (at == text.size() || text[at] != mark))
      return contents;
    contents += text[at];
  }
  refuse(fmt::format("has a quote at character {} that is never closed", start + 1),
         "close it; within text, write a quote twice");
}

std::vector<token> tokenize(std::string_view text) {
  constexpr std::array pairs{"<=", ">=", "<>", "!=", "=="};
  std::vector<token> tokens;
  for (std::size_t at = 0; at < text.size();) {
    const std::size_t start = at;
    if (absl::ascii_isspace(static_cast<unsigned char>(text[at]))) {
      ++at;
    } else if (text.substr(at).starts_with(no_break_space)) {
      at += no_break_space.size();
    } else if (text[at] == '\'' || text[at] == '"' || text[at] == '`') {
      const auto sort = text[at] == '`' ? token::kind::name : token::kind::text;
      tokens.push_back({sort, take_quoted(text, at), start + 1});
    } else {
      while (at < text.size() && is_word_letter(text[at]) &&
             !text.substr(at).starts_with(no_break_space))
        ++at;
      const auto sort = at > start ? token::kind::word : token::kind::symbol;
      if (at == start)
        at += std::ranges::count(pairs, text.substr(at, 2)) > 0 ? 2U : 1U;
      tokens.push_back({sort, std::string{text.substr(start, at - start)}, start + 1});
    }
  }
  tokens.push_back({.at = text.size() + 1});
  return tokens;
}

struct signature {
  expression_node::kind sort;
  std::size_t fewest;
  std::size_t most;
};

const signature* find_function(const std::string& name) {
  static const std::map<std::string, signature> known{{"abs", {abs, 1, 1}},
                                                      {"coalesce", {coalesce, 2, max_bytes}},
                                                      {"crc32", {crc32, 1, 1}},
                                                      {"java_hash", {java_hash, 1, 1}},
                                                      {"java_long_hash", {java_long_hash, 1, 1}},
                                                      {"left", {left, 2, 2}},
                                                      {"lookup", {lookup, 1, 1}},
                                                      {"mod", {mod, 2, 2}},
                                                      {"right", {right, 2, 2}},
                                                      {"substr", {substr, 2, 3}},
                                                      {"substring", {substr, 2, 3}}};
  const auto found = known.find(ascii_lower(name));
  return found == known.end() ? nullptr : &found->second;
}

template <class... Nodes>
expression_node node_of(expression_node::kind sort, Nodes... arguments) {
  expression_node made{.sort = sort};
  (made.arguments.push_back(std::move(arguments)), ...);
  return made;
}

// NOLINTBEGIN(misc-no-recursion): `nested` limits the depth.
class parser {
public:
  parser(std::string_view text, const lookup_tables& lookups)
      : tokens_{tokenize(text)}, lookups_{&lookups} {}

  parsed_expression parse() && {
    for (const auto& [sort, spelling, at] : tokens_)
      result_.identity +=
          sort == token::kind::text ? fmt::format("{:?} ", spelling) : ascii_lower(spelling) + ' ';
    result_.root = disjunction();
    if (next().sort != token::kind::end)
      stumble("an operator");
    return std::move(result_);
  }

private:
  using level = expression_node (parser::*)();
  using operators = std::initializer_list<std::pair<std::string_view, expression_node::kind>>;

  [[nodiscard]] const token& next() const { return tokens_[place_]; }

  bool accept(std::string_view spelling) {
    const bool is_plain = next().sort == token::kind::word || next().sort == token::kind::symbol;
    const bool is_it = is_plain && equal_ignoring_case(next().spelling, spelling);
    place_ += is_it ? 1 : 0;
    return is_it;
  }

  void expect(std::string_view spelling) {
    if (!accept(spelling))
      stumble(fmt::format("`{}`", spelling));
  }

  [[noreturn]] void stumble(std::string_view wanted) const {
    refuse(next().sort == token::kind::end
               ? fmt::format("ends where it needs {}", wanted)
               : fmt::format("needs {} at character {}", wanted, next().at));
  }

  void descend() {
    if (++depth_ > max_depth)
      refuse(fmt::format("nests more than {} deep", max_depth),
             "simplify it, with `in` or a lookup");
  }

  expression_node nested(level inner) {
    descend();
    expression_node made = (this->*inner)();
    --depth_;
    return made;
  }

  /// Each link makes the tree deeper.
  expression_node chain(level inner, operators signs) {
    const int outer_depth = depth_;
    for (expression_node made = (this->*inner)();; descend()) {
      const auto* const sign =
          std::ranges::find_if(signs, [&](const auto& each) { return accept(each.first); });
      if (sign == signs.end()) {
        depth_ = outer_depth;
        return made;
      }
      made = node_of(sign->second, std::move(made), (this->*inner)());
    }
  }

  expression_node disjunction() { return chain(&parser::conjunction, {{"or", either}}); }
  expression_node conjunction() { return chain(&parser::denial, {{"and", both}}); }
  expression_node denial() {
    return accept("not") ? node_of(negation, nested(&parser::denial)) : test();
  }

  expression_node test() {
    expression_node made = chain(&parser::sum, {{"=", equal},
                                                {"==", equal},
                                                {"!=", unequal},
                                                {"<>", unequal},
                                                {"<", less},
                                                {"<=", at_most},
                                                {">", greater},
                                                {">=", at_least}});
    const bool asks_for_null = accept("is");
    const bool is_denied = accept("not");
    if (asks_for_null) {
      expect("null");
      made = node_of(is_null, std::move(made));
    } else if (accept("in")) {
      expect("(");
      made = node_of(among, std::move(made));
      read_arguments(made);
    } else if (is_denied) {
      stumble("`in`");
    }
    return is_denied ? node_of(negation, std::move(made)) : std::move(made);
  }

  expression_node sum() { return chain(&parser::product, {{"+", add}, {"-", subtract}}); }
  expression_node product() {
    return chain(&parser::term, {{"*", multiply}, {"/", divide}, {"%", remainder}});
  }

  expression_node term() {
    if (accept("-"))
      return node_of(subtract, expression_node{.constant = whole_number{}}, nested(&parser::term));
    if (accept("null"))
      return {};
    if (accept("(")) {
      expression_node made = nested(&parser::disjunction);
      expect(")");
      return made;
    }
    if (next().sort >= token::kind::symbol)
      stumble("a column or a value");
    const token& taken = tokens_[place_++];
    if (taken.sort == token::kind::text)
      return {.constant = taken.spelling};
    if (taken.sort == token::kind::name)
      return column_named(taken.spelling);
    if (taken.spelling.find_first_not_of("0123456789") == std::string::npos)
      return number(taken);
    return accept("(") ? call(taken) : column_named(taken.spelling);
  }

  [[nodiscard]] expression_node number(const token& taken) const {
    const auto parsed = parse_whole_number(taken.spelling);
    if (!parsed || next().spelling == ".")
      refuse(fmt::format("has a number at character {} that is not whole, or too large", taken.at),
             "use whole numbers of up to 38 digits");
    return {.constant = *parsed};
  }

  expression_node column_named(const std::string& name) {
    std::vector<std::string>& known = result_.columns;
    const auto place = static_cast<std::size_t>(
        std::ranges::find_if(
            known, [&](const std::string& each) { return equal_ignoring_case(each, name); }) -
        known.begin());
    if (place == known.size())
      known.push_back(name);
    return {.sort = column, .column = place};
  }

  expression_node call(const token& name) {
    const signature* function = find_function(name.spelling);
    if (function == nullptr)
      refuse(fmt::format("calls an unknown function at character {}", name.at),
             "use abs, coalesce, crc32, java_hash, java_long_hash, left, lookup, mod, right or "
             "substr");
    expression_node made{.sort = function->sort};
    if (made.sort == lookup)
      made.table = read_table();
    read_arguments(made);
    if (made.arguments.size() < function->fewest || made.arguments.size() > function->most)
      refuse(fmt::format("gives {} the wrong number of arguments", ascii_lower(name.spelling)));
    return made;
  }

  std::shared_ptr<const lookup_table> read_table() {
    const auto found = lookups_->find(next().spelling);
    if (found == lookups_->end())
      refuse(fmt::format("names no lookup table at character {}", next().at),
             "write lookup(NAME, column), and list its keys under [lookups.NAME]");
    ++place_;
    expect(",");
    std::string entries;
    for (const auto& [key, result] : *found->second)
      entries += fmt::format("{:?}{:?}", key, result);
    result_.identity += fmt::format("{:016x} ", XXH3_64bits(entries.data(), entries.size()));
    return found->second;
  }

  void read_arguments(expression_node& into) {
    do {
      into.arguments.push_back(nested(&parser::disjunction));
    } while (accept(","));
    expect(")");
  }

  std::vector<token> tokens_;
  const lookup_tables* lookups_;
  std::size_t place_ = 0;
  int depth_ = 0;
  parsed_expression result_;
};
// NOLINTEND(misc-no-recursion)

} // namespace

std::optional<whole_number> parse_whole_number(std::string_view text) {
  constexpr std::size_t most_digits = 38;
  const bool is_negative = text.starts_with('-');
  text.remove_prefix(is_negative ? 1 : 0);
  if (text.empty() || text.size() > most_digits)
    return std::nullopt;
  whole_number number = 0;
  for (const char digit : text) {
    if (digit < '0' || digit > '9')
      return std::nullopt;
    number = (number * 10) + (digit - '0');
  }
  return is_negative ? -number : number;
}

parsed_expression parse_expression(std::string_view text, const lookup_tables& lookups) {
  if (text.size() > max_bytes)
    refuse(fmt::format("is longer than {} bytes", max_bytes), "move long lists to a lookup table");
  return parser{text, lookups}.parse();
}

} // namespace penstock
