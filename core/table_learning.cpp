#include "core/table_learning.hpp"

#include "core/target_specs.hpp"
#include "core/text.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <ranges>

namespace penstock {
namespace {

alteration sketch(const event& given, const decoder& format) {
  alteration source{.sort = alteration::kind::create_table};
  for (const field& sent : given.after.empty() ? given.before : given.after)
    source.columns.emplace_back(column_spec{format.describe(sent)}).shape.name = sent.name;
  key_spec key{.name = "PRIMARY", .primary = true};
  for (const std::string_view name : format.source_key())
    key.parts.push_back({std::string{name}});
  if (!key.parts.empty())
    source.keys.push_back(std::move(key));
  return source;
}

/// A definition that lacked columns would take partial images for whole ones.
void require_whole(const event& given) {
  if (given.action != event::kind::put && given.action != event::kind::remove)
    throw unfit_target{
        {.what = fmt::format("the columns of {}.{} are not known yet, and an update may lack some",
                             given.database, given.table),
         .fix =
             R"(add the source database under [sources.NAME]; or, if updates have every column, set row_image = "full" under [stream]; an insert on another partition also ends the wait)"}};
}

[[noreturn]] void teach(const catalog& tables, std::span<const alteration> steps,
                        std::string what) {
  std::vector<std::string> statements;
  for (const alteration& step : steps)
    std::ranges::move(tables.spell(step), std::back_inserter(statements));
  throw unfit_target{{.what = std::move(what),
                      .fix = "`penstock run` learns that by itself; other commands need [sources], "
                             "and a script's new columns under its `types`"},
                     std::move(statements)};
}

} // namespace

void learn_table(const catalog& tables, const rule& by, const table_name& name, const event& given,
                 const decoder& format) {
  require_whole(given);
  alteration step = in_target(by, sketch(given, format));
  step.table = tables.names().fold(name);
  if (!by.key.empty()) {
    step.keys = {{.name = "PRIMARY", .primary = true}};
    for (const std::string& column_name : by.key)
      step.keys[0].parts.push_back({column_name});
  }
  if (step.keys.empty())
    bad_message(fmt::format("nothing tells the key of {}.{}", given.database, given.table),
                fmt::format("add the source database under [sources.NAME], or set `key` at {}",
                            by.location));

  // A definition that cannot be bound would stay in the store.
  std::vector<std::string> needed = by.key;
  for (const std::string& column_name : by.layout.parent)
    needed.emplace_back(by.target_column(column_name).value_or(column_name));
  for (const std::string& column_name : needed)
    if (std::ranges::none_of(step.columns, [&](const column_spec& spec) {
          return equal_ignoring_case(spec.shape.name, column_name);
        }))
      bad_message(fmt::format("the row has no column {}, which the rule at {} needs", column_name,
                              by.location),
                  "have the producer send full row images, or correct `key` and `parent`");
  // A delete may have only the key. A definition with no more than that counts as yet to be
  // learned.
  for (const key_spec::part& part : step.keys[0].parts)
    needed.push_back(part.column);
  std::ranges::copy(std::views::keys(by.origin), std::back_inserter(needed));
  std::erase_if(step.columns, [&](const column_spec& spec) {
    return given.action == event::kind::remove &&
           std::ranges::none_of(needed, [&](const std::string& kept) {
             return equal_ignoring_case(kept, spec.shape.name);
           });
  });
  teach(tables, {&step, 1},
        fmt::format("the columns of {} are not known yet", to_string(step.table)));
}

void learn_columns(const catalog& tables, const rule& by, const table& destination,
                   const event& given, const decoder& format, std::span<const std::string> more) {
  if (destination.columns.size() == destination.key().parts.size())
    require_whole(given);
  std::vector<column_spec> columns = in_target(by, sketch(given, format)).columns;
  for (const std::string& name : more)
    columns.push_back({{.name = name}});
  std::vector<alteration> steps;
  std::set<std::string> seen;
  for (column_spec& spec : columns)
    if (!destination.find_column(spec.shape.name) &&
        seen.insert(ascii_lower(spec.shape.name)).second)
      steps.push_back({.sort = alteration::kind::add_column,
                       .table = destination.name,
                       .columns = {std::move(spec)}});
  teach(tables, steps,
        fmt::format("not all columns of {} are known yet", to_string(destination.name)));
}

} // namespace penstock
