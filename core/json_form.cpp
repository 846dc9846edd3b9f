#include "core/json_form.hpp"

#include "core/canonical.hpp"

#include <fmt/core.h>
#include <simdjson.h>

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

} // namespace

std::optional<std::string> json_form(std::string_view text) {
  // Within a list, a document that is one number reads like any other.
  const simdjson::padded_string padded{fmt::format("[{}]", text)};
  simdjson::dom::parser validator;
  if (validator.parse(padded).error() != simdjson::SUCCESS)
    return std::nullopt;
  simdjson::ondemand::parser parser;
  simdjson::ondemand::document whole = parser.iterate(padded);
  return form_of(whole.get_value());
}

} // namespace penstock
