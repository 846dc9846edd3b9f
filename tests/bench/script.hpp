#pragma once

#include "tests/bench/order.hpp"

#include <optional>
#include <vector>

namespace penstock::test {

/// What the source did to one row.
struct step {
  std::optional<order> before;
  std::optional<order> after;

  [[nodiscard]] const order& newest() const { return after ? *after : before.value(); }
};

enum class work : std::uint8_t {
  inserts, ///< With rising ids, into an empty table.
  mix,     ///< Inserts, updates and deletes in turn, of any row alike.
  reuse,   ///< The same, but one change in twenty takes a unique value from another partition.
  hot      ///< Updates, by Zipf's law.
};

struct scenario {
  work kind = work::inserts;
  std::int32_t events = 0;
  int partitions = 8;
  int tables = 1;
  std::size_t note_bytes = usual_note_bytes;
  /// In the table beforehand, unless the work is inserts.
  std::int32_t standing_rows = 250'000;
  /// The target: "mysql" or "postgresql".
  std::string engine = "mysql";

  [[nodiscard]] bool is_postgresql() const { return engine == "postgresql"; }
  [[nodiscard]] int partition_of(std::int32_t id) const;
  [[nodiscard]] std::string table_of(std::int32_t id) const;
};

/// A source's history, the same every time.
struct script {
  explicit script(const scenario& terms);

  std::vector<order> first_rows;
  std::vector<step> steps;
  /// By id.
  std::vector<std::optional<order>> last_rows;
  /// The rows that the last steps insert, one on each partition.
  std::vector<std::int32_t> markers;
};

} // namespace penstock::test
