#include "connectors/odbc/odbc_link.hpp"

#include "connectors/odbc/odbc_handle.hpp"

#include <absl/strings/str_replace.h>
#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <list>

namespace penstock {
namespace {

constexpr SQLULEN connect_seconds = 10;

SQLCHAR* as_odbc(const std::string& text) {
  return reinterpret_cast<SQLCHAR*>(const_cast<char*>(text.c_str()));
}

/// One placeholder's values, laid out as a driver reads them.
class bound_array {
public:
  explicit bound_array(const statement::array& given)
      : holds_bytes_{column{.type = given.type}.holds_bytes()}, is_lob_{given.is_lob} {
    for (const value cell : given.cells)
      width_ = std::max(width_, cell.bytes().size());
    bytes_.resize(width_ * given.cells.size());
    lengths_.reserve(given.cells.size());
    for (const value cell : given.cells) {
      std::ranges::copy(cell.bytes(), &bytes_[width_ * lengths_.size()]);
      lengths_.push_back(cell.is_null() ? SQL_NULL_DATA : std::ssize(cell.bytes()));
    }
  }

  void bind(const odbc_handle& request, std::size_t place) {
    constexpr std::array<std::array<SQLSMALLINT, 2>, 2> kinds{
        {{SQL_VARCHAR, SQL_LONGVARCHAR}, {SQL_VARBINARY, SQL_LONGVARBINARY}}};
    request.check(SQLBindParameter(request.get(), static_cast<SQLUSMALLINT>(place), SQL_PARAM_INPUT,
                                   holds_bytes_ ? SQL_C_BINARY : SQL_C_CHAR,
                                   kinds.at(holds_bytes_ ? 1 : 0).at(is_lob_ ? 1 : 0), width_, 0,
                                   bytes_.data(), static_cast<SQLLEN>(width_), lengths_.data()));
  }

private:
  bool holds_bytes_;
  bool is_lob_;
  std::size_t width_ = 1;
  std::string bytes_;
  std::vector<SQLLEN> lengths_;
};

/// Returns false for NULL. A long value comes in pieces.
bool read_cell(const odbc_handle& request, std::size_t place, bool holds_bytes, std::string& out) {
  const std::size_t terminator = holds_bytes ? 0 : 1;
  out.clear();
  for (std::size_t room = 256;; room *= 4) {
    const std::size_t start = out.size();
    out.resize(start + room + terminator, '\xFF'); // So the last NUL is the driver's terminator.
    SQLLEN left = 0;
    const SQLRETURN result = SQLGetData(request.get(), static_cast<SQLUSMALLINT>(place),
                                        holds_bytes ? SQL_C_BINARY : SQL_C_CHAR, &out[start],
                                        static_cast<SQLLEN>(room + terminator), &left);
    request.check(result);
    if (left == SQL_NULL_DATA)
      return false;
    if (result != SQL_SUCCESS_WITH_INFO) {
      out.resize(start + (result == SQL_NO_DATA ? 0 : static_cast<std::size_t>(left)));
      return true;
    }
    // There may be more. A driver may end a piece of text early, at a whole character.
    if (holds_bytes)
      out.resize(start +
                 (left == SQL_NO_TOTAL ? room : std::min(room, static_cast<std::size_t>(left))));
    else
      out.resize(std::clamp(out.rfind('\0'), start, start + room));
  }
}

std::vector<row> read_rows(const odbc_handle& request) {
  SQLSMALLINT count = 0;
  request.check(SQLNumResultCols(request.get(), &count));
  std::vector<bool> holds_bytes;
  for (SQLUSMALLINT place = 1; holds_bytes.size() < static_cast<std::size_t>(count); ++place) {
    SQLSMALLINT kind = 0;
    request.check(SQLDescribeCol(request.get(), place, nullptr, 0, nullptr, &kind, nullptr, nullptr,
                                 nullptr));
    holds_bytes.push_back(kind == SQL_BINARY || kind == SQL_VARBINARY || kind == SQL_LONGVARBINARY);
  }

  std::vector<std::string> texts(holds_bytes.size());
  std::vector<value> cells(texts.size());
  std::vector<row> rows;
  for (SQLRETURN result = SQL_SUCCESS; !cells.empty();) {
    result = SQLFetch(request.get());
    request.check(result);
    if (result == SQL_NO_DATA)
      break;
    for (std::size_t at = 0; at < cells.size(); ++at)
      cells[at] =
          read_cell(request, at + 1, holds_bytes[at], texts[at]) ? value{texts[at]} : value::null();
    rows.emplace_back(cells);
  }
  return rows;
}

class odbc_link final : public sql_link {
public:
  odbc_link(const std::string& settings, std::optional<std::chrono::seconds> patience)
      : patience_{patience} {
    environment_.check(
        SQLSetEnvAttr(environment_.get(), SQL_ATTR_ODBC_VERSION, odbc_number(SQL_OV_ODBC3), 0));
    const odbc_handle& session = session_.emplace(SQL_HANDLE_DBC, environment_.get());
    set(SQL_ATTR_LOGIN_TIMEOUT, connect_seconds);
    session.check(SQLDriverConnect(session.get(), nullptr, as_odbc(settings), SQL_NTS, nullptr, 0,
                                   nullptr, SQL_DRIVER_NOPROMPT));
  }

