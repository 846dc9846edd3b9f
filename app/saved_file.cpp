#include "app/saved_file.hpp"

#include "core/diagnostic.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>

namespace penstock {

void replace_file(const std::filesystem::path& file, std::string_view contents) {
  const std::filesystem::path real =
      std::filesystem::weakly_canonical(std::filesystem::absolute(file)); // A link stays one.
  std::string draft = real.string() + ".XXXXXX";
  const int descriptor = mkostemp(draft.data(), O_CLOEXEC);
  bool is_done = descriptor >= 0 &&
                 write(descriptor, contents.data(), contents.size()) == std::ssize(contents);
  if (struct stat old{}; is_done && stat(real.c_str(), &old) == 0) {
    // Only root may give a file away.
    const bool has_group = fchown(descriptor, old.st_uid, old.st_gid) == 0 ||
                           fchown(descriptor, geteuid(), old.st_gid) == 0;
    is_done = fchmod(descriptor, old.st_mode & (has_group ? ACCESSPERMS : S_IRWXU)) == 0;
  }
  is_done = is_done && fsync(descriptor) == 0 && rename(draft.c_str(), real.c_str()) == 0;
  const std::string cause = std::generic_category().message(errno);
  if (descriptor >= 0)
    close(descriptor);
  if (is_done)
    return;
  unlink(draft.c_str());
  throw failure{{file.string(), "the file cannot be written: " + cause, "it is as it was",
                 "let this user write its folder, and see that the disk has room"}};
}

} // namespace penstock
