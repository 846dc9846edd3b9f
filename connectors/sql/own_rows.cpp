#include "connectors/sql/own_rows.hpp"

#include "core/text.hpp"

#include <vector>

namespace penstock {

std::int64_t number_in(value cell) {
  return parse_number<std::int64_t>(cell.bytes()).value();
}

row partition_row::make(std::string_view job, std::string_view stream,
                        const partition_id& partition, std::initializer_list<std::string> rest) {
  const std::string number = std::to_string(partition.number);
  std::vector cells{value{job}, value{stream}, value{partition.topic}, value{number}};
  for (const std::string& cell : rest)
    cells.emplace_back(cell);
  return row{cells};
}

partition_id partition_row::partition_of(const row& stored) {
  return {.topic = std::string{stored[topic_at].bytes()},
          .number = static_cast<std::int32_t>(number_in(stored[number_at]))};
}

} // namespace penstock
