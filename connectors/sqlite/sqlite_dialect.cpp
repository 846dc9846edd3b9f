#include "connectors/sqlite/sqlite_dialect.hpp"

#include "connectors/sqlite/sqlite_schema.hpp"
#include "core/canonical.hpp"
#include "core/text.hpp"

#include <fmt/core.h>

namespace penstock {
namespace {

class sqlite_speech final : public dialect {
public:
  [[nodiscard]] bool has_databases() const override { return false; }

  /// Within double quotes, the name of a missing column would be read as a string.
  [[nodiscard]] std::string quote(std::string_view identifier) const override {
    return enclose(identifier, '`');
  }

  void append_value(statement& sql, const column& of, std::string_view bytes) const override {
    sql << "?";
    sql.parameters.push_back({.type = of.type, .bytes = std::string{bytes}});
  }

  [[nodiscard]] std::string literal(const column& of, std::string_view bytes) const override {
    if (of.holds_number() && plain_decimal(bytes))
      return std::string{bytes};
    if (of.holds_bytes())
      return "X'" + to_hex(bytes) + "'";
    return is_plain_text(bytes) ? enclose(bytes, '\'') : "CAST(X'" + to_hex(bytes) + "' AS TEXT)";
  }

  [[nodiscard]] std::string same_bytes(const std::string& name,
                                       const std::string& text) const override {
    return name + " = " + text + " COLLATE BINARY";
  }

  [[nodiscard]] std::string script_settings() const override {
    return "PRAGMA foreign_keys = OFF;\n";
  }

  [[nodiscard]] std::string ordering(const key_part& part) const override {
    return comparable({}, part).after;
  }

  [[nodiscard]] wrapping readable(const column&) const override { return {}; }

  [[nodiscard]] wrapping comparable(const column&, const key_part& part) const override {
    return {.after = " COLLATE " + (part.collation.empty() ? "BINARY" : quote(part.collation))};
  }

  [[nodiscard]] std::string keyed(const table& target) const override {
    return name_of(target.name);
  }

  /// A transaction locks the whole file.
  [[nodiscard]] std::string_view locking(lock_mode) const override { return ""; }

  [[nodiscard]] wrapping deletion(const table& target) const override {
    return {"DELETE FROM " + name_of(target.name) + " WHERE "};
  }

  /// OR ABORT overrules a table's own ON CONFLICT IGNORE or REPLACE.
  [[nodiscard]] wrapping upsert(const table& target,
                                std::span<const std::size_t> columns) const override {
    statement same_row;
    separator both{" AND "};
    for (const key_part& part : target.key().parts)
      same_row << both()
               << fmt::format("{0} = excluded.{0} COLLATE BINARY",
                              quote(target.columns[part.column].name));
    statement update;
    separator comma{", "};
    for (const std::size_t index : columns)
      if (!target.key().has_column(index) || columns.size() == target.key().parts.size())
        update << comma() << fmt::format("{0} = excluded.{0}", quote(target.columns[index].name));
    return {
        "INSERT OR ABORT INTO " + name_of(target.name),
        fmt::format(" ON CONFLICT ({}) DO UPDATE SET {} WHERE CASE WHEN {} THEN 1 ELSE {}() END",
                    key_columns(target), update.text, same_row.text, sqlite_conflict_function)};
  }

  [[nodiscard]] std::string_view clock() const override {
    return "SELECT CAST((julianday('now') - julianday('1970-01-01')) * 86400000 AS INTEGER)";
  }

  [[nodiscard]] std::vector<std::string> creation(const table& own) const override {
    std::string columns;
    for (const column& slot : own.columns)
      columns += fmt::format("{} {} NOT NULL, ", quote(slot.name),
                             slot.type == column_type::integer ? "INTEGER" : "TEXT");
    return {fmt::format("CREATE TABLE IF NOT EXISTS {} ({}PRIMARY KEY ({}))", name_of(own.name),
                        columns, key_columns(own))};
  }

  [[nodiscard]] std::string definition(const column_spec& spec) const override {
    const column& shape = spec.shape;
    std::string text = fmt::format("{} {}{}", quote(shape.name), sqlite_type(shape),
                                   shape.nullable ? "" : " NOT NULL");
    if (!spec.default_value)
      return text;
    std::string scratch;
    const std::string_view bytes = canonical(shape, value{*spec.default_value}, scratch).bytes();
    return text + " DEFAULT " +
           (shape.holds_bytes() ? "X'" + to_hex(bytes) + "'" : enclose(bytes, '\''));
  }

  [[nodiscard]] column stored_as(const column& shape) const override {
    return sqlite_column(shape);
  }
  [[nodiscard]] bool alters_freely() const override { return false; }
};

} // namespace

const dialect& sqlite_dialect() {
  static const sqlite_speech speech;
  return speech;
}

} // namespace penstock
