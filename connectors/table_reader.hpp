#pragma once

#include "core/row.hpp"
#include "core/row_key.hpp"
#include "core/schema.hpp"

#include <chrono>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

namespace penstock {

/// The keys above `after`, up to and including `last`, in the order of the server that is asked.
/// Each is nothing for no limit.
struct key_range {
  std::optional<row_key> after;
  std::optional<row_key> last;
};

/// Of a set of rows. That of several sets together is their sum.
struct checksum {
  std::int64_t rows = 0;
  /// Of 64 bits of each row's SHA-256, modulo 2^64.
  std::uint64_t sum = 0;

  checksum operator+(const checksum& more) const { return {rows + more.rows, sum + more.sum}; }
  checksum operator-(const checksum& less) const { return {rows - less.rows, sum - less.sum}; }
  bool operator==(const checksum&) const = default;
};

/// Reads a server's tables by ranges of their keys, with no lock. Calls throw as the target's do.
class table_reader {
public:
  virtual ~table_reader() = default;

  /// The key of the row that has this place in the range, counting from one.
  [[nodiscard]] virtual std::optional<row_key> find_key(const table& of, const key_range& within,
                                                        std::size_t place) = 0;
  [[nodiscard]] virtual std::vector<row> read_range(const table& of, const key_range& within) = 0;

  [[nodiscard]] virtual bool can_hash() const = 0;
  /// Between columns of the same types, equal checksums mean equal values. Requires `can_hash`.
  [[nodiscard]] virtual checksum hash_range(const table& of, std::span<const std::size_t> columns,
                                            const key_range& within) = 0;

  /// Whether a row has NULL in its key, and so is in no range.
  [[nodiscard]] virtual bool has_keyless_rows(const table& of) = 0;
  [[nodiscard]] virtual std::int64_t estimate_rows(const table& of) = 0;

  /// Those of other clients.
  [[nodiscard]] virtual std::int64_t count_running_statements() = 0;
  /// Nothing while it is not replicating. Throws `failure` if it is not a replica.
  [[nodiscard]] virtual std::optional<std::chrono::seconds> replica_lag() = 0;
};

} // namespace penstock
