#pragma once

#include "connectors/source.hpp"

#include <memory>
#include <string>
#include <vector>

namespace penstock {

struct named_stream {
  /// It goes before each of its topics. None starts with another's.
  std::string prefix;
  std::unique_ptr<source> input;
};

/// Reads them as one. A change in any one's share ends every reading. The first has the roster.
[[nodiscard]] std::unique_ptr<source> join_streams(std::vector<named_stream> streams);

} // namespace penstock
