#include "connectors/oracle/oracle_dialect.hpp"

#include "connectors/oracle/oracle_types.hpp"
#include "connectors/sql/connection.hpp"
#include "core/canonical.hpp"
#include "core/fit.hpp"
#include "core/text.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace penstock {
namespace {

using enum column_type;

constexpr std::size_t longest_name = 128;
/// In Penstock's own tables it stands for empty text, which Oracle would store as NULL.
constexpr std::string_view blank = " ";

bool is_own_text(const column& of) {
  return of.native_type.empty() && of.type == text;
}
bool is_large(const column& of) {
  return of.is_lob || (is_own_text(of) && of.width == 0);
}

/// Makes a column's value of text.
wrapping conversion(const column& of) {
  switch (of.type) {
  case integer:
  case decimal:
    return {"TO_NUMBER(", ")"};
  case real:
    return {of.width == 32 ? "TO_BINARY_FLOAT(" : "TO_BINARY_DOUBLE(", ")"};
  case datetime:
    return of.native_type == "DATE" ? wrapping{"TO_DATE(", ", 'YYYY-MM-DD HH24:MI:SS')"}
                                    : wrapping{"TO_TIMESTAMP(", ", 'YYYY-MM-DD HH24:MI:SS.FF')"};
  case timestamp:
    return {"FROM_TZ(TO_TIMESTAMP(", ", 'YYYY-MM-DD HH24:MI:SS.FF'), '+00:00')"};
  default:
    return {};
  }
}

/// Only a CHAR equals the same text with padding. CAST cuts silently, so it takes the widest.
wrapping comparison(const column& of) {
  if (!of.padded)
    return {};
  return {"CAST(", of.native_type == "NCHAR" ? " AS NCHAR(1000))" : " AS CHAR(2000 BYTE))"};
}

/// The text that a placeholder takes for a value.
std::string_view bound_form(const column& of, std::string_view bytes) {
  if (bytes.empty() && (is_own_text(of) || of.padded))
    return blank;
  if (of.type == real && bytes.ends_with("Infinity"))
    return bytes.starts_with('-') ? "-INF" : "INF";
  return bytes;
}

void refuse_if_altered(const column& of, std::string_view bytes) {
  const auto reason = altered_by_oracle(of, bytes);
  if (!reason)
    return;
  const std::string what = fmt::format("the value of {} {}", of.name, *reason);
  throw refused_statement{
      {.what = what, .effect = "the row is not written", .fix = "correct the value at the source"},
      {hold_reason::rejected, what}};
}

/// Unlike text in TO_NUMBER, it means the same in every session, which a default must.
std::optional<std::string> numeral(const column& of, std::string_view bytes) {
  if (!of.holds_number() || !plain_decimal(bytes))
    return std::nullopt;
  if (of.type != real)
    return std::string{bytes};
  return fmt::format("{}{}", bytes, of.width == 32 ? 'f' : 'd');
}

/// The stream has the source's names, and `schema create` has put the table's in capitals.
std::vector<std::string> column_addition(const dialect& speech, const alteration& step) {
  column_spec spec = step.columns.at(0);
  spec.shape.name = ascii_upper(spec.shape.name);
  if (std::string scratch; spec.default_value) { // Existing rows would get something else.
    const column stored = speech.stored_as(spec.shape);
    const value given = canonical(stored, value{*spec.default_value}, scratch);
    if (misfit(stored, given) || altered_by_oracle(stored, given.bytes()))
      return {};
  }
  return {
      fmt::format("ALTER TABLE {} ADD ({})", speech.name_of(step.table), speech.definition(spec))};
}

std::string key_addition(const dialect& speech, const table_name& of, const key_spec& key) {
  std::vector<std::string> names;
  names.reserve(key.parts.size());
  for (const key_spec::part& part : key.parts)
    names.push_back(speech.quote(ascii_upper(part.column)));
  return fmt::format("CREATE UNIQUE INDEX {} ON {} ({})",
                     speech.index_name(of, ascii_upper(key.name)), speech.name_of(of),
                     fmt::join(names, ", "));
}

/// Runs DDL, and passes over the error that says that it has been run before.
std::string unless_done(const std::string& ddl, int code) {
  return fmt::format("BEGIN EXECUTE IMMEDIATE {}; EXCEPTION WHEN OTHERS THEN IF SQLCODE <> -{} "
                     "THEN RAISE; END IF; END;",
                     oracle_literal(ddl), code);
}

class oracle_speech final : public dialect {
public:
  [[nodiscard]] bool has_databases() const override { return true; }
  [[nodiscard]] std::string quote(std::string_view identifier) const override {
    return enclose(identifier, '"');
  }

