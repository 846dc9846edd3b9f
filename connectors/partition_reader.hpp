#pragma once

#include "connectors/source.hpp"

#include <functional>

namespace penstock {

using message_visitor = std::function<bool(position at, std::string_view payload)>;

/// Visits each message of a reading that has an end, until that returns false. Throws `failure`.
void read_partition(source& input, reading wanted, const message_visitor& visit);

} // namespace penstock
