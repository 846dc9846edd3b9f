#include "state/folders.hpp"

#include "core/diagnostic.hpp"
#include "state/node_identity.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <rocksdb/env.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <random>
#include <system_error>

namespace penstock {
namespace {

[[noreturn]] void refuse(const std::filesystem::path& path, std::string_view action,
                         const std::string& cause) {
  throw failure{{.where = path.string(),
                 .what = fmt::format("cannot {}: {}", action, cause),
                 .effect = "this node cannot run; no row is lost",
                 .fix = "set `state_dir` to a folder that this user can write, with free space"}};
}

std::string reason(int error_number) {
  return std::generic_category().message(error_number);
}

} // namespace

void create_private_folder(const std::filesystem::path& folder) {
  const auto named = folder.has_filename() ? folder : folder.parent_path();
  std::error_code above;
  std::filesystem::create_directories(named.parent_path(), above);
  if (mkdir(named.c_str(), S_IRWXU) != 0 && errno != EEXIST)
    refuse(named, "create the folder", above ? above.message() : reason(errno));
}

run_folder::run_folder(const std::filesystem::path& state_dir) {
  create_private_folder(state_dir);
  for (int number = 0;; ++number) {
    path_ = state_dir / fmt::format("run-{}", number);
    create_private_folder(path_);
    lock_ = open(path_.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (lock_ < 0)
      refuse(path_, "open the folder", reason(errno));
    if (flock(lock_, LOCK_EX | LOCK_NB) == 0)
      return;
    const int refusal = errno;
    close(lock_);
    if (refusal != EWOULDBLOCK)
      refuse(path_, "lock the folder", reason(refusal));
  }
}

run_folder::~run_folder() {
  close(lock_);
}

std::string run_folder::node_id() const {
  if (node_id_of(path_).empty()) {
    std::random_device entropy;
    write_durably(path_ / "node", fmt::format("{:08x}{:08x}\n", entropy(), entropy()));
  }
  return node_id_of(path_);
}

void run_folder::empty() const {
  std::error_code refusal;
  for (const auto& entry : std::filesystem::directory_iterator{path_, refusal})
    if (!refusal && entry.path().filename() != "node")
      std::filesystem::remove_all(entry.path(), refusal);
  if (refusal)
    refuse(path_, "empty the folder", refusal.message());
}

void run_folder::write_durably(const std::filesystem::path& file, std::string_view contents) const {
  const auto check = [&](const rocksdb::Status& status) {
    if (!status.ok())
      refuse(file, "write the file", status.ToString());
  };
  rocksdb::Env* disk = rocksdb::Env::Default();
  const std::filesystem::path draft = path_ / "draft";
  check(rocksdb::WriteStringToFile(disk, contents, draft, /*should_sync=*/true));
  check(disk->RenameFile(draft, file));
  std::unique_ptr<rocksdb::Directory> folder;
  check(disk->NewDirectory(file.parent_path(), &folder));
  check(folder->Fsync());
}

} // namespace penstock
