#pragma once

#include "core/row.hpp"
#include "core/row_key.hpp"
#include "core/schema.hpp"

#include <chrono>
#include <cstdint>
#include <memory>
#include <numeric>
#include <optional>
#include <span>
#include <string>
#include <tuple>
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

/// A place in a server's log of changes.
struct log_position {
  std::string server;
  std::string file;
  std::int64_t offset = 0;

  [[nodiscard]] bool has_reached(const log_position& other) const {
    return std::tuple{file.size(), file, offset} >=
           std::tuple{other.file.size(), other.file, other.offset};
  }
};

/// The ids that a server generates: `first`, and every `step` from there.
struct id_series {
  std::int64_t step = 1;
  std::int64_t first = 1;

  [[nodiscard]] bool meets(const id_series& other) const {
    return (first - other.first) % std::gcd(step, other.step) == 0;
  }
};

/// Lists the keys of a table that has no order to be read by. It needs nothing of its reader.
class key_cursor {
public:
  virtual ~key_cursor() = default;

  /// About so many. Empty at the end. After a call that throws, it may list some again.
  [[nodiscard]] virtual std::vector<row_key> next(std::size_t count) = 0;
};

/// Reads a server's tables by ranges of their keys, with no lock. Calls throw as the target's do.
class table_reader {
public:
  virtual ~table_reader() = default;

  /// Null if the table can be read by ranges. If not, that is the only way to read all of it.
  [[nodiscard]] virtual std::unique_ptr<key_cursor> list_keys(const table& /*of*/) {
    return nullptr;
  }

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
  [[nodiscard]] virtual log_position log_end() = 0;
  /// How far it has applied the log of each server that it replicates.
  [[nodiscard]] virtual std::vector<log_position> followed_logs() = 0;

  /// The table generates no id below this.
  [[nodiscard]] virtual std::uint64_t next_id(const table_name& of) = 0;
  [[nodiscard]] virtual id_series generated_ids() = 0;
  /// Where each table has a series of its own.
  [[nodiscard]] virtual id_series generated_ids_of(const table_name& /*name*/) {
    return generated_ids();
  }
  /// Above every id in the table. It may be less if the server keeps its counter there by itself.
  [[nodiscard]] virtual std::uint64_t lowest_free_id(const table_name& /*of*/) { return 1; }
};

} // namespace penstock
