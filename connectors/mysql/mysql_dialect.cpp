#include "connectors/mysql/mysql_dialect.hpp"

#include "connectors/mysql/mysql_checksum.hpp"
#include "connectors/mysql/mysql_definition.hpp"
#include "core/text.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <ranges>

namespace penstock {
namespace {

void append_quoted(std::string& sql, std::string_view bytes) {
  const auto is_special = [](char letter) { return letter == '\'' || letter == '\\'; };
  sql += '\'';
  for (;;) {
    const auto* const special = std::ranges::find_if(bytes, is_special);
    sql.append(bytes.begin(), special);
    if (special == bytes.end())
      break;
    sql.append(2, *special);
    bytes = {special + 1, bytes.end()};
  }
  sql += '\'';
}

bool is_numeral(std::string_view text) {
  return !text.empty() && std::ranges::all_of(text, [](char letter) {
    return (letter >= '0' && letter <= '9') ||
           std::string_view{"-+.e"}.find(letter) != std::string_view::npos;
  });
}

/// What the server sorts an ENUM or a SET by.
std::uint64_t rank_of(const column& of, std::string_view bytes) {
  const auto place = [&](std::string_view label) {
    return static_cast<std::uint64_t>(std::ranges::find(of.labels, label) - of.labels.begin());
  };
  if (of.type == column_type::enumeration)
    return (place(bytes) + 1) % (of.labels.size() + 1);
  std::uint64_t members = 0;
  for (const auto member : std::views::split(bytes, ','))
    members |= std::uint64_t{1} << place({member.begin(), member.end()});
  return members;
}

class mysql_speech final : public dialect {
public:
  [[nodiscard]] bool has_databases() const override { return true; }

  [[nodiscard]] std::string quote(std::string_view identifier) const override {
    return enclose(identifier, '`');
  }

  void append_value(statement& sql, const column& of, std::string_view bytes) const override {
    if (of.holds_number() && is_numeral(bytes)) {
      // Without an exponent it would be read as a DECIMAL.
      const bool needs_exponent =
          of.type == column_type::real && bytes.find('e') == std::string_view::npos;
      sql << bytes << (needs_exponent ? "e0" : "");
    } else {
      append_quoted((sql << (of.holds_bytes() ? "_binary" : "")).text, bytes);
    }
  }

  [[nodiscard]] std::string literal(const column& of, std::string_view bytes) const override {
    if (of.holds_bytes())
      return "X'" + to_hex(bytes) + "'";
    if (!is_plain_text(bytes))
      return "CONVERT(X'" + to_hex(bytes) + "' USING utf8mb4)";
    statement sql;
    append_value(sql, of, bytes);
    return sql.text;
  }

  [[nodiscard]] std::string same_bytes(const std::string& name,
                                       const std::string& text) const override {
    return fmt::format("HEX(CONVERT({} USING utf8mb4)) = HEX({})", name, text);
  }

  [[nodiscard]] std::string script_settings() const override {
    return "SET NAMES utf8mb4;\nSET time_zone = '+00:00', foreign_key_checks = 0, "
           "sql_mode = 'STRICT_ALL_TABLES,NO_AUTO_VALUE_ON_ZERO';\n";
  }

  void append_bound(statement& sql, const column& of, const key_part& part,
                    std::string_view bytes) const override {
    if (of.type == column_type::enumeration || of.type == column_type::set)
      sql << std::to_string(rank_of(of, bytes));
    else if (of.type == column_type::text)
      append_comparable(sql, of, part, bytes);
    else // A CAST would make NULL of 31 February, and so an empty range.
      append_value(sql, of, bytes);
  }

  [[nodiscard]] bool can_hash() const override { return true; }

  [[nodiscard]] std::string hash_sum(const table& of,
                                     std::span<const std::size_t> columns) const override {
    return mysql_hash_sum(of, columns);
  }

  [[nodiscard]] wrapping readable(const column& of) const override {
    if (of.type == column_type::real) // A FLOAT is shown with six digits only.
      return {.after = " * 1e0"};
    return {.after = of.type == column_type::bit ? " + 0" : ""};
  }

