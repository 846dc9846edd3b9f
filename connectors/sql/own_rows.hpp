#pragma once

#include "core/partition.hpp"
#include "core/row.hpp"

#include <cstdint>
#include <initializer_list>
#include <string>
#include <string_view>

namespace penstock {

/// For a cell that the server has as an integer.
[[nodiscard]] std::int64_t number_in(value cell);

/// A row of one of Penstock's own tables that have a partition for their key.
struct partition_row {
  enum place : std::uint8_t { job_at, stream_at, topic_at, number_at, rest_at };

  /// The key, followed by `rest`.
  [[nodiscard]] static row make(std::string_view job, std::string_view stream,
                                const partition_id& partition,
                                std::initializer_list<std::string> rest);
  [[nodiscard]] static partition_id partition_of(const row& stored);
};

} // namespace penstock
