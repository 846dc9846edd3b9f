#include "connectors/formats/json.hpp"

#include "core/diagnostic.hpp"

#include <fmt/core.h>
#include <simdjson.h>

#include <algorithm>
#include <string>
#include <vector>

namespace penstock {
namespace {

namespace ondemand = simdjson::ondemand;

[[noreturn]] void not_json(std::string_view reason) {
  bad_message(fmt::format("the message is not one JSON object: {}", reason),
              "check `format`, and that the producer writes plain JSON in UTF-8");
}

[[noreturn]] void over_limit(std::size_t limit, std::string_view of_what) {
  bad_message(fmt::format("the message has more than {} {}", limit, of_what),
              "copy its rows to the target by hand");
}

bool is_space(char letter) {
  return letter == ' ' || letter == '\n' || letter == '\r' || letter == '\t';
}

bool skip_either(std::string_view& text, char one, char other) {
  const bool found = text.starts_with(one) || text.starts_with(other);
  text.remove_prefix(found ? 1 : 0);
  return found;
}

bool skip_digits(std::string_view& text) {
  const std::size_t length = text.size();
  while (!text.empty() && text.front() >= '0' && text.front() <= '9')
    text.remove_prefix(1);
  return text.size() < length;
}

/// simdjson checks a number only while converting it, and these may not fit any machine type.
bool is_number(std::string_view text) {
  text.remove_prefix(text.starts_with('-') ? 1 : 0);
  if (text.starts_with('0'))
    text.remove_prefix(1);
  else if (!skip_digits(text))
    return false;
  if (text.starts_with('.')) {
    text.remove_prefix(1);
    if (!skip_digits(text))
      return false;
  }
  if (skip_either(text, 'e', 'E')) {
    skip_either(text, '+', '-');
    return skip_digits(text) && text.empty();
  }
  return text.empty();
}

json_kind kind_of_word(std::string_view word) {
  if (word == "null")
    return json_kind::null;
  if (word == "true" || word == "false")
    return json_kind::boolean;
  if (!is_number(word))
    not_json("a value is malformed");
  return json_kind::number;
}

} // namespace

class json_parser::tree {
public:
  json_value parse(std::string_view text, std::string_view deferred) {
    const std::size_t kept = repeats_head(text, deferred) ? head_bytes_ : 0;
    head_bytes_ = 0; // In case parsing throws.
    padded_.resize(kept);
    // Spaces, since a cut message makes simdjson look at the byte after its end.
    padded_.append(text.substr(kept)).append(simdjson::SIMDJSON_PADDING, ' ');
    deferred_ = deferred;
    nodes_.resize(kept > 0 ? 2 : 1);
    if (kept > 0) {
      padded_[kept - 1] = '{'; // For a moment, the comma opens an object of the other members.
      add_members_from(kept - 1, text.size());
      padded_[kept - 1] = ',';
    } else {
      add_members_from(0, text.size());
    }
    nodes_.front() = {.text = {padded_.data(), text.size()},
                      .descendants = static_cast<std::uint32_t>(nodes_.size() - 1),
                      .kind = json_kind::object};
    head_bytes_ = kept > 0 ? kept : measure_head();
    return json_value{nodes_.data()};
  }

  [[nodiscard]] std::size_t value_count() const { return nodes_.size(); }
  [[nodiscard]] bool is_oversized() const { return padded_.size() > max_retained_bytes; }

private:
  /// Debezium puts its schema first, and that is most of each message.
  [[nodiscard]] std::size_t measure_head() const {
    if (nodes_.size() < 3 || !is_deferred(nodes_[1].name) || nodes_[1].kind != json_kind::object)
      return 0;
    const auto end = static_cast<std::size_t>(nodes_[1].text.end() - padded_.data());
    return padded_[end] == ',' ? end + 1 : 0;
  }

  /// The head's node points into `padded_`, which must therefore not grow.
  [[nodiscard]] bool repeats_head(std::string_view text, std::string_view deferred) const {
    return head_bytes_ > 0 && nodes_[1].name == deferred &&
           text.size() + simdjson::SIMDJSON_PADDING <= padded_.capacity() &&
           text.starts_with({padded_.data(), head_bytes_}) &&
           text.substr(head_bytes_).starts_with('"');
  }

  [[nodiscard]] bool is_deferred(std::string_view name) const {
    return !deferred_.empty() && name == deferred_;
  }

  void add_members_from(std::size_t start, std::size_t end) {
    const std::string_view text = std::string_view{padded_}.substr(start, end - start);
    has_escapes_ = text.find('\\') != std::string_view::npos;
    document_ = parser_.iterate(text.data(), text.size(), padded_.size() - start);
    add_members(document_.get_object(), 1);
    if (document_.current_location().error() == simdjson::SUCCESS)
      not_json("more follows its end");
  }

