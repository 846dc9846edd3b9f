#pragma once

#include "connectors/sql/statement.hpp"
#include "core/alteration.hpp"
#include "core/row.hpp"
#include "core/schema.hpp"

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace penstock {

enum class lock_mode : std::uint8_t { none, shared, exclusive };

/// Text to put around an expression.
struct wrapping {
  std::string before;
  std::string after;
};

/// What differs between engines in the statements that `row_store` builds.
class dialect {
public:
  virtual ~dialect() = default;

  [[nodiscard]] virtual bool has_databases() const = 0;
  [[nodiscard]] virtual std::string quote(std::string_view identifier) const = 0;
  /// Requires a present value. Whatever its bytes are, they stay a value.
  virtual void append_value(statement& sql, const column& of, std::string_view bytes) const = 0;
  /// The same within a line of a script, with no placeholder and no control character.
  [[nodiscard]] virtual std::string literal(const column& of, std::string_view bytes) const = 0;
  /// A condition that a text column has just these characters, whatever its collation.
  [[nodiscard]] virtual std::string same_bytes(const std::string& name,
                                               const std::string& text) const = 0;
  /// Lines that a script needs before such values.
  [[nodiscard]] virtual std::string script_settings() const = 0;
  /// Appends a value that compares with its column as ORDER BY does.
  virtual void append_bound(statement& sql, const column& of, const key_part& part,
                            std::string_view bytes) const;
  /// What follows a column in ORDER BY, where its index need not have the column's own order.
  [[nodiscard]] virtual std::string ordering(const key_part& /*part*/) const { return {}; }
  [[nodiscard]] virtual bool can_hash() const { return false; }
  /// An aggregate for `checksum::sum`. Requires `can_hash`.
  [[nodiscard]] virtual std::string hash_sum(const table& /*of*/,
                                             std::span<const std::size_t> /*columns*/) const {
    return {};
  }
  /// Makes a column come back with nothing lost.
  [[nodiscard]] virtual wrapping readable(const column& of) const = 0;
  /// Makes a value compare with the column as the index does.
  [[nodiscard]] virtual wrapping comparable(const column& of, const key_part& part) const = 0;

  /// The table, as FROM names it in a search by row key.
  [[nodiscard]] virtual std::string keyed(const table& target) const = 0;
  [[nodiscard]] virtual std::string_view locking(lock_mode mode) const = 0;
  /// Around a condition on the row key.
  [[nodiscard]] virtual wrapping deletion(const table& target) const = 0;
  /// Around a column list and its VALUES. It must update these columns of the row that has exactly
  /// the same key, and be refused as a conflict if any other row is in the way.
  [[nodiscard]] virtual wrapping upsert(const table& target,
                                        std::span<const std::size_t> columns) const = 0;

  /// Makes such a statement of as many images as one should hold, and returns how many.
  [[nodiscard]] virtual std::size_t append_write(statement& sql, const table& target,
                                                 std::span<const std::size_t> columns,
                                                 std::span<const row* const> images) const;

  /// The same for one row of a table of two texts, with no placeholder.
  [[nodiscard]] virtual std::string stamp(const table& own, std::string_view name,
                                          int version) const;

  /// What stands between an INSERT's columns and its rows.
  [[nodiscard]] virtual std::string_view values_clause() const { return "VALUES"; }
  /// Whether VALUES can stand for a table.
  [[nodiscard]] virtual bool lists_values() const { return false; }
  /// What ends a SELECT of constants.
  [[nodiscard]] virtual std::string_view no_table() const { return ""; }
  [[nodiscard]] virtual std::string limit(std::size_t count, std::size_t skipped) const;
  [[nodiscard]] virtual std::string is_null(const std::string& name) const;
  /// A line of a script.
  [[nodiscard]] virtual std::string_view transaction_start() const { return "BEGIN;\n"; }

  /// Undoes what `append_value` did to a value that the engine has no form for.
  [[nodiscard]] virtual value restore(const column& /*of*/, value read) const { return read; }
  /// A query for the server's time, in milliseconds since 1970.
  [[nodiscard]] virtual std::string_view clock() const = 0;

  /// Statements that create one of Penstock's own tables, unless it exists.
  [[nodiscard]] virtual std::vector<std::string> creation(const table& own) const = 0;
  /// A column, as CREATE TABLE and ALTER TABLE take it.
  [[nodiscard]] virtual std::string definition(const column_spec& spec) const = 0;
  /// The type that such a definition turns out to have.
  [[nodiscard]] virtual column stored_as(const column& shape) const = 0;
  /// Whether a table's columns and keys can be changed in place, and a key can take a prefix.
  [[nodiscard]] virtual bool alters_freely() const = 0;

  /// The first may be run again. The second takes the tables with it.
  [[nodiscard]] virtual std::string database_creation(const std::string& name) const;
  [[nodiscard]] virtual std::string database_removal(const std::string& name) const;

  /// What to call a table's key, which the source calls `name`.
  [[nodiscard]] virtual std::string key_name(const table_name& /*of*/,
                                             const std::string& name) const {
    return name;
  }
  /// The same as CREATE INDEX takes it.
  [[nodiscard]] virtual std::string index_name(const table_name& of,
                                               const std::string& name) const {
    return quote(key_name(of, name));
  }

  /// For a step that the engine does not spell as MySQL does.
  [[nodiscard]] virtual std::optional<std::vector<std::string>>
  own_alteration(const alteration& /*step*/) const {
    return std::nullopt;
  }

  /// With parentheses.
  [[nodiscard]] std::string column_list(const table& target,
                                        std::span<const std::size_t> columns) const;
  /// Appends a list of columns, and VALUES. Returns how many of the images it took.
  [[nodiscard]] std::size_t append_rows(statement& sql, const table& target,
                                        std::span<const std::size_t> columns,
                                        std::span<const row* const> images) const;
  void append_cell(statement& sql, const column& of, value cell) const;

  [[nodiscard]] std::string name_of(const table_name& name) const;
  void append_comparable(statement& sql, const column& of, const key_part& part,
                         std::string_view bytes) const;
  /// The names of the columns of its `index`, with commas.
  [[nodiscard]] std::string key_columns(const table& target) const;

  /// Quotes as the standard does: the mark is doubled within.
  [[nodiscard]] static std::string enclose(std::string_view identifier, char mark);

protected:
  /// Whether every client and terminal passes it on as it is.
  [[nodiscard]] static bool is_plain_text(std::string_view bytes);
  /// For an engine in which the indexes of a schema share their names.
  [[nodiscard]] static std::string name_within_schema(const table_name& of, const std::string& name,
                                                      std::size_t most_bytes);

  /// Fills the statement's arrays with as many images as it should hold, and returns how many.
  [[nodiscard]] static std::size_t bind_arrays(statement& sql, const table& target,
                                               std::span<const std::size_t> columns,
                                               std::span<const row* const> images);
};

} // namespace penstock
