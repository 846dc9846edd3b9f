#include "core/assert.hpp"

#include <fmt/core.h>

#include <cstdlib>

namespace penstock {

namespace {

/// As for any other failure. It leaves at once, so that nothing more is committed.
constexpr int failed_status = 3;

} // namespace

void assertion_failed(const char* condition, std::source_location where) {
  fmt::print(stderr, "{}:{}: bug in Penstock: {} does not hold\n", where.file_name(), where.line(),
             condition);
  std::_Exit(failed_status);
}

} // namespace penstock