  [[nodiscard]] wrapping comparable(const column& of, const key_part& part) const override {
    if (!part.collation.empty())
      return {"CONVERT(", fmt::format(" USING {}) COLLATE {}", of.charset, part.collation)};
    switch (of.type) {
    case column_type::date:
      return {"CAST(", " AS DATE)"};
    case column_type::time:
      return {"CAST(", " AS TIME(6))"};
    case column_type::datetime:
    case column_type::timestamp:
      return {"CAST(", " AS DATETIME(6))"};
    default:
      return {};
    }
  }

  /// Left to itself the server scans a small table, and waits for the rows of other lanes.
  [[nodiscard]] std::string keyed(const table& target) const override {
    return name_of(target.name) + (target.key().primary ? " FORCE INDEX (PRIMARY)" : "");
  }

  [[nodiscard]] std::string_view locking(lock_mode mode) const override {
    if (mode == lock_mode::none)
      return "";
    return mode == lock_mode::shared ? " LOCK IN SHARE MODE" : " FOR UPDATE";
  }

  /// Only the form for several tables takes an index hint. Even so the server scans a table that
  /// it takes for small, unless the statement mentions a column outside the key.
  [[nodiscard]] wrapping deletion(const table& target) const override {
    wrapping around{fmt::format("DELETE {} FROM {} WHERE (", name_of(target.name), keyed(target)),
                    ")"};
    for (std::size_t index = 0; index < target.columns.size(); ++index) {
      if (!target.key().has_column(index) && !target.columns[index].generated) {
        around.after +=
            fmt::format(" AND ({0} IS NULL OR {0} IS NOT NULL)", quote(target.columns[index].name));
        break;
      }
    }
    return around;
  }

  /// The statement would update whichever row is in the way. If that is another row, a subquery
  /// with two results fails it first.
  [[nodiscard]] wrapping upsert(const table& target,
                                std::span<const std::size_t> columns) const override {
    statement same_row;
    separator both{" AND "};
    for (const key_part& part : target.key().parts) {
      const std::string name = quote(target.columns[part.column].name);
      same_row << both()
               << (part.collation.empty()
                       ? fmt::format("{0} = VALUES({0})", name)
                       : fmt::format("CAST({0} AS BINARY) = CAST(VALUES({0}) AS BINARY)", name));
    }
    const std::string first = quote(target.columns[target.key().parts[0].column].name);
    std::string update = fmt::format(
        " ON DUPLICATE KEY UPDATE {} = {}", first,
        target.is_own ? first
                      : fmt::format("IF(IF({1}, 1, (SELECT 1 UNION SELECT 2)), {0}, {0})", first,
                                    same_row.text));
    for (const std::size_t index : columns)
      if (!target.key().has_column(index))
        update += fmt::format(", {0} = VALUES({0})", quote(target.columns[index].name));
    return {"INSERT INTO " + name_of(target.name), std::move(update)};
  }

  [[nodiscard]] std::string_view clock() const override {
    return "SELECT CAST(UNIX_TIMESTAMP(NOW(3)) * 1000 AS SIGNED)";
  }

  [[nodiscard]] std::vector<std::string> creation(const table& own) const override {
    std::string columns;
    for (const column& slot : own.columns) {
      const std::string text = slot.width > 0 ? fmt::format("VARCHAR({})", slot.width) : "LONGTEXT";
      columns += fmt::format("{} {} NOT NULL, ", quote(slot.name),
                             slot.type == column_type::integer ? "BIGINT" : text);
    }
    return {"CREATE DATABASE IF NOT EXISTS " + quote(own.name.database),
            fmt::format("CREATE TABLE IF NOT EXISTS {} ({}PRIMARY KEY ({})) ENGINE = InnoDB "
                        "ROW_FORMAT = DYNAMIC CHARACTER SET utf8mb4 COLLATE utf8mb4_bin",
                        name_of(own.name), columns, key_columns(own))};
  }

  [[nodiscard]] std::string definition(const column_spec& spec) const override {
    return mysql_definition(spec);
  }

  [[nodiscard]] column stored_as(const column& shape) const override { return mysql_column(shape); }
  [[nodiscard]] bool alters_freely() const override { return true; }
};

} // namespace

const dialect& mysql_dialect() {
  static const mysql_speech speech;
  return speech;
}

std::string mysql_literal(std::string_view text) {
  std::string literal;
  append_quoted(literal, text);
  return literal;
}

} // namespace penstock
