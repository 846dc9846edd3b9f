#pragma once

#include "tests/rig/messages.hpp"

#include <fmt/core.h>

namespace penstock::test {

/// The insertion of a row into `pay`.
[[nodiscard]] inline std::string payment(int id, int cents) {
  return insert("pay", fmt::format(R"({{"id":"{}","cents":"{}"}})", id, cents));
}

} // namespace penstock::test
