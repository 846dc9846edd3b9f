#pragma once

#include "core/row.hpp"

#include <compare>
#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace penstock {

/// Numbers come first.
enum class column_type : std::uint8_t {
  integer,
  bit,
  year,
  decimal,
  real,
  text,
  json,
  enumeration,
  set,
  binary,
  geometry,
  date,
  time,
  datetime,
  timestamp,
};

/// InnoDB allows 1,017, and MySQL 4,096.
constexpr std::size_t max_columns = 4096;
/// Of a database or a table. MySQL allows 64 characters.
constexpr std::size_t max_name_bytes = 512;

/// What narrows a type that MySQL has into one that it lacks.
enum class refinement : std::uint8_t {
  none,
  boolean, ///< An integer of one bit.
  uuid,    ///< Text, in lower case.
  array,   ///< JSON.
  opaque   ///< Text that only the server can read, such as an address or a range.
};

struct column {
  std::string name;
  column_type type = column_type::text;
  /// Bits of an integer, bit or real; significant digits of a decimal; characters of text; bytes
  /// of binary. Zero where there is no limit, or where the server enforces it without rounding.
  std::size_t width = 0;
  /// Digits after the point, where the definition limits them.
  std::optional<std::size_t> scale;
  bool is_unsigned = false;
  /// CHAR and BINARY, which fill a value up to `width`.
  bool padded = false;
  /// TEXT, BLOB, JSON and geometry, which a source may store apart from the row.
  bool is_lob = false;
  /// An integer in an engine that has no other, so there is nothing to widen it to.
  bool is_widest = false;
  /// SQLite stores text that looks like a number as that number, unless the type names text.
  bool coerces_numbers = false;
  /// MySQL's JSON keeps a number as a double, unless it is whole and has 64 bits.
  bool rounds_json = false;
  /// It takes only days of the calendar, times within a day, and text without NUL.
  bool is_strict = false;
  /// It also takes NaN and the infinities.
  bool has_infinity = false;
  /// Oracle stores an empty value as NULL.
  bool empty_is_null = false;
  refinement form = refinement::none;
  /// The engine's name for the type, without sizes. Empty in MySQL and SQLite.
  std::string native_type;
  std::vector<std::string> labels;
  std::string charset;
  std::string collation;

  bool nullable = true;
  bool has_default = false;
  /// Only where it is a constant that every engine shows alike.
  std::optional<std::string> plain_default;
  bool auto_increment = false;
  /// It can be inserted, but not updated.
  bool is_fixed = false;
  bool generated = false;

  [[nodiscard]] bool holds_number() const { return type <= column_type::real; }
  [[nodiscard]] bool holds_bytes() const {
    return type == column_type::binary || type == column_type::geometry;
  }
  [[nodiscard]] bool holds_day() const {
    return type == column_type::date || type >= column_type::datetime;
  }
  [[nodiscard]] bool has_charset() const {
    return type == column_type::text || type == column_type::enumeration ||
           type == column_type::set;
  }

  bool operator==(const column&) const = default;
};

/// How far a decoder goes by the target's column, for want of types in the messages.
enum class type_reliance : std::uint8_t {
  none,
  types,
  scales ///< Also by its sign, scale and precision.
};

struct key_part {
  std::size_t column = 0;
  /// Characters or bytes that the index compares; zero for all.
  std::size_t prefix = 0;
  /// Empty where equal means the same bytes.
  std::string collation;

  bool operator==(const key_part&) const = default;
};

struct unique_key {
  std::string name;
  std::vector<key_part> parts;
  bool primary = false;
  /// Rests on an expression, a generated column or a condition, so only the server can evaluate it.
  bool opaque = false;

  [[nodiscard]] bool has_column(std::size_t column) const;

  bool operator==(const unique_key&) const = default;
};

struct table_name {
  /// Empty in a target that has no databases.
  std::string database;
  std::string table;
  /// The name of the source that has it. Empty in a target, and where nothing tells.
  std::string source;

  auto operator<=>(const table_name&) const = default;
};

[[nodiscard]] std::string to_string(const table_name& name);

/// A table as its server defines it.
struct table_schema {
  table_name name;
  std::vector<column> columns;
  std::vector<unique_key> unique_keys;
  /// Whether its log has no more of a row's old image than the primary key.
  bool logs_only_key = false;

  /// Ignores letter case, as the servers do.
  [[nodiscard]] std::optional<std::size_t> find_column(std::string_view column_name) const;
  /// Whether a column that can be written is unknown in `image`.
  [[nodiscard]] bool lacks_values(const row& image) const;

  bool operator==(const table_schema&) const = default;
};

struct table_bucketing;
class table_layout;

/// A table that a job writes: its definition, and which unique key identifies a row.
class table : public table_schema {
public:
  /// Rows from two origins, or under two parents, are two rows. So those columns, the `origins`,
  /// are
  /// part of the row key.
  table(table_schema definition, std::size_t identity, std::span<const std::size_t> origins = {});

  [[nodiscard]] const unique_key& key() const { return key_; }
  /// The unique key that the row key starts with.
  [[nodiscard]] const unique_key& index() const { return unique_keys[identity_]; }
  /// The same table, keyed by that alone.
  [[nodiscard]] table by_index() const { return {*this, identity_}; }
  [[nodiscard]] std::vector<std::string> key_columns() const;
  /// The unique keys, by position, on which two rows can be seen to collide. That includes the row
  /// key when it has a collation: 'abc' and 'ABC' are two rows.
  [[nodiscard]] const std::vector<std::size_t>& contested() const { return contested_; }
  [[nodiscard]] bool has_opaque_key() const;

  /// What the job's rules rename, or drop, by the old name in lower case. A held row may date from
  /// before the table lost such a column.
  std::map<std::string, std::optional<std::string>> former_columns;
  /// The `target_id` of the target that has it.
  std::size_t home = 0;
  /// The first of a rule's shards that is defined as this one is. Null if the rule has no shards.
  const table* model = nullptr;
  /// Null unless the job syncs both ways.
  std::shared_ptr<const table_bucketing> buckets;
  /// One of Penstock's own. It has no key but the row key.
  bool is_own = false;
  /// Null unless its target has no tables of its own.
  std::shared_ptr<const table_layout> layout;

private:
  std::size_t identity_;
  unique_key key_;
  std::vector<std::size_t> contested_;
};

/// Fills `has_default` and `plain_default` from what a server shows, with or without quotes.
void set_default(column& slot, value shown);

/// Reads the labels of a type written as MySQL writes it: `enum('a','it''s')`.
[[nodiscard]] std::vector<std::string> parse_labels(std::string_view type);

} // namespace penstock
