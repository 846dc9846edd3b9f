#pragma once

#include <cstdint>

namespace penstock::test {

/// Of 127.0.0.1, for another process to listen on.
[[nodiscard]] std::uint16_t free_port();

} // namespace penstock::test
