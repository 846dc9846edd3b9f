// Takes each input both for a log and for a statement.
#include "tests/fuzz/replay_checks.hpp"

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer's own.
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* bytes, std::size_t size) {
  const std::string_view text{reinterpret_cast<const char*>(bytes), size};
  penstock::check_log(text);
  penstock::check_sql(text);
  return 0;
}
