#include "config/setting.hpp"

#include "config/duration.hpp"
#include "config/variables.hpp"
#include "core/assert.hpp"
#include "core/text.hpp"

#include <absl/strings/ascii.h>
#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>

namespace penstock {
namespace {

std::string_view describe(toml::node_type type) {
  switch (type) {
  case toml::node_type::table:
    return "a table";
  case toml::node_type::array:
    return "a list";
  case toml::node_type::string:
    return "text";
  case toml::node_type::integer:
    return "a whole number";
  case toml::node_type::floating_point:
    return "a number with a fraction";
  case toml::node_type::boolean:
    return "a boolean";
  default:
    return "a date or a time";
  }
}

} // namespace

void setting::read(const reader& use) const {
  try {
    use(*this);
  } catch (const failure& refused) {
    file_->report(node_->source().begin, refused.problem().what, refused.problem().fix);
  }
}

void setting::refuse(std::string_view what, std::string fix) const {
  throw failure{{.what = fmt::format("`{}` {}", key_, what), .fix = std::move(fix)}};
}

void setting::refuse_type(std::string_view wanted, std::string_view example) const {
  refuse(fmt::format("needs {} here, not {}", wanted, describe(node_->type())),
         fmt::format("write it {}", example));
}

const std::string& setting::unexpanded() const {
  if (!node_->is_string())
    refuse_type("text", "as one value in quotes");
  return node_->as_string()->get();
}

std::string setting::text() const {
  std::string expanded = expand_variables(unexpanded(), file_->variables());
  if (expanded.empty())
    refuse("has empty text", "fill it in, or remove it");
  return expanded;
}

std::string setting::name() const {
  std::string given = text();
  if (!is_plain_name(given))
    refuse("cannot name both a Kafka group and a folder", plain_name_advice);
  return given;
}

std::string setting::url() const {
  return expand_variables_in_url(unexpanded(), file_->variables());
}

std::filesystem::path setting::path() const {
  return (file_->folder() / text()).lexically_normal();
}

std::string setting::one_of(const std::vector<std::string_view>& words) const {
  std::string word = ascii_lower(text());
  if (std::ranges::find(words, word) == words.end())
    refuse("has an unknown value", fmt::format(R"(write "{}")", fmt::join(words, R"(" or ")")));
  return word;
}

std::string setting::scalar() const {
  if (const auto* number = node_->as_integer())
    return fmt::to_string(number->get());
  if (node_->is_boolean())
    return fmt::to_string(boolean());
  return expand_variables(unexpanded(), file_->variables());
}

std::int64_t setting::integer(std::int64_t least, std::int64_t most) const {
  if (!node_->is_integer())
    refuse_type("a whole number", "in digits, without quotes");
  const std::int64_t number = node_->as_integer()->get();
  if (number < least)
    refuse("is too small", fmt::format("give at least {}", least));
  if (number > most)
    refuse("is too large", fmt::format("give at most {}", most));
  return number;
}

double setting::amount() const {
  if (!node_->is_number())
    refuse_type("a number", "like 0.001, without quotes");
  const double number = node_->value_or(-1.0);
  if (!std::isfinite(number) || number < 0)
    refuse("is negative or not finite", "give a number like 0.001");
  return number;
}

std::chrono::milliseconds setting::duration() const {
  if (!node_->is_string())
    refuse_type("a length of time", R"(with its unit, in quotes: "30s", "5m", "1h30m")");
  const auto length = parse_duration(text());
  if (!length)
    refuse("cannot be read as a length of time",
           R"(write it like "30s", "5m" or "1h30m", up to a year)");
  return *length;
}

bool setting::boolean() const {
  if (!node_->is_boolean())
    refuse_type("a boolean", "as true or false, without quotes");
  return node_->as_boolean()->get();
}

void setting::require_items(std::string fix) const {
  if (node_->is_array() && node_->as_array()->empty())
    refuse("is empty", std::move(fix));
}

void setting::read_items(const reader& use) const {
  if (!node_->is_array())
    refuse_type("a list", R"(in brackets: ["one", "two"])");
  for (const toml::node& item : *node_->as_array())
    setting{*file_, key_, item}.read(use);
}

void setting::read_members(const reader& use) const {
  if (!node_->is_table())
    refuse_type("a table", "in braces: { name = value }");
  std::multimap<toml::source_position, setting> members;
  for (const auto& [name, member] : *node_->as_table())
    members.emplace(name.source().begin, setting{*file_, name.str(), member});
  for (const auto& [at, member] : members)
    member.read(use);
}

bool is_plain_name(std::string_view name) {
  constexpr std::size_t most_bytes = 64;
  const auto is_allowed = [](unsigned char letter) {
    return absl::ascii_isalnum(letter) || letter == '.' || letter == '_' || letter == '-';
  };
  return !name.empty() && name.size() <= most_bytes && std::ranges::all_of(name, is_allowed) &&
         name != "." && name != "..";
}

section::section(const setting& whole, section_kind kind)
    : file_{&whole.file()}, table_{whole.node().as_table()}, kind_{kind} {
  if (table_ == nullptr)
    whole.refuse(fmt::format("needs a section here, not {}", describe(whole.node().type())),
                 fmt::format("put its keys {}", place_of(kind)));
  for (const auto& [name, member] : *table_)
    if (!has_key(kind, name.str()))
      file_->report(name.source().begin,
                    fmt::format("there is no key `{}` {}", name.str(), place_of(kind)),
                    advice_for_stray_key(kind, name.str()));
}

void section::read(std::string_view key, const setting::reader& use) const {
  PENSTOCK_ASSERT(has_key(kind_, key));
  if (const auto outer = inherited_.find(key); outer != inherited_.end())
    outer->second.read(use);
  if (const toml::node* member = table_->get(key))
    setting{*file_, key, *member}.read(use);
}

void section::require(std::string_view key, std::string_view example,
                      const setting::reader& use) const {
  if (!has(key))
    file_->report(table_->source().begin, fmt::format("`{}` is missing", key),
                  fmt::format("add {} {}", example, place_of(kind_)));
  read(key, use);
}

} // namespace penstock