  void append_value(statement& sql, const column& of, std::string_view bytes) const override {
    if (sql.may_be_refused) // A delete would take the row that has the altered key.
      refuse_if_altered(of, bytes);
    const wrapping around = conversion(of);
    sql << around.before << "?" << around.after;
    sql.parameters.push_back({of.type, std::string{bound_form(of, bytes)}, is_large(of)});
  }

  [[nodiscard]] value restore(const column& of, value read) const override {
    return is_own_text(of) && read.bytes() == blank ? value{""} : read;
  }

  [[nodiscard]] std::string literal(const column& of, std::string_view bytes) const override {
    if (of.holds_bytes())
      return "HEXTORAW('" + to_hex(bytes) + "')";
    refuse_if_altered(of, bytes);
    if (auto number = numeral(of, bytes))
      return std::move(*number);
    const wrapping around = conversion(of);
    if (is_plain_text(bytes))
      return around.before + oracle_literal(bound_form(of, bytes)) + around.after;
    const std::string decoded =
        fmt::format("UTL_I18N.RAW_TO_CHAR(HEXTORAW('{}'), 'AL32UTF8')", to_hex(bytes));
    return of.padded ? fmt::format("CAST({} AS CHAR({} CHAR))", decoded, of.width)
                     : around.before + decoded + around.after;
  }

  [[nodiscard]] std::string same_bytes(const std::string& name,
                                       const std::string& text) const override {
    return name + " = " + text;
  }

  [[nodiscard]] std::string script_settings() const override {
    return "SET DEFINE OFF\nALTER SESSION SET NLS_NUMERIC_CHARACTERS = '.,';\n";
  }
  [[nodiscard]] std::string_view transaction_start() const override { return ""; }

  [[nodiscard]] wrapping readable(const column& of) const override {
    switch (of.type) {
    case integer:
    case decimal:
      return {"TO_CHAR(", ", 'TM9')"};
    case real: // Widened, since only that is exact.
      return {"TO_CHAR(TO_BINARY_DOUBLE(", "))"};
    case datetime: // With its sign, a year before 1 is held, and not taken for one after.
      return {"LTRIM(TO_CHAR(", of.native_type == "DATE" ? ", 'SYYYY-MM-DD HH24:MI:SS'))"
                                                         : ", 'SYYYY-MM-DD HH24:MI:SS.FF9'))"};
    case timestamp:
      return {"LTRIM(TO_CHAR(SYS_EXTRACT_UTC(", "), 'SYYYY-MM-DD HH24:MI:SS.FF9'))"};
    default: // The driver has no type for an interval.
      return of.native_type.starts_with("INTERVAL") ? wrapping{"TO_CHAR(", ")"} : wrapping{};
    }
  }

  [[nodiscard]] wrapping comparable(const column& of, const key_part&) const override {
    return comparison(of);
  }
  [[nodiscard]] std::string keyed(const table& target) const override {
    return name_of(target.name);
  }
  [[nodiscard]] std::string_view locking(lock_mode mode) const override {
    return mode == lock_mode::none ? "" : " FOR UPDATE WAIT 5";
  }
  [[nodiscard]] wrapping deletion(const table& target) const override {
    return {"DELETE FROM " + name_of(target.name) + " WHERE "};
  }

