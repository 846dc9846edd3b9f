#include "replay/input_file.hpp"

#include "core/diagnostic.hpp"

#include <fmt/core.h>
#include <zlib.h>

#include <cerrno>
#include <system_error>

namespace penstock {
namespace {

constexpr unsigned block_bytes = 256U << 10U;

} // namespace

input_file::input_file(std::filesystem::path path)
    : path_{std::move(path)}, file_{nullptr, gzclose} {
  // Each is read twice: once to check it or to find its place, and once to use it.
  if (std::filesystem::exists(path_) && !std::filesystem::is_regular_file(path_))
    refuse("this is not a regular file", "save its contents in one, and name that");
  file_.reset(gzopen(path_.c_str(), "rbe"));
  if (!file_)
    refuse("the file cannot be read: " + std::generic_category().message(errno),
           "check its path and its permissions");
  load();
  if (buffer_.starts_with(byte_order_mark))
    taken_ = byte_order_mark.size();
  if (buffer_.starts_with("\xFF\xFE") || buffer_.starts_with("\xFE\xFF"))
    refuse("the file is encoded as UTF-16", "save it as UTF-8");
  if (buffer_.starts_with("PK\x03\x04"))
    refuse("the file is a workbook or a ZIP archive", "save it as CSV in UTF-8, or unpack it");
}

bool input_file::load() {
  buffer_.erase(0, taken_);
  taken_ = 0;
  const std::size_t kept = buffer_.size();
  buffer_.resize(kept + block_bytes);
  const int count = gzread(file_.get(), &buffer_[kept], block_bytes);
  int code = Z_OK;
  const char* cause = gzerror(file_.get(), &code);
  if (count <= 0 && code != Z_OK)
    refuse(fmt::format("the file is damaged or cut short: {}", cause), "copy it again");
  buffer_.resize(kept + static_cast<std::size_t>(count));
  return count > 0;
}

std::optional<std::string_view> input_file::next_line() {
  std::size_t end = buffer_.find('\n', taken_);
  while (end == std::string::npos) {
    const std::size_t searched = buffer_.size() - taken_;
    if (searched > 2 * max_statement_bytes) // In a capture, its quotes are doubled.
      refuse("the next line is longer than any statement may be",
             "check that this is the right file");
    if (!load())
      break;
    end = buffer_.find('\n', searched);
  }
  const std::string_view line =
      std::string_view{buffer_}.substr(taken_, end == std::string::npos ? end : end + 1 - taken_);
  if (line.empty())
    return std::nullopt;
  taken_ += line.size();
  ++line_;
  return line;
}

std::string input_file::place() const {
  return line_ == 0 ? path_.string() : fmt::format("{}:{}", path_.string(), line_);
}

void input_file::refuse(std::string what, std::string fix) const {
  throw failure{{place(), std::move(what), "the file is not used", std::move(fix)}};
}

} // namespace penstock
