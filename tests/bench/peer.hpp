#pragma once

#include "tests/bench/race.hpp"

namespace penstock::test {

constexpr const char* peer_name = "Debezium JDBC sink";

/// In a Kafka Connect worker that is started when first needed, and then kept. It applies
/// `warming` before its first run on that engine.
/// Its time runs from when its tasks have started until each partition's last row is in.
[[nodiscard]] contestant peer(const scenario& warming = {.kind = work::mix, .events = 300'000});

} // namespace penstock::test
