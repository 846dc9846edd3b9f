#include "state/undo_file.hpp"

#include "core/diagnostic.hpp"
#include "state/folders.hpp"

#include <rocksdb/env.h>

namespace penstock {
namespace {

void check(const std::filesystem::path& file, const rocksdb::Status& status) {
  if (!status.ok())
    throw failure{{.where = file.string(),
                   .what = "the undo SQL cannot be written: " + status.ToString(),
                   .effect = "no further row is repaired",
                   .fix = "free some space under `state_dir`, and run it again"}};
}

void append(const std::filesystem::path& file, std::string_view text) {
  std::unique_ptr<rocksdb::WritableFile> opened;
  check(file, rocksdb::Env::Default()->ReopenWritableFile(file, &opened, {}));
  check(file, opened->Append(text));
  check(file, opened->Sync());
  check(file, opened->Close());
}

} // namespace

undo_file::undo_file(std::filesystem::path file, std::string opening, std::string closing)
    : file_{std::move(file)}, rest_{file_.string() + ".rest"}, opening_{std::move(opening)},
      closing_{std::move(closing)} {}

void undo_file::add(std::string_view removals, std::string_view insertions) {
  if (!has_begun_) {
    create_private_folder(file_.parent_path());
    append(file_, opening_);
    has_begun_ = true;
  }
  append(rest_, insertions); // First: no row may be removed that cannot be put back.
  append(file_, removals);
}

bool undo_file::finish() {
  if (!has_begun_)
    return false;
  std::string insertions;
  check(rest_, rocksdb::ReadFileToString(rocksdb::Env::Default(), rest_, &insertions));
  append(file_, insertions.append(closing_));
  std::filesystem::remove(rest_);
  return true;
}

} // namespace penstock
