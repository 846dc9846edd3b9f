#include "connectors/file/line_reader.hpp"

#include "core/diagnostic.hpp"
#include "core/text.hpp"

#include <sys/stat.h>

#include <algorithm>
#include <cerrno>
#include <fstream>
#include <system_error>
#include <utility>

namespace penstock {
namespace {

constexpr std::size_t block_bytes = std::size_t{256} << 10U;
/// Each block repeats this much of the one before, which shows a file rewritten in place.
constexpr std::size_t overlap_bytes = 4096;

[[noreturn]] void refuse(const stream_file& file, std::string what, std::string fix) {
  throw failure{{.where = file.path.string(),
                 .what = std::move(what),
                 .effect = "no more of it is read",
                 .fix = std::move(fix)}};
}

[[noreturn]] void refuse_for_errno(const stream_file& file) {
  refuse(file, "cannot read the file: " + std::generic_category().message(errno),
         "check its permissions, and its path in `files`, which starts at the job file");
}

struct stat status_of(const stream_file& file) {
  struct stat status{};
  if (::stat(file.path.c_str(), &status) != 0)
    refuse_for_errno(file);
  if (!S_ISREG(status.st_mode))
    refuse(file, "this is not a regular file",
           "save the messages in a file: resuming needs to read them again");
  return status;
}

std::string read_bytes(const stream_file& file, std::size_t from, std::size_t count) {
  std::string bytes(count, '\0');
  std::ifstream input{file.path, std::ios::binary};
  if (!input.seekg(static_cast<std::streamoff>(from)) ||
      input.read(bytes.data(), std::ssize(bytes)).bad())
    refuse_for_errno(file);
  bytes.resize(static_cast<std::size_t>(input.gcount()));
  return bytes;
}

/// Without a byte order mark, the first character gives it away: it is ASCII beside a zero.
bool is_utf16(std::string_view start) {
  return start.starts_with("\xFF\xFE") || start.starts_with("\xFE\xFF") ||
         (start.size() >= 2 && (start[0] == '\0') != (start[1] == '\0'));
}

} // namespace

line_reader::outcome line_reader::load() {
  const struct stat status = status_of(file_);
  const auto file_bytes = static_cast<std::size_t>(status.st_size);
  const std::size_t overlap = std::min(block_.size(), overlap_bytes);
  const std::size_t from = block_end_ - overlap;
  const std::size_t fresh = std::min(block_bytes, file_bytes - std::min(file_bytes, block_end_));

  std::string bytes = read_bytes(file_, from, overlap + fresh);
  if (block_end_ > 0 &&
      (status.st_ino != inode_ ||
       !bytes.starts_with(std::string_view{block_}.substr(block_.size() - overlap)))) {
    *this = line_reader{file_};
    return outcome::changed;
  }
  if (from == 0 && is_utf16(bytes))
    refuse(file_, "the file is encoded as UTF-16", "convert it: iconv -f UTF-16 -t UTF-8");

  inode_ = status.st_ino;
  block_ = std::move(bytes);
  block_end_ = from + block_.size();
  taken_bytes_ = overlap;
  std::string{}.swap(completed_); // Unlike `clear`, this frees a huge line.
  return block_.size() > overlap ? outcome::loaded : outcome::exhausted;
}

std::optional<std::string_view> line_reader::take_line() {
  const std::string_view rest = std::string_view{block_}.substr(taken_bytes_);
  const std::size_t newline = rest.find('\n');
  if (newline == std::string_view::npos) {
    extend_partial(rest);
    taken_bytes_ = block_.size();
    return std::nullopt;
  }

  taken_bytes_ += newline + 1;
  std::string_view line = rest.substr(0, newline);
  if (!partial_.empty()) {
    extend_partial(line);
    completed_ = std::exchange(partial_, {});
    line = completed_;
  }
  line = trimmed(line);
  in_first_line_ = false;
  return line;
}

std::optional<std::string_view> line_reader::unterminated_line() const {
  const std::string_view line = trimmed(partial_);
  return line.empty() ? std::nullopt : std::optional{line};
}

void line_reader::extend_partial(std::string_view text) {
  // A line that is too long must still be so once it has been trimmed.
  const std::size_t most_bytes = byte_order_mark.size() + max_bytes_ + 2;
  partial_ += text.substr(0, most_bytes - partial_.size());
}

std::string_view line_reader::trimmed(std::string_view line) const {
  if (in_first_line_ && line.starts_with(byte_order_mark))
    line.remove_prefix(byte_order_mark.size());
  if (line.ends_with('\r'))
    line.remove_suffix(1);
  return line.substr(0, max_bytes_ + 1);
}

} // namespace penstock