  /// MERGE has another shape, so its two callers are replaced too.
  [[nodiscard]] wrapping upsert(const table&, std::span<const std::size_t>) const override {
    return {};
  }

  /// It matches by the row key alone, so any other row in the way raises ORA-00001.
  [[nodiscard]] std::size_t append_write(statement& sql, const table& target,
                                         std::span<const std::size_t> columns,
                                         std::span<const row* const> images) const override {
    // A long value can be bound only where it goes straight into its column, and after all others.
    std::vector<std::size_t> small;
    std::vector<std::size_t> large;
    for (const std::size_t index : columns)
      (is_large(target.columns[index]) ? large : small).push_back(index);

    std::vector<std::string> given;
    std::vector<std::string> matches;
    std::vector<std::string> settings;
    std::vector<std::string> values;
    std::vector<std::size_t> bound = small;
    bound.insert(bound.end(), large.begin(), large.end());
    for (const std::size_t index : bound) {
      const column& slot = target.columns[index];
      const wrapping around = conversion(slot);
      values.push_back(is_large(slot) ? "?" : "s." + quote(slot.name));
      if (!is_large(slot))
        given.push_back(fmt::format("{}?{} AS {}", around.before, around.after, quote(slot.name)));
      const bool is_key = target.key().has_column(index);
      const wrapping alike = is_key ? comparison(slot) : wrapping{};
      (is_key ? matches : settings)
          .push_back(fmt::format("t.{} = {}{}{}", quote(slot.name), alike.before, values.back(),
                                 alike.after));
    }
    sql << fmt::format("MERGE INTO {} t USING (SELECT {} FROM DUAL) s ON ({})",
                       name_of(target.name), fmt::join(given, ", "), fmt::join(matches, " AND "));
    if (!settings.empty())
      sql << fmt::format(" WHEN MATCHED THEN UPDATE SET {}", fmt::join(settings, ", "));
    sql << fmt::format(" WHEN NOT MATCHED THEN INSERT {} VALUES ({})", column_list(target, bound),
                       fmt::join(values, ", "));

    bound.insert(bound.end(), large.begin(), large.end());
    const std::size_t taken = bind_arrays(sql, target, bound, images);
    for (std::size_t at = 0; at < bound.size(); ++at) {
      const column& slot = target.columns[bound[at]];
      sql.arrays[at].is_lob = is_large(slot);
      for (value& cell : sql.arrays[at].cells) {
        refuse_if_altered(slot, cell.bytes());
        cell = cell.is_present() ? value{bound_form(slot, cell.bytes())} : cell;
      }
    }
    return taken;
  }

  [[nodiscard]] std::string stamp(const table& own, std::string_view name,
                                  int version) const override {
    return fmt::format(
        R"(MERGE INTO {0} t USING DUAL ON (t."name" = '{1}') WHEN MATCHED THEN UPDATE SET t."value" = '{2}' WHEN NOT MATCHED THEN INSERT ("name", "value") VALUES ('{1}', '{2}'))",
        name_of(own.name), name, version);
  }

  [[nodiscard]] std::string_view no_table() const override { return " FROM DUAL"; }
  [[nodiscard]] std::string limit(std::size_t count, std::size_t skipped) const override {
    return fmt::format(" OFFSET {} ROWS FETCH NEXT {} ROWS ONLY", skipped, count);
  }
  [[nodiscard]] std::string is_null(const std::string& name) const override {
    return "(" + name + " IS NULL)";
  }

  [[nodiscard]] std::string_view clock() const override {
    return "SELECT TO_CHAR(FLOOR(1000 * (EXTRACT(SECOND FROM age) + 60 * (EXTRACT(MINUTE FROM age) "
           "+ "
           "60 * (EXTRACT(HOUR FROM age) + 24 * EXTRACT(DAY FROM age))))), 'TM9') FROM (SELECT "
           "SYS_EXTRACT_UTC(SYSTIMESTAMP) - TIMESTAMP '1970-01-01 00:00:00' AS age FROM DUAL)";
  }

