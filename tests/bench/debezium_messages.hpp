#pragma once

#include "tests/bench/script.hpp"

#include <string>

namespace penstock::test {

struct keyed_message {
  int partition = 0;
  std::string payload;
  std::string key;
};

/// What Debezium's MySQL connector would publish: JSON with schemas, which the peer cannot do
/// without, and keyed by the row's id.
[[nodiscard]] keyed_message debezium_message(const step& change, const scenario& terms);

} // namespace penstock::test
