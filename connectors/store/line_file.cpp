#include "connectors/store/line_file.hpp"

#include "core/diagnostic.hpp"

#include <fmt/format.h>

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <system_error>

namespace penstock {
namespace {

class open_file {
public:
  open_file(std::filesystem::path path, int flags)
      : path_{std::move(path)}, handle_{open(path_.c_str(), flags | O_CLOEXEC, S_IRUSR | S_IWUSR)} {
    check(handle_);
  }
  open_file(const open_file&) = delete;
  open_file& operator=(const open_file&) = delete;
  ~open_file() { close(handle_); }

  [[nodiscard]] int handle() const { return handle_; }

  void check(std::int64_t result) const {
    if (result < 0)
      throw outage{outage::kind::busy, fmt::format("{} cannot be written: {}", path_.string(),
                                                   std::generic_category().message(errno))};
  }

private:
  std::filesystem::path path_;
  int handle_;
};

off_t end_of_last_line(const open_file& file) {
  std::array<char, 4096> block{};
  off_t end = lseek(file.handle(), 0, SEEK_END);
  file.check(end);
  while (end > 0) {
    const off_t start = std::max<off_t>(end - std::ssize(block), 0);
    const ssize_t count =
        pread(file.handle(), block.data(), static_cast<std::size_t>(end - start), start);
    file.check(count);
    if (const std::size_t last =
            std::string_view{block.data(), static_cast<std::size_t>(count)}.rfind('\n');
        last != std::string_view::npos)
      return start + static_cast<off_t>(last) + 1;
    end = start;
  }
  return 0;
}

} // namespace

void append_lines(const std::filesystem::path& file, std::string_view lines) {
  const open_file out{file, O_RDWR | O_CREAT | O_APPEND};
  out.check(flock(out.handle(), LOCK_EX));
  const off_t end = end_of_last_line(out);
  out.check(ftruncate(out.handle(), end));
  while (!lines.empty()) {
    const ssize_t count = write(out.handle(), lines.data(), lines.size());
    out.check(count);
    lines.remove_prefix(static_cast<std::size_t>(count));
  }
  out.check(fdatasync(out.handle()));
  if (end == 0) { // Its name must last too.
    const open_file folder{file.parent_path(), O_RDONLY | O_DIRECTORY};
    folder.check(fsync(folder.handle()));
  }
}

} // namespace penstock
