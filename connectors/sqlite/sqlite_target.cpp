#include "connectors/sqlite/sqlite_target.hpp"

#include "connectors/sql/sql_target.hpp"
#include "connectors/sqlite/sqlite_connection.hpp"
#include "connectors/sqlite/sqlite_dialect.hpp"
#include "connectors/sqlite/sqlite_schema.hpp"
#include "connectors/sqlite/sqlite_surveyor.hpp"

namespace penstock {
namespace {

class sqlite_engine final : public engine {
public:
  explicit sqlite_engine(const endpoint& address) : session_{address} {}

  connection& session() override { return session_; }
  [[nodiscard]] const dialect& speech() const override { return sqlite_dialect(); }
  [[nodiscard]] bool has_lanes() const override { return false; }
  table_surveyor& surveyor() override { return surveyor_; }
  bool ignores_case() override { return true; }

  std::vector<table_name> list_tables() override { return list_sqlite_tables(session_); }

  std::vector<table_schema> describe(const std::set<table_name>& wanted) override {
    std::vector<table_schema> definitions;
    definitions.reserve(wanted.size());
    for (const table_name& name : wanted)
      definitions.push_back(describe_sqlite_table(session_, name));
    return definitions;
  }

  std::vector<side_effect> side_effects() override { return list_sqlite_side_effects(session_); }

  std::vector<diagnostic> check(std::span<const table* const>,
                                std::span<const table* const>) override {
    if (!session_.is_read_only())
      return {};
    return {{.what = "the database file is read-only",
             .effect = "the job could not write",
             .fix = "let this user write the file and its folder"}};
  }

  /// So that readers, `status` among them, neither wait for the job nor hold it up.
  void prepare() override { session_.run({"PRAGMA journal_mode = WAL"}); }

private:
  sqlite_connection session_;
  sqlite_surveyor surveyor_{*this};
};

} // namespace

std::unique_ptr<target> open_sqlite_target(const endpoint& address, const std::string& job_name) {
  return make_sql_target(std::make_unique<sqlite_engine>(address), address, job_name);
}

} // namespace penstock
