#include "connectors/sql/standard_creation.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace penstock {
namespace {

using index = blueprint::index;

std::string spell(const dialect& speech, const phrase& pieces) {
  std::string text;
  for (const phrase_piece& piece : pieces)
    text += piece.is_column ? speech.quote(piece.text) : piece.text;
  return text;
}

std::string spell(const dialect& speech, const blueprint::field& of) {
  const column& shape = of.spec.shape;
  std::string text = speech.quote(shape.name) + " " + of.type;
  if (!of.generation.empty())
    text += " GENERATED ALWAYS AS (" + spell(speech, of.generation) + ") STORED";
  if (!of.default_words.empty())
    text += " DEFAULT " + spell(speech, of.default_words);
  text += of.attributes + (shape.nullable ? "" : " NOT NULL");
  return of.check.empty() ? text : text + " CHECK (" + spell(speech, of.check) + ")";
}

std::string spell_parts(const dialect& speech, const index& of) {
  std::vector<std::string> parts;
  parts.reserve(of.parts.size());
  for (const index::part& part : of.parts)
    parts.push_back(
        (part.column.empty() ? spell(speech, part.formula) : speech.quote(part.column)) +
        (part.descends ? " DESC" : ""));
  return fmt::format("({})", fmt::join(parts, ", "));
}

bool is_constraint(const index& of) {
  return of.is_unique() && of.condition.empty() && of.options.empty() &&
         std::ranges::none_of(of.parts, [](const index::part& part) {
           return part.column.empty() || part.descends;
         });
}

} // namespace

std::vector<std::string> standard_creation(const dialect& speech, const blueprint& plan,
                                           const table_name& name) {
  std::vector<std::string> items;
  std::vector<index> apart;
  items.reserve(plan.fields.size());
  for (const blueprint::field& each : plan.fields)
    items.push_back(spell(speech, each));
  for (const index& each : plan.indexes) {
    if (each.sort == index::kind::primary)
      items.push_back("PRIMARY KEY " + spell_parts(speech, each));
    else if (is_constraint(each))
      items.push_back(fmt::format("CONSTRAINT {} UNIQUE {}",
                                  speech.quote(speech.key_name(name, each.name)),
                                  spell_parts(speech, each)));
    else
      apart.push_back(each);
  }
  for (const phrase& each : plan.checks)
    items.push_back("CHECK (" + spell(speech, each) + ")");

  const std::string table = speech.name_of(name);
  std::vector statements{
      fmt::format("CREATE TABLE {} (\n  {}\n)", table, fmt::join(items, ",\n  "))};
  std::ranges::move(standard_indexing(speech, apart, name), std::back_inserter(statements));
  const auto comment = [&](const std::string& subject, const std::string& text) {
    if (!text.empty())
      statements.push_back(
          fmt::format("COMMENT ON {} IS {}", subject, dialect::enclose(text, '\'')));
  };
  comment("TABLE " + table, plan.comment);
  for (const blueprint::field& each : plan.fields)
    comment("COLUMN " + table + "." + speech.quote(each.spec.shape.name), each.comment);
  return statements;
}

std::vector<std::string> standard_indexing(const dialect& speech, std::span<const index> added,
                                           const table_name& name) {
  std::vector<std::string> statements;
  statements.reserve(added.size());
  for (const index& each : added)
    statements.push_back(
        fmt::format("CREATE {}INDEX {} ON {}{} {}{}", each.is_unique() ? "UNIQUE " : "",
                    speech.index_name(name, each.name), speech.name_of(name), each.options,
                    spell_parts(speech, each),
                    each.condition.empty() ? "" : " WHERE " + spell(speech, each.condition)));
  return statements;
}

} // namespace penstock
