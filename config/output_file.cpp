#include "config/output_file.hpp"

#include "core/diagnostic.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>

namespace penstock {

output_file::output_file(const std::filesystem::path& path)
    : path_{path}, real_{std::filesystem::weakly_canonical(
                       std::filesystem::absolute(path))}, // A link stays one.
      draft_{real_.string() + ".XXXXXX"}, file_{nullptr, std::fclose} {
  if (std::filesystem::exists(real_) && !std::filesystem::is_regular_file(real_))
    throw failure{{path_.string(), "this is not a regular file", "it is as it was", "name a file"}};
  if (const int descriptor = mkostemp(draft_.data(), O_CLOEXEC); descriptor >= 0)
    file_.reset(fdopen(descriptor, "w"));
  if (!file_)
    refuse();
}

output_file::~output_file() {
  if (file_)
    unlink(draft_.c_str());
}

void output_file::write(std::string_view bytes) {
  if (std::fwrite(bytes.data(), 1, bytes.size(), file_.get()) != bytes.size())
    refuse();
}

void output_file::finish() {
  const int descriptor = fileno(file_.get());
  if (struct stat old{}; stat(real_.c_str(), &old) == 0) {
    // Only root may give a file away.
    const bool has_group = fchown(descriptor, old.st_uid, old.st_gid) == 0 ||
                           fchown(descriptor, geteuid(), old.st_gid) == 0;
    if (fchmod(descriptor, old.st_mode & (has_group ? ACCESSPERMS : S_IRWXU)) != 0)
      refuse();
  }
  if (std::fflush(file_.get()) != 0 || fsync(descriptor) != 0 ||
      rename(draft_.c_str(), real_.c_str()) != 0)
    refuse();
  file_.reset();
}

void output_file::refuse() const {
  throw failure{
      {path_.string(), "the file cannot be written: " + std::generic_category().message(errno),
       "it is as it was", "let this user write its folder, and see that the disk has room"}};
}

void replace_file(const std::filesystem::path& file, std::string_view contents) {
  output_file draft{file};
  draft.write(contents);
  draft.finish();
}

} // namespace penstock
