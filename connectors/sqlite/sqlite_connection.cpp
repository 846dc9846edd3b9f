#include "connectors/sqlite/sqlite_connection.hpp"

#include "connectors/sqlite/sqlite_dialect.hpp"
#include "core/text.hpp"

#include <fmt/format.h>
#include <sqlite3.h>

namespace penstock {
namespace {

constexpr int lock_wait_ms = 5000;

void fail_as_conflict(sqlite3_context* call, int, sqlite3_value**) {
  sqlite3_result_error(call, "another row has its key, under the key's collation", -1);
  sqlite3_result_error_code(call, SQLITE_CONSTRAINT_UNIQUE);
}

int bind(sqlite3_stmt* query, int slot, const statement::parameter& given) {
  const column kind{.type = given.type};
  const std::string& bytes = given.bytes;
  if (kind.holds_bytes())
    return sqlite3_bind_blob64(query, slot, bytes.data(), bytes.size(), SQLITE_STATIC);
  if (kind.holds_number()) {
    if (const auto whole = parse_number<std::int64_t>(bytes))
      return sqlite3_bind_int64(query, slot, *whole);
    if (const auto number = parse_number<double>(bytes))
      return sqlite3_bind_double(query, slot, *number);
  }
  return sqlite3_bind_text64(query, slot, bytes.data(), bytes.size(), SQLITE_STATIC, SQLITE_UTF8);
}

row read_row(sqlite3_stmt* query) {
  const int width = sqlite3_column_count(query);
  std::vector<std::string> numbers(static_cast<std::size_t>(width));
  std::vector<value> cells;
  for (int index = 0; index < width; ++index) {
    const int type = sqlite3_column_type(query, index);
    if (type == SQLITE_NULL) {
      cells.push_back(value::null());
    } else if (type == SQLITE_FLOAT) { // SQLite's own text has 15 digits only.
      cells.emplace_back(numbers[cells.size()] =
                             fmt::to_string(sqlite3_column_double(query, index)));
    } else {
      const void* bytes = type == SQLITE_BLOB ? sqlite3_column_blob(query, index)
                                              : sqlite3_column_text(query, index);
      const auto size = static_cast<std::size_t>(sqlite3_column_bytes(query, index));
      cells.emplace_back(std::string_view{static_cast<const char*>(bytes), size});
    }
  }
  return row{cells};
}

} // namespace

sqlite_connection::sqlite_connection(endpoint address)
    : address_{std::move(address)}, file_{nullptr, sqlite3_close} {}

std::vector<row> sqlite_connection::run(const statement& sql) {
  sqlite3_stmt* prepared = nullptr;
  int code = sqlite3_prepare_v2(opened(), sql.text.c_str(), -1, &prepared, nullptr);
  const std::unique_ptr<sqlite3_stmt, int (*)(sqlite3_stmt*)> query{prepared, sqlite3_finalize};
  for (std::size_t index = 0; index < sql.parameters.size() && code == SQLITE_OK; ++index)
    code = bind(prepared, static_cast<int>(index + 1), sql.parameters[index]);
  if (code != SQLITE_OK)
    raise(code);

  std::vector<row> rows;
  while ((code = sqlite3_step(prepared)) == SQLITE_ROW)
    rows.push_back(read_row(prepared));
  if (code != SQLITE_DONE)
    raise(code);
  return rows;
}

void sqlite_connection::begin(std::span<const table* const>) {
  run({"BEGIN IMMEDIATE"});
  in_transaction_ = true;
}

void sqlite_connection::commit() {
  run({"COMMIT"});
  in_transaction_ = false;
}

void sqlite_connection::rollback() noexcept {
  in_transaction_ = false;
  if (file_ && sqlite3_exec(file_.get(), "ROLLBACK", nullptr, nullptr, nullptr) != SQLITE_OK)
    file_.reset(); // Closing rolls back too.
}

bool sqlite_connection::is_read_only() {
  return sqlite3_db_readonly(opened(), "main") != 0;
}

sqlite3* sqlite_connection::opened() {
  if (file_)
    return file_.get();
  sqlite3* handle = nullptr;
  const int code = sqlite3_open_v2(address_.file.c_str(), &handle, SQLITE_OPEN_READWRITE, nullptr);
  decltype(file_) file{handle, sqlite3_close};
  if (code != SQLITE_OK)
    throw failure{{
        .where = address_.location,
        .what = fmt::format("cannot open {}: {}", address_.file.string(), sqlite3_errstr(code)),
        .effect = "nothing was written",
        .fix = "create the database and its tables with sqlite3, or correct the target's `url`",
    }};
  sqlite3_extended_result_codes(handle, 1);
  sqlite3_busy_timeout(handle, lock_wait_ms);
  sqlite3_db_config(handle, SQLITE_DBCONFIG_ENABLE_FKEY, 0, nullptr);
  sqlite3_create_function(handle, sqlite_conflict_function, 0, SQLITE_UTF8, nullptr,
                          fail_as_conflict, nullptr, nullptr);
  file_ = std::move(file);
  return handle;
}

void sqlite_connection::raise(int code) {
  const std::string words = sqlite3_errmsg(file_.get());
  const unsigned family = static_cast<unsigned>(code) & 0xFFU;
  if (family == SQLITE_BUSY || family == SQLITE_LOCKED)
    throw outage{outage::kind::busy, words};

  const diagnostic problem{.where = address_.location,
                           .what =
                               fmt::format("SQLite says of {}: {}", address_.file.string(), words),
                           .effect = "the work stops here, and no row that is left counts as done",
                           .fix = "correct that, then run again"};
  // A trigger can end the whole transaction. Going on would write without the tokens checked.
  const bool goes_on = !in_transaction_ || sqlite3_get_autocommit(file_.get()) == 0;
  if (!goes_on ||
      (family != SQLITE_CONSTRAINT && family != SQLITE_MISMATCH && family != SQLITE_TOOBIG))
    throw failure{problem};
  const bool collides = code == SQLITE_CONSTRAINT_UNIQUE || code == SQLITE_CONSTRAINT_PRIMARYKEY;
  throw refused_statement{problem,
                          {collides ? hold_reason::conflict : hold_reason::rejected, words}};
}

} // namespace penstock
