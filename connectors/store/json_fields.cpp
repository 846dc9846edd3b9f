#include "connectors/store/json_fields.hpp"

#include "core/canonical.hpp"
#include "core/text.hpp"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <algorithm>

namespace penstock {
namespace {

constexpr std::size_t date_length = 10;

bool is_moment(const column& of) {
  return of.type == column_type::datetime || of.type == column_type::timestamp;
}

/// What is no number in a column of numbers goes as text, for the store to judge.
bool is_json_number(const column& of, std::string_view text) {
  if (of.type == column_type::real)
    return as_double(text).has_value();
  return (parse_number<std::uint64_t>(text) && !text.starts_with('0')) ||
         plain_decimal(text) == text;
}

void append_value(std::string& to, const column& of, std::string_view bytes) {
  std::string scratch;
  if (of.holds_number() && is_json_number(of, bytes)) {
    to += shortest_text(of, bytes, scratch);
  } else if (of.holds_bytes()) {
    append_json_text(to, to_base64(bytes));
  } else if (is_moment(of) && bytes.size() > date_length && bytes[date_length] == ' ') {
    scratch = bytes;
    scratch[date_length] = 'T';
    append_json_text(to, of.type == column_type::timestamp ? scratch + 'Z' : scratch);
  } else {
    append_json_text(to, bytes);
  }
}

value read_value(const column& of, json_value given, std::string& scratch) {
  if (given.is(json_kind::null))
    return value::null();
  std::string_view text = given.text();
  if (of.holds_bytes()) {
    text = scratch = from_base64(text).value_or(std::string{text});
  } else if (is_moment(of) && text.size() > date_length && text[date_length] == 'T') {
    scratch = of.type == column_type::timestamp ? without_trailing('Z', text) : text;
    scratch[date_length] = ' ';
    text = scratch;
  }
  return canonical(of, value{text}, scratch);
}

json_value parse_object(std::string_view text) {
  thread_local json_parser parser;
  return parser.parse(text);
}

} // namespace

void append_json_text(std::string& to, std::string_view text) {
  const auto needs_escape = [](char letter) {
    return static_cast<unsigned char>(letter) < ' ' || letter == '"' || letter == '\\';
  };
  if (std::ranges::any_of(text, needs_escape))
    to += nlohmann::json(text).dump();
  else
    to.append(1, '"').append(text).append(1, '"');
}

std::string raw_json(json_value given) {
  std::string text;
  if (given.is(json_kind::text))
    append_json_text(text, given.text());
  else // Line ends are only between its values, and a bulk request has a line for each document.
    std::ranges::replace_copy(given.text(), std::back_inserter(text), '\n', ' ');
  return text;
}

std::string_view shortest_text(const column& of, std::string_view bytes, std::string& scratch) {
  const auto number =
      of.type == column_type::real && of.width == 32 ? as_double(bytes) : std::nullopt;
  if (!number || static_cast<double>(static_cast<float>(*number)) != *number)
    return bytes;
  return scratch = fmt::to_string(static_cast<float>(*number));
}

std::optional<std::string> find_unspellable(const table& of, const row& image) {
  for (std::size_t index = 0; index < of.columns.size(); ++index) {
    const column& slot = of.columns[index];
    if (!slot.holds_bytes() && !is_utf8(image[index].bytes()))
      return fmt::format("the value of {} is not UTF-8 text", slot.name);
    // A search server would cut off the fraction, and say nothing.
    if (slot.type == column_type::integer &&
        image[index].bytes().find('.') != std::string_view::npos)
      return fmt::format("the value of {} is not a whole number", slot.name);
  }
  return std::nullopt;
}

void append_json_row(std::string& to, const table& of, const row& image, std::string_view kept) {
  char before = '{';
  const auto append_name = [&](std::string_view name) {
    append_json_text(to += std::exchange(before, ','), name);
    to += ':';
  };
  for (std::size_t index = 0; index < of.columns.size(); ++index) {
    const value cell = image[index];
    if (!cell.is_known() || of.layout->is_implied(index))
      continue;
    append_name(of.columns[index].name);
    if (cell.is_null())
      to += "null";
    else
      append_value(to, of.columns[index], cell.bytes());
  }
  for (const json_value member : kept.empty() ? json_value{} : parse_object(kept)) {
    if (!of.find_column(member.name())) {
      append_name(member.name());
      to += raw_json(member);
    }
  }
  to += before == '{' ? "{}" : "}";
}

row read_json_row(const table& of, std::string_view object, const row_key* key) {
  std::vector<value> cells(of.columns.size(), value::null());
  std::vector<std::string> scratch(cells.size());
  std::size_t next = 0;
  for (const json_value member : parse_object(object)) {
    const bool is_next = next < cells.size() && of.columns[next].name == member.name();
    if (const auto index = is_next ? next : of.find_column(member.name())) {
      cells[*index] = read_value(of.columns[*index], member, scratch[*index]);
      next = *index + 1;
    }
  }
  const std::vector<value> parts = key == nullptr ? std::vector<value>{} : key->parts();
  for (std::size_t place = 0; place < parts.size(); ++place)
    cells[of.key().parts[place].column] = parts[place];
  return row{cells};
}

} // namespace penstock
