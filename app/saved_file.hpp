#pragma once

#include <filesystem>
#include <string_view>

namespace penstock {

/// Gives the file these contents whole or not at all, and keeps its rights and group.
/// A new one is private. Throws `failure`.
void replace_file(const std::filesystem::path& file, std::string_view contents);

} // namespace penstock
