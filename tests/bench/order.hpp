#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace penstock::test {

/// One version of a row of a sysbench-like table. All of its values follow from these numbers.
struct order {
  std::int32_t id = 0;
  std::uint32_t version = 0;
  /// Gives `order_no`, the second unique key, which is scattered over its index.
  std::int32_t tag = 0;
};

struct order_values {
  order_values(const order& row, std::size_t note_bytes);

  /// As `checksum_sql` gives it.
  [[nodiscard]] std::string text() const;
  /// As CRC32(`checksum_sql`).
  [[nodiscard]] std::uint32_t checksum() const;
  void append_tuple(std::string& sql) const;

  static constexpr const char* checksum_sql = "CONCAT_WS('#', id, k, order_no, c, pad)";

  std::int32_t id;
  std::uint32_t k;
  std::string order_no;
  std::string c;
  std::string pad;
};

/// Sysbench's own length of `c`.
constexpr std::size_t usual_note_bytes = 119;

[[nodiscard]] std::string define_orders(const std::string& table, std::size_t note_bytes);
/// The same table and indexes.
[[nodiscard]] std::vector<std::string> define_postgresql_orders(const std::string& table);

} // namespace penstock::test