  /// Of a string that has no escapes, and so needs no copy. simdjson has seen that it ends.
  static std::string_view up_to_quote(const char* start) {
    const char* end = start;
    while (*end != '"')
      ++end;
    return {start, end};
  }

  [[nodiscard]] std::string_view text_of(ondemand::value& given, std::string_view token) const {
    if (has_escapes_)
      return given.get_string().value();
    return {given.get_raw_json_string().value().raw(), token.rfind('"') - 1};
  }

  void add_node(std::string_view name, std::string_view text, json_kind kind) {
    json_node& node = nodes_.emplace_back();
    node.name = name;
    node.text = text;
    node.kind = kind;
  }

  // NOLINTBEGIN(misc-no-recursion): max_json_depth bounds it.
  void add_members(ondemand::object object, std::size_t depth) {
    for (ondemand::field member : object) {
      const std::string_view name =
          has_escapes_ ? member.unescaped_key().value() : up_to_quote(member.key().raw());
      add(name, member.value(), depth);
    }
  }

  void add(std::string_view name, ondemand::value& given, std::size_t depth) {
    if (nodes_.size() >= max_json_values)
      over_limit(max_json_values, "values");
    const std::string_view token = given.raw_json_token();
    if (token.starts_with('"')) {
      add_node(name, text_of(given, token), json_kind::text);
    } else if (token.starts_with('{') && depth == 1 && is_deferred(name)) {
      ondemand::object object = given.get_object();
      // Not `name`, which may lie where the next message overwrites it.
      add_node(deferred_, object.raw_json(), json_kind::object);
    } else if (token.starts_with('{') || token.starts_with('[')) {
      add_container(name, given, depth + 1);
    } else {
      const std::string_view word = without_json_space(token);
      add_node(name, word, kind_of_word(word));
    }
  }

  void add_container(std::string_view name, ondemand::value& given, std::size_t depth) {
    if (depth > max_json_depth)
      over_limit(max_json_depth, "levels of nesting");
    const char* const start = given.raw_json_token().data();
    const bool is_object = *start == '{';
    const std::size_t index = nodes_.size();
    add_node(name, {}, is_object ? json_kind::object : json_kind::array);
    if (is_object) {
      add_members(given.get_object(), depth);
    } else {
      for (ondemand::value element : given.get_array())
        add({}, element, depth);
    }
    const char* const end = document_.current_location();
    nodes_[index].text = without_json_space({start, end});
    nodes_[index].descendants = static_cast<std::uint32_t>(nodes_.size() - index - 1);
  }
  // NOLINTEND(misc-no-recursion)

  std::string padded_;
  /// How far `padded_` has a deferred first member and its comma. If it has, that is the
  /// second node, and a text that begins alike is parsed from there on.
  std::size_t head_bytes_ = 0;
  std::string_view deferred_;
  bool has_escapes_ = false;
  ondemand::parser parser_;
  ondemand::document document_;
  std::vector<json_node> nodes_;
};

std::size_t json_value::size() const {
  std::size_t count = 0;
  for (iterator at = begin(); at != end(); ++at)
    ++count;
  return count;
}

void json_value::find_members(std::span<const std::string_view> names,
                              std::span<json_value> found) const {
  for (const json_value member : *this) {
    const auto wanted = std::ranges::find(names, member.name());
    if (wanted == names.end())
      continue;
    json_value& place = found[static_cast<std::size_t>(wanted - names.begin())];
    if (place.exists())
      bad_message(fmt::format("the message has `{}` twice", *wanted),
                  "have the producer write each key once");
    place = member;
  }
}

json_parser::json_parser() = default;
json_parser::~json_parser() = default;

json_value json_parser::parse(std::string_view text, std::string_view deferred) {
  if (!tree_ || tree_->is_oversized())
    tree_ = std::make_unique<tree>();
  text = without_json_space(text);
  if (!text.starts_with('{'))
    not_json("it does not start with {");
  try {
    return tree_->parse(text, deferred);
  } catch (const simdjson::simdjson_error& error) {
    not_json(error.what());
  }
}

std::size_t json_parser::value_count() const {
  return tree_ ? tree_->value_count() : 0;
}

std::string_view without_json_space(std::string_view text) {
  while (!text.empty() && is_space(text.front()))
    text.remove_prefix(1);
  while (!text.empty() && is_space(text.back()))
    text.remove_suffix(1);
  return text;
}

} // namespace penstock
