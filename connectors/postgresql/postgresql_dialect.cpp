#include "connectors/postgresql/postgresql_dialect.hpp"

#include "connectors/postgresql/postgresql_types.hpp"
#include "core/canonical.hpp"
#include "core/text.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace penstock {
namespace {

constexpr std::size_t longest_name = 63;

/// Its items travel as strings. Else a list would be taken for a dimension, and null for NULL.
bool is_json_array(const column& of) {
  return of.native_type == "json[]" || of.native_type == "jsonb[]";
}

/// Makes a column's value of text, or of bytes. It names no size, since such a cast would cut.
wrapping conversion(const column& of) {
  if (of.holds_bytes())
    return {"CAST(", " AS bytea)"};
  if (of.native_type.empty()) // One of Penstock's own.
    return {"CAST(", of.holds_number() ? " AS bigint)" : " AS text)"};
  if (is_json_array(of))
    return {"(SELECT CAST(a AS " + of.native_type +
                ") FROM json_to_record(json_build_object('a', CAST(",
            " AS json))) AS r(a text[]))"};
  if (of.form == refinement::array)
    return {"(SELECT a FROM json_to_record(json_build_object('a', CAST(",
            fmt::format(" AS json))) AS r(a {}))", of.native_type)};
  if (of.type == column_type::bit) // Only a signed number can become one.
    return {"CAST(CAST((CAST(",
            fmt::format(" AS numeric) + 9223372036854775808) % 18446744073709551616 - "
                        "9223372036854775808 AS bigint) AS bit({}))",
                        of.width)};
  if (of.native_type == "money")
    return {"CAST(CAST(", " AS numeric) AS money)"};
  return {"CAST(", " AS " + of.native_type + ")"};
}

/// A bare number compares with any integer column, however narrow.
bool is_bare_number(const column& of, std::string_view bytes) {
  const bool is_plain = (of.type == column_type::integer && of.form == refinement::none) ||
                        of.native_type == "numeric";
  return is_plain && plain_decimal(bytes) == bytes;
}

class postgresql_speech final : public dialect {
public:
  explicit postgresql_speech(row_binding binding) : binding_{binding} {}

  [[nodiscard]] bool has_databases() const override { return true; }
  [[nodiscard]] std::string quote(std::string_view identifier) const override {
    return enclose(identifier, '"');
  }

  void append_value(statement& sql, const column& of, std::string_view bytes) const override {
    if (is_bare_number(of, bytes)) {
      sql << bytes;
    } else if (of.holds_bytes()) {
      sql << "decode('" << to_hex(bytes) << "', 'hex')";
    } else {
      const wrapping around = conversion(of);
      sql << around.before << enclose(bytes, '\'') << around.after;
    }
  }

  [[nodiscard]] std::string literal(const column& of, std::string_view bytes) const override {
    // As a default, only these spellings are kept as constants.
    if (of.holds_bytes())
      return fmt::format("CAST('\\x{}' AS bytea)", to_hex(bytes));
    if (const auto bits = parse_number<std::uint64_t>(bytes); bits && of.type == column_type::bit)
      return fmt::format("B'{:0{}b}'", *bits, of.width);
    if (!is_plain_text(bytes)) {
      const wrapping around = conversion(of);
      return fmt::format("{}convert_from(decode('{}', 'hex'), 'UTF8'){}", around.before,
                         to_hex(bytes), around.after);
    }
    statement sql;
    append_value(sql, of, bytes);
    return sql.text;
  }

  [[nodiscard]] std::string same_bytes(const std::string& name,
                                       const std::string& text) const override {
    return fmt::format(R"(CAST({} AS text) COLLATE "C" = CAST({} AS text) COLLATE "C")", name,
                       text);
  }

  [[nodiscard]] std::string script_settings() const override {
    return "SET client_encoding = 'UTF8';\nSET standard_conforming_strings = on;\nSET TimeZone = "
           "'UTC';\n";
  }

  // A delete would otherwise cascade.
  [[nodiscard]] std::string_view transaction_start() const override {
    return "BEGIN;\nSET LOCAL session_replication_role = replica;\n";
  }

  [[nodiscard]] std::string ordering(const key_part& part) const override {
    return comparable({}, part).after;
  }

