#pragma once

#include <span>
#include <string_view>

namespace penstock {

/// A file of `web/`, which the build has put into the program.
struct web_file {
  std::string_view name;
  std::string_view contents;
};

[[nodiscard]] std::span<const web_file> web_files();

} // namespace penstock
