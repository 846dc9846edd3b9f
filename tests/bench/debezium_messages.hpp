#pragma once

#include "tests/bench/script.hpp"
#include "tests/support/topic.hpp"

namespace penstock::test {

/// Queues the message that Debezium's MySQL connector would publish: JSON with schemas, which the
/// peer cannot do without, and keyed by the row's id.
void publish(const step& change, const scenario& terms, topic& stream);

} // namespace penstock::test
