#pragma once

#include "core/text.hpp"

#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

struct gzFile_s; // NOLINT(readability-identifier-naming): the library's name.

namespace penstock {

/// No statement, and so no line, may be longer.
constexpr std::size_t max_statement_bytes = std::size_t{256} << 20U;

/// The lines of a file that may be gzipped, byte for byte but for a byte order mark.
/// Each call throws `failure`.
class input_file {
public:
  explicit input_file(std::filesystem::path path);

  /// With its newline, which only the last may lack. It is valid until the next call.
  [[nodiscard]] std::optional<std::string_view> next_line();

  /// `FILE:LINE`, for the line that was given last.
  [[nodiscard]] std::string place() const;
  [[noreturn]] void refuse(std::string what, std::string fix) const;

private:
  bool load();

  std::filesystem::path path_;
  std::unique_ptr<gzFile_s, int (*)(gzFile_s*)> file_;
  std::string buffer_;
  std::size_t taken_ = 0;
  std::int64_t line_ = 0;
};

} // namespace penstock
