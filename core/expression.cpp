#include "core/expression.hpp"

#include "core/canonical.hpp"
#include "core/diagnostic.hpp"
#include "core/expression_tree.hpp"
#include "core/text.hpp"

#include <fmt/format.h>
#include <utf8.h>
#include <zlib.h>

#include <algorithm>
#include <limits>

namespace penstock {
namespace {

using kind = expression_node::kind;

[[noreturn]] void refuse(std::string what) {
  throw failure{{.what = std::move(what), .fix = "correct the expression, or the row"}};
}

bool is_null(const operand& given) {
  return std::holds_alternative<std::monostate>(given);
}

whole_number as_number(const operand& given) {
  const auto* text = std::get_if<std::string>(&given);
  const auto number = text == nullptr ? std::get<whole_number>(given) : parse_whole_number(*text);
  if (!number)
    refuse("needs a whole number where the row has something else");
  return *number;
}

std::string as_text(const operand& given) {
  const auto* text = std::get_if<std::string>(&given);
  return text == nullptr ? fmt::to_string(std::get<whole_number>(given)) : *text;
}

std::string as_characters(const operand& given) {
  std::string text = as_text(given);
  if (!is_utf8(text))
    refuse("needs text where the row has other bytes");
  return text;
}

operand truth(bool holds) {
  return whole_number{holds ? 1 : 0};
}

/// Twice the number, and one nearer to the next if it has a fraction: enough to compare it.
whole_number doubled(const operand& given) {
  const std::string digits = plain_decimal(as_text(given)).value_or("");
  const auto point = digits.find('.');
  const whole_number fraction = digits.starts_with('-') ? -1 : 1;
  whole_number twice = 0;
  if (__builtin_mul_overflow(as_number(digits.substr(0, point)), 2, &twice))
    refuse("compares a number that is too large");
  return twice + (point == std::string::npos ? 0 : fraction);
}

std::strong_ordering compare(const operand& one, const operand& other) {
  if (std::holds_alternative<std::string>(one) && std::holds_alternative<std::string>(other))
    return std::get<std::string>(one) <=> std::get<std::string>(other);
  return doubled(one) <=> doubled(other);
}

/// No column has a type here, and as text 9 would come after 10.
std::strong_ordering order(const operand& one, const operand& other) {
  const auto left = plain_decimal(as_text(one));
  const auto right = plain_decimal(as_text(other));
  if (!left || !right)
    return compare(one, other);
  if (left->starts_with('-') != right->starts_with('-'))
    return left->starts_with('-') ? std::strong_ordering::less : std::strong_ordering::greater;
  const auto magnitude = [](const std::string& digits) {
    return std::pair{std::min(digits.find('.'), digits.size()), digits};
  };
  return left->starts_with('-') ? magnitude(*right) <=> magnitude(*left)
                                : magnitude(*left) <=> magnitude(*right);
}

whole_number calculate(kind sort, whole_number one, whole_number other) {
  whole_number result = 0;
  if (sort >= kind::divide) {
    if (other == 0)
      refuse("divides by zero");
    result = sort == kind::divide ? one / other : one % other;
    return sort == kind::mod && result < 0 ? result + std::max(other, -other) : result;
  }
  const bool overflows =
      sort == kind::multiply
          ? __builtin_mul_overflow(one, other, &result)
          : __builtin_add_overflow(one, sort == kind::add ? other : -other, &result);
  if (whole_number opposite = 0; overflows || __builtin_sub_overflow(0, result, &opposite))
    refuse("gives a number that is too large");
  return result;
}

/// The characters from `first`, counting from zero, up to `end`. Either may lie outside the text.
std::string cut(const std::string& text, whole_number first, whole_number end) {
  const auto prefix = [&](whole_number count) {
    return utf8_prefix(
        text, static_cast<std::size_t>(std::clamp<whole_number>(count, 0, std::ssize(text))));
  };
  return std::string{prefix(std::max(first, end)).substr(prefix(first).size())};
}

std::string take_characters(kind sort, std::span<const operand> arguments) {
  const std::string text = as_characters(arguments[0]);
  const whole_number length = utf8::distance(text.begin(), text.end());
  const whole_number count = as_number(arguments[1]);
  if (sort != kind::substr)
    return sort == kind::left ? cut(text, 0, count) : cut(text, length - count, length);
  const whole_number first = count < 0 ? length + count : count - 1;
  if (first < whole_number{} || length <= first)
    return "";
  return cut(text, first,
             arguments.size() > 2 ? first + std::min(as_number(arguments[2]), length) : length);
}

std::int32_t hash_as_string(const std::string& text) {
  std::uint32_t hash = 0;
  for (const char16_t unit : utf8::utf8to16(text))
    hash = (hash * 31) + unit;
  return static_cast<std::int32_t>(hash);
}

std::int32_t hash_as_long(whole_number number) {
  if (number < std::numeric_limits<std::int64_t>::min() ||
      number > whole_number{std::numeric_limits<std::uint64_t>::max()})
    refuse("gives java_long_hash a number of more than 64 bits");
  const auto bits = static_cast<std::uint64_t>(number);
  return static_cast<std::int32_t>(bits ^ (bits >> 32U));
}

/// None of the arguments is NULL.
operand operate(const expression_node& node, std::span<const operand> arguments) {
  const operand& first = arguments.front();
  const operand& last = arguments.back();
  switch (node.sort) {
  case kind::abs:
    return std::max(as_number(first), -as_number(first));
  case kind::java_long_hash:
    return whole_number{hash_as_long(as_number(first))};
  case kind::equal:
  case kind::unequal:
    return truth(std::is_eq(compare(first, last)) == (node.sort == kind::equal));
  case kind::less:
  case kind::at_least:
    return truth(std::is_lt(order(first, last)) == (node.sort == kind::less));
  case kind::greater:
  case kind::at_most:
    return truth(std::is_gt(order(first, last)) == (node.sort == kind::greater));
  case kind::negation:
    return truth(as_number(first) == 0);
  case kind::substr:
  case kind::left:
  case kind::right:
    return take_characters(node.sort, arguments);
  case kind::crc32: {
    const std::string bytes = as_text(first);
    return whole_number{crc32_z(0, reinterpret_cast<const Bytef*>(bytes.data()), bytes.size())};
  }
  case kind::java_hash:
    return whole_number{hash_as_string(as_characters(first))};
  case kind::lookup: {
    const auto found = node.table->find(as_text(first));
    return found == node.table->end() ? operand{} : found->second;
  }
  default:
    return calculate(node.sort, as_number(first), as_number(last));
  }
}

// NOLINTBEGIN(misc-no-recursion): the parser has limited the depth.
operand value_of(const expression_node& node, std::span<const value> inputs);

/// Whether any operand is `decisive`, as SQL has it: NULL if none is, and one might have been.
template <class Test>
operand any_of(std::span<const expression_node> nodes, std::span<const value> inputs, bool result,
               Test decisive) {
  bool is_unknown = false;
  for (const expression_node& node : nodes) {
    const operand each = value_of(node, inputs);
    if (!is_null(each) && decisive(each))
      return truth(result);
    is_unknown = is_unknown || is_null(each);
  }
  return is_unknown ? operand{} : truth(!result);
}

operand value_of(const expression_node& node, std::span<const value> inputs) {
  const std::span nodes{node.arguments};
  switch (node.sort) {
  case kind::constant:
    return node.constant;
  case kind::column:
    return inputs[node.column].is_null() ? operand{} : std::string{inputs[node.column].bytes()};
  case kind::both:
    return any_of(nodes, inputs, false, [](const operand& each) { return as_number(each) == 0; });
  case kind::either:
    return any_of(nodes, inputs, true, [](const operand& each) { return as_number(each) != 0; });
  case kind::among: {
    const operand sought = value_of(nodes[0], inputs);
    const auto is_it = [&](const operand& each) { return std::is_eq(compare(sought, each)); };
    return is_null(sought) ? sought : any_of(nodes.subspan(1), inputs, true, is_it);
  }
  case kind::is_null:
    return truth(is_null(value_of(nodes[0], inputs)));
  case kind::coalesce:
    for (const expression_node& each : nodes)
      if (operand given = value_of(each, inputs); !is_null(given))
        return given;
    return {};
  default:
    std::array<operand, 3> arguments;
    for (std::size_t index = 0; index < nodes.size(); ++index) {
      arguments.at(index) = value_of(nodes[index], inputs);
      if (is_null(arguments.at(index)))
        return {};
    }
    return operate(node, std::span{arguments}.first(nodes.size()));
  }
}
// NOLINTEND(misc-no-recursion)

} // namespace

expression::expression(std::string_view text, const lookup_tables& lookups) {
  parsed_expression parsed = parse_expression(text, lookups);
  columns_ = std::move(parsed.columns);
  identity_ = std::move(parsed.identity);
  root_ = std::make_shared<const expression_node>(std::move(parsed.root));
}

std::optional<std::int64_t> expression::modulus() const {
  if (root_->sort != kind::remainder && root_->sort != kind::mod)
    return std::nullopt;
  const auto* divisor = std::get_if<whole_number>(&root_->arguments.back().constant);
  return divisor == nullptr ? std::nullopt : parse_number<std::int64_t>(fmt::to_string(*divisor));
}

bool expression::is_column() const {
  return root_->sort == kind::column;
}

const lookup_table* expression::table_of_results() const {
  return root_->table.get();
}

std::optional<std::string> expression::evaluate(std::span<const value> inputs) const {
  const operand result = value_of(*root_, inputs);
  return is_null(result) ? std::nullopt : std::optional{as_text(result)};
}

bool expression::is_true(std::span<const value> inputs) const {
  const operand result = value_of(*root_, inputs);
  return !is_null(result) && as_number(result) != 0;
}

} // namespace penstock
