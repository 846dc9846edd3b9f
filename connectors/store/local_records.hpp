#pragma once

#include "connectors/store/record_store.hpp"

#include <filesystem>
#include <memory>

namespace penstock {

/// Records for a sink that cannot keep any, in a SQLite file of this folder.
[[nodiscard]] std::unique_ptr<record_store> open_local_records(const std::filesystem::path& folder);

} // namespace penstock
