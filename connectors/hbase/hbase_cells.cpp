#include "connectors/hbase/hbase_cells.hpp"

#include "core/canonical.hpp"
#include "core/diagnostic.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <ranges>

namespace penstock {
namespace {

constexpr std::string_view marker_name = "_penstock";

struct marker {
  bool exists = false;
  document_row contents;
  bool is_tombstone = false;
  part_shape shape = part_shape::flat;
  std::vector<std::string> empty_columns;
};

/// One that cannot be read counts as absent.
marker read_marker(const hbase_cell& cell) {
  thread_local json_parser parser;
  marker found{.contents = {cell.time.value_or(0)}};
  try {
    const auto [by, deleted, shape, fields, empty] =
        parser.parse(cell.bytes).pick("stamp", "deleted", "shape", "row", "empty");
    found.exists = by.exists();
    found.contents.by = parse_stamp(by.text());
    if (fields.is(json_kind::object))
      found.contents.fields = raw_json(fields);
    found.is_tombstone = deleted.exists();
    found.shape = parse_part_shape(shape.text()).value_or(part_shape::flat);
    for (const json_value name : empty)
      found.empty_columns.emplace_back(name.text());
  } catch (const failure&) {
    found.exists = false;
  }
  return found;
}

marker marker_in(const hbase_row& stored, const std::string& column) {
  const auto cell = stored.cells.find(column);
  return cell == stored.cells.end() ? marker{} : read_marker(cell->second);
}

std::string column_of(const table& of, std::size_t index) {
  const std::string& name = of.columns[index].name;
  return fmt::format("{}:{}", of.layout->terms().family_of(name), name);
}

std::string_view qualifier_of(std::string_view column) {
  return column.substr(column.find(':') + 1);
}

/// Any column of the table's families is its own, unless it is Penstock's or a child's.
std::vector<std::string> parent_columns(const table& of, const hbase_row& stored) {
  const document_layout& terms = of.layout->terms();
  std::vector<std::string> columns;
  for (const std::string& column : std::views::keys(stored.cells)) {
    const std::string_view name = qualifier_of(column);
    if (column.starts_with(terms.family_of(name) + ':') &&
        (of.find_column(name) ||
         (!name.starts_with(marker_name) && name.find(part_mark) == std::string_view::npos)))
      columns.push_back(column);
  }
  return columns;
}

stored_row parent_in(const table& of, const hbase_row& stored, const row_key& key,
                     const marker& noted) {
  stored_row found{noted.contents.version, noted.contents.by};
  const std::vector<std::string> present = parent_columns(of, stored);
  for (const std::string& column : present)
    found.version = std::max(found.version, stored.cells.at(column).time.value_or(0));
  if (present.empty()) {
    // A delete of the same version has hidden the cells, so the marker claims too much.
    found.by = noted.is_tombstone ? found.by : stamp{};
    return found;
  }

  std::vector<value> cells(of.columns.size(), value::null());
  std::vector<std::string> scratch(cells.size());
  for (std::size_t index = 0; index < cells.size(); ++index) {
    const column& slot = of.columns[index];
    const auto cell = stored.cells.find(column_of(of, index));
    if (cell != stored.cells.end() && (!cell->second.bytes.empty() || !noted.exists ||
                                       std::ranges::count(noted.empty_columns, slot.name) > 0))
      cells[index] = canonical(slot, value{cell->second.bytes}, scratch[index]);
  }
  found.image = key_image(of, key).over(row{cells});
  return found;
}

} // namespace

std::string marker_column(const table& of, std::string_view name) {
  const document_layout& terms = of.layout->terms();
  return of.layout->is_part()
             ? fmt::format("{}:{}{}{}", terms.family_of(""), terms.part, part_mark, name)
             : fmt::format("{}:{}", terms.family_of(""), marker_name);
}

std::vector<std::string> defined_columns(const table& of) {
  std::vector<std::string> columns;
  columns.reserve(of.columns.size());
  for (std::size_t index = 0; index < of.columns.size(); ++index)
    columns.push_back(column_of(of, index));
  return columns;
}

std::string witness_column(const table& of) {
  return column_of(of, of.key().parts.front().column);
}

std::string counter_column(const table& of) {
  return fmt::format("{}:{}_count", of.layout->terms().family_of(""), marker_name);
}

hbase_row cells_of(const table& of, const row_write& given, bool repeats_row) {
  const table_layout& layout = *of.layout;
  hbase_row made{layout.id_of(of, *given.key)};
  std::string noted =
      fmt::format(R"({{"version":{},"stamp":"{}")", given.version, to_string(given.by));
  if (layout.is_part())
    noted += fmt::format(R"(,"shape":"{}")", to_string(layout.terms().shape));
  if (given.image == nullptr)
    noted += R"(,"deleted":true)";
  else if (layout.is_part() || repeats_row)
    append_json_row(noted += R"(,"row":)", of, *given.image);

  std::string empty;
  for (std::size_t index = 0;
       given.image != nullptr && !layout.is_part() && index < of.columns.size(); ++index) {
    const value cell = (*given.image)[index];
    std::string scratch;
    made.cells[column_of(of, index)] = {
        std::string{shortest_text(of.columns[index], cell.bytes(), scratch)}, given.version};
    if (cell.is_present() && cell.bytes().empty())
      append_json_text(empty += empty.empty() ? R"(,"empty":[)" : ",", of.columns[index].name);
  }
  made.cells[marker_column(of, layout.name_of(of, *given.key))] = {
      noted + empty + (empty.empty() ? "}" : "]}"), given.version};
  return made;
}

stored_row row_in(const table& of, const hbase_row& stored, const row_key& key) {
  const std::string column = marker_column(of, of.layout->name_of(of, key));
  const marker noted = marker_in(stored, column);
  stored_row found =
      of.layout->is_part() ? noted.contents.as_stored(of, key) : parent_in(of, stored, key, noted);
  found.notes = stored.cells.contains(column) ? stored.cells.at(column).bytes : "";
  return found;
}

std::vector<std::string> remains_in(const table& of, const hbase_row& stored) {
  const marker noted = of.layout->is_part() ? marker{} : marker_in(stored, marker_column(of, ""));
  std::vector<std::string> columns =
      noted.is_tombstone ? parent_columns(of, stored) : std::vector<std::string>{};
  std::erase_if(columns, [&](const std::string& column) {
    return stored.cells.at(column).time > noted.contents.version;
  });
  return columns;
}

std::vector<std::string> names_in(const table& of, const hbase_row& stored) {
  if (!of.layout->is_part())
    return std::vector<std::string>(parent_columns(of, stored).empty() ? 0 : 1);
  std::vector<std::string> names;
  const std::string prefix = marker_column(of, "");
  for (const auto& [column, cell] : stored.cells)
    if (column.starts_with(prefix) && read_marker(cell).contents.fields)
      names.push_back(column.substr(prefix.size()));
  return names;
}

document document_in(const hbase_row& stored) {
  std::map<std::string, std::pair<part_shape, document_rows>> parts;
  for (const auto& [column, cell] : stored.cells) {
    const std::string name{qualifier_of(column)};
    const std::size_t mark = name.find(part_mark);
    const marker noted =
        name == marker_name || mark != std::string::npos ? read_marker(cell) : marker{};
    if (!noted.exists)
      continue;
    auto& [shape, rows] = parts[name == marker_name ? "" : name.substr(0, mark)];
    shape = noted.shape;
    // HBase keeps the order, so the document needs no tombstones.
    if (noted.contents.fields)
      rows[name == marker_name ? "" : name.substr(mark + 1)].fields = noted.contents.fields;
  }
  document whole;
  for (auto& [name, part] : parts)
    whole.set_rows(name, part.first, std::move(part.second));
  return whole;
}

} // namespace penstock
