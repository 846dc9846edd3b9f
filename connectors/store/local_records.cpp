#include "connectors/store/local_records.hpp"

#include "connectors/sqlite/sqlite_connection.hpp"

#include <fstream>

namespace penstock {
namespace {

class local_records final : public record_store {
public:
  explicit local_records(const std::filesystem::path& folder)
      : file_{folder / "_penstock.db"}, session_{{.location = folder.string(), .file = file_}} {}

  void make() override {
    std::error_code left_to_sqlite;
    std::filesystem::create_directories(file_.parent_path(), left_to_sqlite);
    // Closing a file that SQLite has open would give up its locks.
    if (!std::filesystem::exists(file_, left_to_sqlite))
      std::ofstream{file_, std::ios::app}.close();
    session_.run({"CREATE TABLE IF NOT EXISTS records (id TEXT PRIMARY KEY, text TEXT NOT NULL)"});
  }

  std::vector<record> read(std::span<const std::string> ids) override {
    std::vector<record> found;
    for (const std::string& id : ids)
      found.push_back({id});
    if (!is_made())
      return found;
    within_transaction(false, [&] {
      for (record& each : found)
        each.tag = each.text = text_of(each.id);
    });
    return found;
  }

  std::vector<record> list(const std::string& prefix, const std::string& after, std::size_t limit,
                           bool /*wants_texts*/) override {
    std::vector<record> found;
    if (!is_made())
      return found;
    for (const row& each :
         session_.run({"SELECT id, text FROM records WHERE id > ?1 AND id < ?2 || char(1114111) "
                       "ORDER BY id LIMIT " +
                           std::to_string(limit),
                       {{.bytes = std::max(prefix, after)}, {.bytes = prefix}}})) {
      const std::string text{each[1].bytes()};
      found.push_back({std::string{each[0].bytes()}, text, text});
    }
    return found;
  }

  std::vector<bool> swap(std::span<const record> records) override {
    std::vector<bool> done;
    if (records.empty())
      return done;
    within_transaction(true, [&] {
      for (const auto& [id, text, tag] : records) {
        done.push_back(text_of(id) == tag);
        if (done.back())
          session_.run(text.empty() ? statement{"DELETE FROM records WHERE id = ?", {{.bytes = id}}}
                                    : statement{"REPLACE INTO records VALUES (?, ?)",
                                                {{.bytes = id}, {.bytes = text}}});
      }
    });
    return done;
  }

private:
  bool is_made() {
    std::error_code counts_as_absent;
    return is_made_ = is_made_ || (std::filesystem::exists(file_, counts_as_absent) &&
                                   !session_.run({"SELECT 1 FROM sqlite_master"}).empty());
  }

  std::string text_of(const std::string& id) {
    const std::vector<row> found =
        session_.run({"SELECT text FROM records WHERE id = ?", {{.bytes = id}}});
    return found.empty() ? "" : std::string{found[0][0].bytes()};
  }

  template <class Work>
  void within_transaction(bool writes, Work work) {
    session_.run({writes ? "BEGIN IMMEDIATE" : "BEGIN"});
    try {
      work();
      session_.run({"COMMIT"});
    } catch (...) {
      session_.rollback();
      throw;
    }
  }

  std::filesystem::path file_;
  sqlite_connection session_;
  bool is_made_ = false;
};

} // namespace

std::unique_ptr<record_store> open_local_records(const std::filesystem::path& folder) {
  return std::make_unique<local_records>(folder);
}

} // namespace penstock