  odbc_link(const odbc_link&) = delete;
  odbc_link& operator=(const odbc_link&) = delete;

  ~odbc_link() override {
    SQLEndTran(SQL_HANDLE_DBC, session_->get(), SQL_ROLLBACK); // Oracle would commit.
    SQLDisconnect(session_->get());
  }

  std::vector<row> send(const statement& sql) override {
    if (sql.text.find('\0') != std::string::npos) // A driver may send what comes before it.
      throw link_error{"text cannot have a NUL character", "22021"};
    std::list<bound_array> bound;
    for (const statement::array& each : sql.arrays)
      bound.emplace_back(each);
    for (const statement::parameter& each : sql.parameters)
      bound.emplace_back(statement::array{each.type, each.is_lob, {value{each.bytes}}});
    std::vector<SQLUSMALLINT> fates(sql.arrays.empty() ? 1 : sql.arrays.front().cells.size(),
                                    SQL_PARAM_SUCCESS);

    const odbc_handle request{SQL_HANDLE_STMT, session_->get()};
    const auto set_here = [&](SQLINTEGER name, SQLPOINTER to) {
      request.check(SQLSetStmtAttr(request.get(), name, to, 0));
    };
    if (patience_ && !sql.may_take_long)
      set_here(SQL_ATTR_QUERY_TIMEOUT, odbc_number(static_cast<SQLULEN>(patience_->count())));
    set_here(SQL_ATTR_PARAMSET_SIZE, odbc_number(fates.size()));
    set_here(SQL_ATTR_PARAM_STATUS_PTR, fates.data());
    for (std::size_t place = 0; bound_array& each : bound)
      each.bind(request, ++place);

    request.check(
        SQLExecDirect(request.get(), as_odbc(sql.text), static_cast<SQLINTEGER>(sql.text.size())));
    // A driver that has written some rows of an array reports the others as a mere warning.
    if (!sql.arrays.empty() && std::ranges::any_of(fates, [](SQLUSMALLINT fate) {
          return fate != SQL_PARAM_SUCCESS && fate != SQL_PARAM_SUCCESS_WITH_INFO;
        }))
      request.raise();
    return sql.arrays.empty() ? read_rows(request) : std::vector<row>{};
  }

  void begin() override { set(SQL_ATTR_AUTOCOMMIT, SQL_AUTOCOMMIT_OFF); }
  void commit() override { end(SQL_COMMIT); }
  void rollback() override { end(SQL_ROLLBACK); }

private:
  void set(SQLINTEGER name, SQLULEN to) {
    session_->check(SQLSetConnectAttr(session_->get(), name, odbc_number(to), 0));
  }

  void end(SQLSMALLINT how) {
    session_->check(SQLEndTran(SQL_HANDLE_DBC, session_->get(), how));
    set(SQL_ATTR_AUTOCOMMIT, SQL_AUTOCOMMIT_ON);
  }

  odbc_handle environment_{SQL_HANDLE_ENV, nullptr};
  /// It can be made only once the environment has its version.
  std::optional<odbc_handle> session_;
  std::optional<std::chrono::seconds> patience_;
};

} // namespace

std::unique_ptr<sql_link> open_odbc_link(const std::string& settings,
                                         std::optional<std::chrono::seconds> patience) {
  return std::make_unique<odbc_link>(settings, patience);
}

std::string odbc_braced(std::string_view text) {
  return "{" + absl::StrReplaceAll({text.data(), text.size()}, {{"}", "}}"}}) + "}";
}

void require_odbc_driver(const link_error& error, const std::string& where) {
  if (error.state.starts_with("IM") || error.state == "01000")
    throw failure{{where, fmt::format("the ODBC driver cannot be loaded: {}", error.what()),
                   "nothing was changed",
                   "install it, and give `driver` the name that it has in odbcinst.ini"}};
}

} // namespace penstock
