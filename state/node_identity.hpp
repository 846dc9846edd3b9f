#pragma once

#include <filesystem>
#include <optional>
#include <string>

namespace penstock {

[[nodiscard]] std::string host_name();

/// The id of whichever node has this run folder. It stays the same over restarts, and is another
/// for a copy of the folder. Empty if the folder has no `node` file.
[[nodiscard]] std::string node_id_of(const std::filesystem::path& run_folder);

/// Whether that node's process exists. Nothing unless its folder is here.
[[nodiscard]] std::optional<bool> is_running_here(const std::filesystem::path& state_dir,
                                                  const std::string& node);

} // namespace penstock
