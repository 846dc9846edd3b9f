#pragma once

#include "tests/bench/race.hpp"

namespace penstock::test {

constexpr const char* peer_name = "Debezium JDBC sink";

/// In a Kafka Connect worker that is started and warmed up when first needed, and then kept.
/// Its time runs from when its tasks have started until each partition's last row is in.
[[nodiscard]] contestant peer();

} // namespace penstock::test
