#include "connectors/sql/dialect.hpp"

#include "core/text.hpp"

#include <fmt/core.h>
#include <xxhash.h>

#include <algorithm>
#include <array>
#include <utility>

namespace penstock {

void dialect::append_bound(statement& sql, const column& of, const key_part& part,
                           std::string_view bytes) const {
  append_comparable(sql, of, part, bytes);
}

void dialect::append_comparable(statement& sql, const column& of, const key_part& part,
                                std::string_view bytes) const {
  const wrapping around = comparable(of, part);
  append_value(sql << around.before, of, bytes);
  sql << around.after;
}

bool dialect::is_plain_text(std::string_view bytes) {
  return is_utf8(bytes) && printable(bytes) == bytes;
}

std::string dialect::name_of(const table_name& name) const {
  return name.database.empty() ? quote(name.table) : quote(name.database) + "." + quote(name.table);
}

std::string dialect::key_columns(const table& target) const {
  std::string names;
  separator comma{", "};
  for (const key_part& part : target.index().parts)
    names.append(comma()).append(quote(target.columns[part.column].name));
  return names;
}

std::string dialect::enclose(std::string_view identifier, char mark) {
  std::string quoted{mark};
  for (const char letter : identifier)
    quoted.append(letter == mark ? 2 : 1, letter);
  return quoted + mark;
}

std::string dialect::column_list(const table& target, std::span<const std::size_t> columns) const {
  std::string names = "(";
  separator comma{","};
  for (const std::size_t index : columns)
    names.append(comma()).append(quote(target.columns[index].name));
  return names + ")";
}

void dialect::append_cell(statement& sql, const column& of, value cell) const {
  if (cell.is_null())
    sql << "NULL";
  else
    append_value(sql, of, cell.bytes());
}

std::size_t dialect::append_rows(statement& sql, const table& target,
                                 std::span<const std::size_t> columns,
                                 std::span<const row* const> images) const {
  sql << " " << column_list(target, columns) << " " << values_clause() << " ";
  std::size_t taken = 0;
  for (; taken < images.size() && (taken == 0 || !sql.is_full()); ++taken) {
    sql << (taken > 0 ? "," : "");
    char before = '(';
    for (const std::size_t index : columns) {
      sql.text += std::exchange(before, ',');
      append_cell(sql, target.columns[index], (*images[taken])[index]);
    }
    sql.text += ')';
  }
  return taken;
}

std::size_t dialect::append_write(statement& sql, const table& target,
                                  std::span<const std::size_t> columns,
                                  std::span<const row* const> images) const {
  const wrapping around = upsert(target, columns);
  const std::size_t taken = append_rows(sql << around.before, target, columns, images);
  sql << around.after;
  return taken;
}

std::size_t dialect::bind_arrays(statement& sql, const table& target,
                                 std::span<const std::size_t> columns,
                                 std::span<const row* const> images) {
  // A driver may give every cell the room of its column's widest.
  constexpr std::size_t most_bytes = std::size_t{8} << 20U;
  std::vector<std::size_t> widest(columns.size());
  std::size_t taken = 0;
  for (; taken < images.size(); ++taken) {
    std::size_t width = 0;
    for (std::size_t at = 0; at < columns.size(); ++at)
      width += widest[at] = std::max(widest[at], (*images[taken])[columns[at]].bytes().size());
    if (taken > 0 && width * (taken + 1) > most_bytes)
      break;
  }
  for (const std::size_t index : columns) {
    const column& slot = target.columns[index];
    std::vector<value>& cells =
        sql.arrays.emplace_back(statement::array{slot.type, slot.is_lob}).cells;
    cells.reserve(taken);
    for (const row* image : images.first(taken))
      cells.push_back((*image)[index]);
  }
  return taken;
}

std::string dialect::stamp(const table& own, std::string_view name, int version) const {
  const wrapping around = upsert(own, std::array<std::size_t, 2>{0, 1});
  return fmt::format("{} (name, value) VALUES ('{}', '{}'){}", around.before, name, version,
                     around.after);
}

std::string dialect::limit(std::size_t count, std::size_t skipped) const {
  return skipped == 0 ? fmt::format(" LIMIT {}", count)
                      : fmt::format(" LIMIT {} OFFSET {}", count, skipped);
}

// To MySQL a zero date IS NULL, but equals itself.
std::string dialect::is_null(const std::string& name) const {
  return fmt::format("({0} IS NULL AND ({0} = {0}) IS NULL)", name);
}

std::string dialect::database_creation(const std::string& name) const {
  return "CREATE DATABASE IF NOT EXISTS " + quote(name);
}

std::string dialect::database_removal(const std::string& name) const {
  return "DROP DATABASE IF EXISTS " + quote(name);
}

std::string dialect::name_within_schema(const table_name& of, const std::string& name,
                                        std::size_t most_bytes) {
  const std::string whole = name.starts_with(of.table + "_") ? name : of.table + "_" + name;
  return whole.size() <= most_bytes
             ? whole
             : fmt::format("key_{:016x}", XXH3_64bits(whole.data(), whole.size()));
}

} // namespace penstock