  /// As text, which no driver respells. A mere cast would keep the column's name, and ORDER BY
  /// would then sort that text.
  [[nodiscard]] wrapping readable(const column& of) const override {
    const auto as_text = [](const std::string& before, const std::string& after) {
      return wrapping{"CAST(" + before, after + " AS text) || ''"};
    };
    if (of.form == refinement::boolean)
      return {"CAST(", " AS integer)"};
    if (of.type == column_type::integer || of.holds_bytes() ||
        (of.type == column_type::text && of.form == refinement::none))
      return {};
    if (of.form == refinement::array) // No list can say that it starts elsewhere than at 1.
      return {
          fmt::format("(SELECT CASE WHEN array_lower(a, 1) <> 1 THEN 'ARRAY ' || CAST(a AS text) "
                      "ELSE CAST(to_jsonb({}) AS text) END FROM (SELECT ",
                      is_json_array(of) ? "CAST(a AS text[])" : "a"),
          ") AS r(a)) || ''"};
    if (of.type == column_type::bit)
      return as_text("(CAST(CAST(lpad(CAST(", " AS text), 64, '0') AS bit(64)) AS bigint) + "
                                              "18446744073709551616) % 18446744073709551616");
    if (of.type == column_type::real) // Widened, since only that is exact.
      return as_text("CAST(", " AS double precision)");
    if (of.type == column_type::timestamp)
      return as_text("", " AT TIME ZONE 'UTC'");
    if (of.native_type == "money")
      return as_text("CAST(", " AS numeric)");
    return of.native_type == "inet" ? wrapping{"abbrev(", ")"}
                                    : as_text("", ""); // Its cast adds /32.
  }

  [[nodiscard]] wrapping comparable(const column&, const key_part& part) const override {
    return {.after = part.collation.empty() || part.collation == "citext"
                         ? ""
                         : " COLLATE " + part.collation};
  }

  [[nodiscard]] std::string keyed(const table& target) const override {
    return name_of(target.name);
  }

  [[nodiscard]] std::string_view locking(lock_mode mode) const override {
    if (mode == lock_mode::none)
      return "";
    return mode == lock_mode::shared ? " FOR SHARE" : " FOR UPDATE";
  }

  [[nodiscard]] wrapping deletion(const table& target) const override {
    return {"DELETE FROM " + name_of(target.name) + " WHERE "};
  }

  /// Any other unique key refuses the row by itself.
  [[nodiscard]] wrapping upsert(const table& target,
                                std::span<const std::size_t> columns) const override {
    std::vector<std::string> settings;
    std::vector<std::string> guards = key_guards(target);
    for (const std::size_t index : columns) {
      const column& slot = target.columns[index];
      if (target.key().has_column(index))
        continue;
      if (slot.is_fixed) // The cast fails, and its error has the text.
        guards.push_back(fmt::format(
            "CASE WHEN t.{0} = excluded.{0} THEN true ELSE CAST({1} || t.{0} AS boolean) END",
            quote(slot.name),
            postgresql_literal(slot.name + " is GENERATED ALWAYS, and cannot change from ")));
      else
        settings.push_back(fmt::format("{0} = excluded.{0}", quote(slot.name)));
    }
    for (const column& slot : target.columns) // A guard needs something to be set.
      if (settings.empty() && !slot.is_fixed && !slot.generated)
        settings.push_back(fmt::format("{0} = t.{0}", quote(slot.name)));

    const std::string action =
        settings.empty() ? "NOTHING"
                         : fmt::format("UPDATE SET {}{}{}", fmt::join(settings, ", "),
                                       guards.empty() ? "" : " WHERE ", fmt::join(guards, " AND "));
    return {"INSERT INTO " + name_of(target.name) + " AS t",
            fmt::format(" ON CONFLICT ({}) DO {}", key_columns(target), action)};
  }

  [[nodiscard]] std::size_t append_write(statement& sql, const table& target,
                                         std::span<const std::size_t> columns,
                                         std::span<const row* const> images) const override {
    std::vector<std::string> values;
    std::vector<std::string> arrays;
    for (const std::size_t index : columns) {
      const wrapping around = conversion(target.columns[index]);
      arrays.push_back(fmt::format("unnest(${0}) AS v{0}", arrays.size() + 1));
      values.push_back(around.before +
                       (binding_ == row_binding::arrays ? fmt::format("v{}", arrays.size()) : "?") +
                       around.after);
    }
    const wrapping around = upsert(target, columns);
    sql << around.before << " " << column_list(target, columns) << " OVERRIDING SYSTEM VALUE ";
    if (binding_ == row_binding::arrays)
      sql << fmt::format("SELECT {} FROM (SELECT {}) AS given", fmt::join(values, ", "),
                         fmt::join(arrays, ", "));
    else
      sql << fmt::format("VALUES ({})", fmt::join(values, ", "));
    sql << around.after;
    return bind_arrays(sql, target, columns, images);
  }

  [[nodiscard]] std::string_view values_clause() const override {
    return "OVERRIDING SYSTEM VALUE VALUES";
  }
  [[nodiscard]] bool lists_values() const override { return true; }
  [[nodiscard]] std::string is_null(const std::string& name) const override {
    return "(" + name + " IS NULL)";
  }

  [[nodiscard]] std::string_view clock() const override {
    return "SELECT CAST(extract(epoch FROM clock_timestamp()) * 1000 AS bigint)";
  }

