#include "core/json_form.hpp"

#include "core/canonical.hpp"
#include "core/text.hpp"

#include <fmt/core.h>
#include <simdjson.h>

#include <algorithm>
#include <map>

namespace penstock {
namespace {

using simdjson::ondemand::json_type;

std::string counted(std::string_view text) {
  return fmt::format("{}:{}", text.size(), text);
}

// NOLINTNEXTLINE(misc-no-recursion): validation has limited the depth.
std::string form_of(simdjson::ondemand::value given) {
  const json_type type = given.type();
  std::string form;
  if (type == json_type::array) {
    for (const simdjson::ondemand::value item : given.get_array())
      form += counted(form_of(item));
    return "[" + form;
  }
  if (type == json_type::object) {
    std::map<std::string, std::string> members;
    for (simdjson::ondemand::field member : given.get_object()) {
      const std::string name{member.unescaped_key().value()};
      members[name] = form_of(member.value());
    }
    for (const auto& [name, inner] : members)
      form += counted(name) + counted(inner);
    return "{" + form;
  }
  if (type == json_type::string)
    return "\"" + std::string{given.get_string().value()};
  std::string_view token = given.raw_json_token();
  token = token.substr(0, token.find_first_of(" \t\r\n"));
  return plain_decimal(token).value_or(std::string{token});
}

/// Calls `visit` with each number outside the strings, as a view into `text`.
template <class Visit>
void for_each_number(std::string_view text, Visit visit) {
  bool is_quoted = false;
  for (std::size_t at = 0; at < text.size(); ++at) {
    if (text[at] == '\\') {
      ++at;
    } else if (text[at] == '"') {
      is_quoted = !is_quoted;
    } else if (!is_quoted && (text[at] == '-' || (text[at] >= '0' && text[at] <= '9'))) {
      const std::string_view number =
          text.substr(at, text.find_first_not_of("0123456789+-.eE", at) - at);
      visit(number);
      at += number.size() - 1;
    }
  }
}

/// The validator refuses a whole number beyond 64 bits, which is how PostgreSQL spells 1e20.
bool is_valid(const std::string& text) {
  constexpr std::size_t safe_digits = 18;
  simdjson::padded_string tamed{text};
  for_each_number(text, [&](std::string_view number) {
    if (number.size() > safe_digits &&
        number.find_first_not_of("0123456789", 1) == std::string_view::npos)
      std::fill_n(tamed.data() + (number.data() - text.data()) + safe_digits,
                  number.size() - safe_digits, ' ');
  });
  simdjson::dom::parser validator;
  return validator.parse(tamed).error() == simdjson::SUCCESS;
}

} // namespace

std::optional<std::string> json_form(std::string_view text) {
  // Within a list, a document that is one number reads like any other.
  const std::string listed = fmt::format("[{}]", text);
  if (!is_valid(listed))
    return std::nullopt;
  const simdjson::padded_string padded{listed};
  simdjson::ondemand::parser parser;
  simdjson::ondemand::document whole = parser.iterate(padded);
  return form_of(whole.get_value());
}

bool has_only_doubles(std::string_view text) {
  bool has_other = false;
  for_each_number(text, [&](std::string_view number) {
    has_other =
        has_other || (!parse_number<std::int64_t>(number) && !parse_number<std::uint64_t>(number) &&
                      plain_decimal(number) && !as_double(number));
  });
  return !has_other;
}

} // namespace penstock
