#include "connectors/mysql/mysql_blueprint.hpp"

#include "connectors/mysql/mysql_units.hpp"
#include "core/canonical.hpp"
#include "core/diagnostic.hpp"
#include "core/sql_words.hpp"
#include "core/text.hpp"

#include <absl/strings/escaping.h>
#include <fmt/core.h>

#include <algorithm>
#include <charconv>

namespace penstock {
namespace {

using kind = sql_unit::kind;

bool is_any(const sql_unit& unit, std::initializer_list<std::string_view> words) {
  return std::ranges::any_of(words, [&](std::string_view word) { return unit.is(word); });
}

/// Removes so many from the front, or all, and returns them.
unit_span take(unit_span& rest, std::size_t count) {
  const unit_span taken = rest.first(std::min(count, rest.size()));
  rest = rest.subspan(taken.size());
  return taken;
}

template <class Test>
unit_span take_until(unit_span& rest, Test is_next) {
  return take(rest, static_cast<std::size_t>(std::ranges::find_if(rest, is_next) - rest.begin()));
}

bool is_group(const sql_unit& unit) {
  return unit.sort == kind::group;
}

bool starts_clause(const sql_unit& unit) {
  if (unit.sort == kind::comment) // MariaDB's own are part of the type.
    return !unit.raw.starts_with("/*M!");
  return is_any(unit, {"CHARACTER", "COLLATE", "GENERATED", "NOT", "NULL", "DEFAULT", "ON",
                       "AUTO_INCREMENT", "COMMENT", "CHECK", "INVISIBLE"});
}

/// Only where MySQL and MariaDB show it alike, but for quotes.
std::optional<std::string> constant_in(unit_span words, const column& of) {
  if (of.is_lob || of.holds_bytes() || of.type == column_type::bit)
    return std::nullopt;
  const bool is_text = words.size() == 1 && words[0].sort == kind::text;
  std::string text = is_text ? std::string{words[0].inside()} : to_string(words);
  if (is_text ? text.find_first_of("'\\") != std::string::npos : !plain_decimal(text))
    return std::nullopt;
  return text;
}

std::string text_in(const sql_unit& quoted) {
  return tokenize_sql(quoted.raw).at(0).text;
}

/// The value of a default, however either server shows it.
std::optional<std::string> value_in(unit_span words) {
  if (words.size() == 1 && words[0].sort == kind::text)
    return text_in(words[0]);
  if (words.size() != 2 || !words[0].is("b") || words[1].sort != kind::text)
    return plain_decimal(to_string(words));
  std::uint64_t bits = 0;
  std::from_chars(words[1].inside().begin(), words[1].inside().end(), bits, 2);
  return std::to_string(bits);
}

/// Of text or bytes, which MySQL may show as `0x00FF`, and for a large column as `(_utf8mb4'a')`.
std::optional<std::string> string_in(unit_span words, const column& of) {
  if (words.size() != 1)
    return std::nullopt;
  const std::vector<sql_unit> units =
      cut_into_units(is_group(words[0]) ? words[0].inside() : words[0].raw);
  if (units.size() == 2 && units[0].is("_utf8mb4") && units[1].sort == kind::text)
    return text_in(units[1]);
  const std::string text = to_string(units);
  if (of.holds_bytes() && text.starts_with("0x") &&
      text.find_first_not_of("0123456789abcdefABCDEF", 2) == std::string::npos)
    return absl::HexStringToBytes(text.substr(2));
  return std::nullopt;
}

/// MariaDB shows a binary default as its bytes, which neither a script nor JSON could carry.
phrase default_in(unit_span words) {
  if (words.size() == 1 && words[0].sort == kind::text && !is_utf8(words[0].raw))
    return {{"X'" + to_hex(tokenize_sql(words[0].raw).at(0).text) + "'"}};
  return to_phrase(words);
}

/// Its character set, NULL and AUTO_INCREMENT are left to the shape, where a rule can change them.
blueprint::field parse_field(unit_span rest, const table_schema& of) {
  const auto place = of.find_column(take(rest, 1).front().identifier());
  if (!place)
    throw failure{{.what = "it has a column that this user cannot read, or that is new"}};
  blueprint::field made{.spec = {.shape = of.columns[*place]}};
  made.type = to_string(take_until(rest, starts_clause));
  while (!rest.empty()) {
    const sql_unit& first = take(rest, 1).front();
    if (first.is("CHARACTER") || first.is("COLLATE")) {
      take(rest, first.is("COLLATE") ? 1 : 2);
    } else if (first.is("GENERATED")) {
      made.generation = to_phrase(take_until(rest, starts_clause));
    } else if (first.is("DEFAULT")) {
      const unit_span words = take_until(rest, starts_clause); // None for NULL.
      made.default_words = default_in(words);
      made.spec.default_value = constant_in(words, made.spec.shape);
      made.constant = value_in(words);
      if (const column& shape = made.spec.shape;
          !made.constant && (shape.has_charset() || shape.type == column_type::binary))
        made.constant = string_in(words, shape);
      made.defaults_to_now = !words.empty() && words[0].is("CURRENT_TIMESTAMP");
    } else if (first.is("CHECK")) {
      made.check = to_phrase(take(rest, 1));
    } else if (!is_any(first, {"NOT", "NULL", "AUTO_INCREMENT"})) {
      made.attributes.append(first.follows_space ? " " : "").append(first.raw);
      made.follows_updates = made.follows_updates || first.is("ON");
      if (first.is("COMMENT") && !rest.empty())
        made.comment = text_in(rest.front());
    }
  }
  return made;
}

blueprint::index::part parse_part(unit_span units) {
  blueprint::index::part part{.descends = units.back().is("DESC")};
  if (is_group(units.front())) {
    part.formula = to_phrase(units.first(1));
    return part;
  }
  part.column = units.front().identifier();
  if (units.size() > 1 && is_group(units[1]))
    part.prefix = parse_number<std::size_t>(units[1].inside()).value_or(0);
  return part;
}

blueprint::index parse_index(unit_span rest) {
  using enum blueprint::index::kind;
  const sql_unit& first = rest.front();
  blueprint::index made;
  for (const auto& [word, sort] : {std::pair{"PRIMARY", primary}, std::pair{"UNIQUE", unique},
                                   std::pair{"FULLTEXT", fulltext}, std::pair{"SPATIAL", spatial}})
    made.sort = first.is(word) ? sort : made.sort;
  made.name = "PRIMARY";
  for (const sql_unit& unit : take_until(rest, is_group))
    if (unit.sort == kind::name)
      made.name = unit.identifier();
  if (rest.empty())
    throw failure{{.what = "an index has no columns"}};
  const std::vector<sql_unit> parts = cut_into_units(take(rest, 1).front().inside());
  for (const unit_span part : split_at_commas(parts))
    made.parts.push_back(parse_part(part));
  made.options = to_string(rest);
  return made;
}

/// A check loses its name, which MySQL allows only once in a database.
void add_constraint(blueprint& plan, unit_span item) {
  const std::string name = item[1].identifier();
  if (item[2].is("FOREIGN"))
    plan.losses.push_back(fmt::format(
        "foreign key {} is left out: rows arrive in any order, and may go to other shards", name));
  else if (item[2].is("CHECK") && item.size() == 4)
    plan.checks.push_back(to_phrase(item.last(1)));
  else
    plan.losses.push_back(fmt::format("constraint {} is left out", name));
}

void add_item(blueprint& plan, unit_span item, const table_schema& of) {
  if (item.front().sort == kind::name)
    plan.fields.push_back(parse_field(item, of));
  else if (is_any(item.front(), {"PRIMARY", "UNIQUE", "KEY", "FULLTEXT", "SPATIAL"}))
    plan.indexes.push_back(parse_index(item));
  else if (item.front().is("CONSTRAINT") && item.size() > 2)
    add_constraint(plan, item);
  else
    plan.losses.push_back(fmt::format("its {} clause is left out", item.front().raw));
}

/// Only those that mean the same on another server: no paths, table spaces or counters.
void add_options(blueprint& plan, unit_span rest) {
  while (!rest.empty()) {
    const sql_unit& first = take(rest, 1).front();
    if (first.is("PARTITION") ||
        (first.sort == kind::comment && first.raw.find(" PARTITION BY") != std::string::npos)) {
      plan.losses.emplace_back("its partitions are left out");
      return;
    }
    if (rest.size() < 2 || !rest.front().is("="))
      continue;
    const sql_unit& setting = take(rest, 2).back();
    if (first.is("COMMENT"))
      plan.comment = text_in(setting);
    if (first.is("CHARSET"))
      plan.charset = setting.identifier();
    else if (first.is("COLLATE"))
      plan.collation = setting.identifier();
    else if (first.is("ENGINE") && !setting.is("InnoDB"))
      plan.losses.push_back(fmt::format("its storage engine {} is left out", setting.raw));
    else if (is_any(first, {"COMMENT", "KEY_BLOCK_SIZE"}) ||
             (first.is("ROW_FORMAT") && is_any(setting, {"DYNAMIC", "COMPRESSED"})))
      plan.options += fmt::format(" {}={}", first.raw, setting.raw);
    else if (!is_any(first, {"ENGINE", "AUTO_INCREMENT"}))
      plan.losses.push_back(fmt::format("its option {} is left out", first.identifier()));
  }
}

} // namespace

blueprint parse_mysql_blueprint(std::string_view shown, const table_schema& of) {
  try {
    const std::vector<sql_unit> all = cut_into_units(shown);
    unit_span rest{all};
    take_until(rest, is_group);
    if (rest.empty())
      throw failure{{.what = "it has no columns"}};
    blueprint plan{.is_verbatim = true, .engine = "mysql"};
    const std::vector<sql_unit> body = cut_into_units(take(rest, 1).front().inside());
    for (const unit_span item : split_at_commas(body))
      add_item(plan, item, of);
    add_options(plan, rest);
    return plan;
  } catch (const failure& unread) {
    throw failure{
        {.what = fmt::format("the definition of {} cannot be read: {}", to_string(of.name),
                             unread.problem().what),
         .effect = "it can be neither rebuilt nor compared",
         .fix = "run it again; or create that table by hand, and leave it out of --tables"}};
  }
}

} // namespace penstock