  [[nodiscard]] std::vector<std::string> creation(const table& own) const override {
    std::string columns;
    for (const column& slot : own.columns)
      columns += fmt::format("{} {} NOT NULL, ", quote(slot.name),
                             slot.type == column_type::integer ? "bigint" : R"(text COLLATE "C")");
    return {database_creation(own.name.database),
            fmt::format("CREATE TABLE IF NOT EXISTS {} ({}PRIMARY KEY ({}))", name_of(own.name),
                        columns, key_columns(own))};
  }

  [[nodiscard]] std::string definition(const column_spec& spec) const override {
    const column& given = spec.shape;
    const column shape = given.native_type.empty() ? stored_as(given) : given;
    std::string text = quote(shape.name) + " " + postgresql_type_name(shape);
    if (std::string scratch; spec.default_value)
      text += " DEFAULT " +
              literal(shape, canonical(shape, value{*spec.default_value}, scratch).bytes());
    text += fmt::format("{}{}", given.auto_increment ? " GENERATED BY DEFAULT AS IDENTITY" : "",
                        given.nullable ? "" : " NOT NULL");
    return needs_sign_check(given) ? text + fmt::format(" CHECK ({} >= 0)", quote(shape.name))
                                   : text;
  }

  [[nodiscard]] column stored_as(const column& shape) const override {
    return stored_in_postgresql(shape);
  }
  [[nodiscard]] bool alters_freely() const override { return false; }

  [[nodiscard]] std::string database_creation(const std::string& name) const override {
    return "CREATE SCHEMA IF NOT EXISTS " + quote(name);
  }
  [[nodiscard]] std::string database_removal(const std::string& name) const override {
    return "DROP SCHEMA IF EXISTS " + quote(name) + " CASCADE";
  }
  [[nodiscard]] std::string key_name(const table_name& of, const std::string& name) const override {
    return name_within_schema(of, name, longest_name);
  }

  [[nodiscard]] std::optional<std::vector<std::string>>
  own_alteration(const alteration& step) const override {
    using enum alteration::kind;
    const std::string start = "ALTER TABLE " + name_of(step.table);
    if (step.sort == change_column) {
      const column& shape = step.columns.at(0).shape;
      return std::vector{fmt::format(
          "{0} ALTER COLUMN {1} TYPE {2}, ALTER COLUMN {1} {3} NOT NULL", start, quote(shape.name),
          postgresql_type_name(shape.native_type.empty() ? stored_as(shape) : shape),
          shape.nullable ? "DROP" : "SET")};
    }
    if (step.sort == drop_key) // It may be either.
      return std::vector{start + " DROP CONSTRAINT IF EXISTS " + quote(step.name),
                         "DROP INDEX IF EXISTS " + name_of({step.table.database, step.name})};
    if (step.sort == add_key && step.keys.at(0).primary) {
      std::vector<std::string> names;
      for (const key_spec::part& part : step.keys[0].parts)
        names.push_back(quote(part.column));
      return std::vector{fmt::format("{} ADD PRIMARY KEY ({})", start, fmt::join(names, ", "))};
    }
    if (step.sort == rename_table)
      return step.other.database == step.table.database
                 ? std::vector{start + " RENAME TO " + quote(step.other.table)}
                 : std::vector<std::string>{};
    return std::nullopt;
  }

private:
  /// ON CONFLICT takes every index on its columns, under any collation, and knows no origins. For
  /// another row, a subquery with two results fails the statement.
  [[nodiscard]] std::vector<std::string> key_guards(const table& target) const {
    std::vector<std::string> guards;
    for (const key_part& part : target.key().parts) {
      const column& slot = target.columns[part.column];
      const std::string name = quote(slot.name);
      const bool is_text = slot.type == column_type::text && slot.form != refinement::uuid;
      if (!target.is_own && (is_text || !target.index().has_column(part.column)))
        guards.push_back(
            fmt::format("CASE WHEN {} THEN true ELSE (SELECT true UNION ALL SELECT true) END",
                        is_text ? same_bytes("t." + name, "excluded." + name)
                                : fmt::format("t.{0} = excluded.{0}", name)));
    }
    return guards;
  }

  row_binding binding_;
};

} // namespace

const dialect& postgresql_dialect(row_binding binding) {
  static const postgresql_speech with_arrays{row_binding::arrays};
  static const postgresql_speech with_repetitions{row_binding::repetitions};
  return binding == row_binding::arrays ? with_arrays : with_repetitions;
}

std::string postgresql_literal(std::string_view text) {
  return dialect::enclose(text, '\'');
}

bool needs_sign_check(const column& original) {
  return original.type == column_type::integer && original.is_unsigned && original.width == 64;
}

} // namespace penstock
