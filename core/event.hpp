#pragma once

#include "core/row.hpp"
#include "core/schema.hpp"

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace penstock {

/// One column of a message, still in the producer's encoding.
struct field {
  enum class shape : std::uint8_t { null, text, number, boolean, nested };

  std::string_view name;
  shape form = shape::null;
  /// Text without its escapes; anything else as it was written.
  std::string_view text;
  /// The column's place in the message, which usually is its place in the message's types too.
  std::size_t ordinal = 0;
};

/// What a message says of one row, or of none.
struct event {
  enum class kind : std::uint8_t {
    put,      ///< `after` has every column of the source.
    patch,    ///< `after` may lack columns, and the message cannot tell.
    key_only, ///< The row was written, but `after` has only its key.
    remove,   ///< `before` has the key.
    truncate, ///< Of the named table.
    ddl,      ///< `database` is the statement's default, and may be empty. `table` is not read.
    other     ///< A heartbeat, tombstone or transaction marker.
  };

  kind action = kind::other;
  std::string_view database;
  std::string_view table;
  /// In a write, columns that are left out here did not change.
  std::span<const field> before;
  std::span<const field> after;
  /// Whether a write changes a row that the source had. Otherwise it inserts one.
  bool updates = false;
  /// Of DDL, in the source's SQL.
  std::string_view statement;
  /// The old image may lack, or have made up, all but the source's primary key.
  bool knows_only_old_key = false;

  [[nodiscard]] bool has_row() const { return action <= kind::remove; }
};

/// Reads one producer's format. Both calls throw `failure` through `bad_message`.
/// An instance serves one thread at a time.
class decoder {
public:
  virtual ~decoder() = default;

  /// Returns at least one event. All views are valid until the next call.
  [[nodiscard]] virtual std::span<const event> decode(std::string_view message) = 0;

  /// Undoes the producer's encoding of a field of the last message, using `scratch` if the bytes
  /// change. Unknown where the producer says that it left the value out.
  [[nodiscard]] virtual value read(const field& given, const column& target,
                                   std::string& scratch) = 0;

  /// The source's column for a field of the last message, as far as that tells. It has no name.
  [[nodiscard]] virtual column describe(const field& given) const {
    const bool is_number =
        given.form == field::shape::number || given.form == field::shape::boolean;
    return {.type = is_number ? column_type::decimal : column_type::text};
  }

  /// The columns of the source's primary key, if the last message names them.
  [[nodiscard]] virtual std::vector<std::string_view> source_key() const { return {}; }

  /// Of the stream, as far as the last message shows.
  [[nodiscard]] virtual type_reliance reliance() const { return type_reliance::none; }

  /// Whether the old image of an update is sure to have every column that changed.
  [[nodiscard]] virtual bool names_all_changes() const { return false; }

  /// Whether the producer may send a large value that did not change as empty or NULL.
  [[nodiscard]] virtual bool blanks_lobs() const { return false; }
};

} // namespace penstock
