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

  [[nodiscard]] std::string name_of(const table_name& name) const;
  void append_comparable(statement& sql, const column& of, const key_part& part,
                         std::string_view bytes) const;
  /// The names of the columns of its `index`, with commas.
  [[nodiscard]] std::string key_columns(const table& target) const;

protected:
  /// Whether every client and terminal passes it on as it is.
  [[nodiscard]] static bool is_plain_text(std::string_view bytes);
  /// Quotes as the standard does: the mark is doubled within.
  [[nodiscard]] static std::string enclose(std::string_view identifier, char mark);
};

} // namespace penstock
