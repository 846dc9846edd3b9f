#pragma once

#include <filesystem>
#include <string_view>

namespace penstock {

/// Appends whole lines, durably, and one process at a time. It first removes a line that a crash
/// has left unfinished. Throws `outage`.
void append_lines(const std::filesystem::path& file, std::string_view lines);

} // namespace penstock