  [[nodiscard]] std::vector<std::string> creation(const table& own) const override {
    constexpr int name_is_taken = 955;
    std::string columns;
    for (const column& slot : own.columns) {
      const std::string string_type =
          slot.width > 0 ? fmt::format("VARCHAR2({} CHAR)", slot.width) : "CLOB";
      columns += fmt::format("{} {} NOT NULL, ", quote(slot.name),
                             slot.type == integer ? "NUMBER(19)" : string_type);
    }
    return {database_creation(own.name.database),
            unless_done(fmt::format("CREATE TABLE {} ({}PRIMARY KEY ({}))", name_of(own.name),
                                    columns, key_columns(own)),
                        name_is_taken)};
  }

  [[nodiscard]] std::string definition(const column_spec& spec) const override {
    const column shape = stored_as(spec.shape);
    std::string words = quote(shape.name) + " " + oracle_type_name(shape);
    if (std::string scratch; spec.default_value)
      words += " DEFAULT " +
               literal(shape, canonical(shape, value{*spec.default_value}, scratch).bytes());
    return fmt::format("{}{}{}", words,
                       spec.shape.auto_increment ? " GENERATED BY DEFAULT AS IDENTITY" : "",
                       spec.shape.nullable ? "" : " NOT NULL");
  }

  [[nodiscard]] column stored_as(const column& shape) const override {
    return stored_in_oracle(shape);
  }
  [[nodiscard]] bool alters_freely() const override { return false; }

  /// A schema is a user, here one that cannot log in.
  [[nodiscard]] std::string database_creation(const std::string& name) const override {
    constexpr int made_by_another_node = 1920;
    return fmt::format(
        "DECLARE n NUMBER; BEGIN SELECT COUNT(*) INTO n FROM all_users WHERE username = {}; IF n = "
        "0 THEN {} EXECUTE IMMEDIATE {}; END IF; END;",
        oracle_literal(name),
        unless_done("CREATE USER " + quote(name) + " NO AUTHENTICATION", made_by_another_node),
        oracle_literal("GRANT UNLIMITED TABLESPACE TO " + quote(name)));
  }

  [[nodiscard]] std::string database_removal(const std::string& name) const override {
    constexpr int no_such_user = 1918;
    return unless_done("DROP USER " + quote(name) + " CASCADE", no_such_user);
  }

  [[nodiscard]] std::string key_name(const table_name& of, const std::string& name) const override {
    return name_within_schema(of, name, longest_name);
  }
  [[nodiscard]] std::string index_name(const table_name& of,
                                       const std::string& name) const override {
    return name_of({of.database, key_name(of, name)});
  }

  /// A table from the stream would get its names in the source's case, so it is made by hand.
  [[nodiscard]] std::optional<std::vector<std::string>>
  own_alteration(const alteration& step) const override {
    using enum alteration::kind;
    if (step.sort == add_column)
      return column_addition(*this, step);
    if (step.sort == add_key && !step.keys.at(0).primary)
      return std::vector{key_addition(*this, step.table, step.keys.at(0))};
    if (step.sort == rename_column)
      return std::vector{fmt::format("ALTER TABLE {} RENAME COLUMN {} TO {}", name_of(step.table),
                                     quote(step.name), quote(ascii_upper(step.new_name)))};
    const bool is_by_hand = step.sort == create_table || step.sort == rename_table;
    return is_by_hand ? std::optional{std::vector<std::string>{}} : std::nullopt;
  }
};

} // namespace

const dialect& oracle_dialect() {
  static const oracle_speech speech;
  return speech;
}

std::string oracle_literal(std::string_view text) {
  return dialect::enclose(text, '\'');
}

} // namespace penstock
