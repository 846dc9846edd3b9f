#include "connectors/mysql/mysql_creation.hpp"

#include "connectors/mysql/mysql_definition.hpp"
#include "connectors/mysql/mysql_dialect.hpp"
#include "core/text.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <array>

namespace penstock {
namespace {

std::string quote(const std::string& name) {
  return mysql_dialect().quote(name);
}

std::string spell(const phrase& pieces) {
  std::string text;
  for (const phrase_piece& piece : pieces)
    text += piece.is_column ? quote(piece.text) : piece.text;
  return text;
}

/// MariaDB shows without parentheses what MySQL takes only with them.
std::string spell_default(const blueprint::field& of) {
  const std::string words = spell(of.default_words);
  const bool is_call = words.ends_with(')') && !ascii_lower(words).starts_with("current_timestamp");
  const bool is_formula = is_call || of.default_words.front().is_column || of.spec.shape.is_lob;
  return is_formula && !words.starts_with('(') ? "(" + words + ")" : words;
}

std::string spell(const blueprint::field& of, const std::string& table_collation) {
  const column& shape = of.spec.shape;
  if (of.type.empty())
    return mysql_definition(of.spec) +
           (of.default_words.empty() ? "" : " DEFAULT " + spell_default(of)) + of.attributes;
  std::string text = quote(shape.name) + " " + of.type;
  if (!shape.collation.empty() && shape.collation != table_collation && of.type != "json")
    text += " CHARACTER SET " + quote(shape.charset) + " COLLATE " + quote(shape.collation);
  if (!of.generation.empty())
    text += " GENERATED " + spell(of.generation);
  else
    text += shape.nullable ? " NULL" : " NOT NULL";
  if (!of.default_words.empty())
    text += " DEFAULT " + spell_default(of);
  text += (shape.auto_increment ? " AUTO_INCREMENT" : "") + of.attributes;
  return of.check.empty() ? text : text + " CHECK " + spell(of.check);
}

std::string spell(const blueprint::index& of) {
  constexpr std::array kinds{"PRIMARY KEY", "UNIQUE KEY", "KEY", "FULLTEXT KEY", "SPATIAL KEY"};
  std::vector<std::string> parts;
  for (const blueprint::index::part& part : of.parts) {
    std::string& text =
        parts.emplace_back(part.column.empty() ? spell(part.formula) : quote(part.column));
    if (part.prefix > 0)
      text += fmt::format("({})", part.prefix);
    if (part.descends)
      text += " DESC";
  }
  return fmt::format("{}{} ({}){}{}", kinds.at(static_cast<std::size_t>(of.sort)),
                     of.sort == blueprint::index::kind::primary ? "" : " " + quote(of.name),
                     fmt::join(parts, ", "), of.options.empty() ? "" : " ", of.options);
}

} // namespace

std::string mysql_creation(const blueprint& plan, const table_name& name) {
  std::vector<std::string> items;
  items.reserve(plan.fields.size() + plan.indexes.size() + plan.checks.size());
  for (const blueprint::field& each : plan.fields)
    items.push_back(spell(each, plan.collation));
  for (const blueprint::index& each : plan.indexes)
    items.push_back(spell(each));
  for (const phrase& each : plan.checks)
    items.push_back("CHECK " + spell(each));
  return fmt::format(
      "CREATE TABLE IF NOT EXISTS {} (\n  {}\n) ENGINE=InnoDB CHARSET={} COLLATE={}{}",
      mysql_dialect().name_of(name), fmt::join(items, ",\n  "), quote(plan.charset),
      quote(plan.collation), plan.options);
}

std::vector<std::string> mysql_indexing(std::span<const blueprint::index> added,
                                        const table_name& name) {
  const std::string start = "ALTER TABLE " + mysql_dialect().name_of(name) + " ADD ";
  std::vector<std::string> statements;
  std::vector<std::string> plain;
  for (const blueprint::index& each : added) {
    if (each.sort == blueprint::index::kind::plain)
      plain.push_back(spell(each));
    else
      statements.push_back(start + spell(each));
  }
  if (!plain.empty())
    statements.push_back(fmt::format("{}{}", start, fmt::join(plain, ", ADD ")));
  return statements;
}

} // namespace penstock
