#pragma once

#include "connectors/store/store.hpp"

namespace penstock {

/// HBase merges the rows of a document, and the address's `search` gets it whole. For each change:
/// put, increment the row's counter, get the row and the counter together, and index under that.
/// The highest timestamp would be no version: an older change to another cell leaves it as it was.
[[nodiscard]] std::unique_ptr<store> make_layered_store(const endpoint& address);

} // namespace penstock
