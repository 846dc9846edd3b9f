#pragma once

#include "tests/rig/database.hpp"

#include <cstdint>
#include <random>
#include <string>
#include <vector>

namespace penstock::test {

/// The table `t` of a generated history. Each has a case-insensitive nullable key, a composite
/// nullable key and a prefix key.
enum class table_shape : std::uint8_t {
  integer_key,
  text_key,       ///< The primary key is composite, and case-insensitive too.
  partial_images, ///< An update has only the key and what it changed.
  moving_keys,    ///< Rows change their primary key, in one message under the new key.
  everything      ///< Keys move, images are partial, and a column is added midway.
};

/// As it is at the start.
[[nodiscard]] lines define_table(table_shape shape, bool for_sqlite);
/// The same, for any of `contract_engines`.
[[nodiscard]] lines define_table_on(const std::string& engine, table_shape shape);
/// Makes PostgreSQL a collation `folded`, which ignores letter case.
constexpr const char* folded_collation =
    "CREATE COLLATION folded (provider = icu, locale = 'und-u-ks-level2', deterministic = false)";
/// What the source runs midway, in `everything`.
constexpr const char* add_column = "ALTER TABLE t ADD COLUMN extra INT NOT NULL DEFAULT 5";

/// What a source did to a few rows that fight over a few unique values.
struct history {
  /// Canal messages, hashed by primary key.
  std::vector<lines> partitions;
  /// The source's table at the end, as `database::run` gives it, sorted.
  lines rows;
  /// If not, the stream alone is enough, and a test must do without the source.
  bool needs_source = false;
};

[[nodiscard]] history make_history(table_shape shape, std::mt19937& random);

/// Gives `t` the history's last rows, as its source has them.
void fill_source(database& source, const history& stream);

} // namespace penstock::test
