#include "connectors/postgresql/libpq_link.hpp"

#include <arpa/inet.h>
#include <libpq-fe.h>
#include <poll.h>

#include <algorithm>
#include <cerrno>
#include <cstring>

namespace penstock {
namespace {

constexpr int reply_milliseconds = 120'000;

// From pg_type.
constexpr Oid bytes_type = 17;
constexpr Oid text_type = 25;
constexpr Oid bytes_array_type = 1001;
constexpr Oid text_array_type = 1009;

constexpr const char* connection_failure = "08006";

using result_ptr = std::unique_ptr<PGresult, decltype(&PQclear)>;

void append_word(std::string& out, std::size_t number) {
  const std::uint32_t word = htonl(static_cast<std::uint32_t>(number));
  out.append(reinterpret_cast<const char*>(&word), sizeof word);
}

/// The binary form, in which nothing needs an escape.
std::string encode(const statement::array& given, Oid item_type) {
  constexpr std::size_t null_length = 0xFFFF'FFFF;
  const std::size_t has_nulls = std::ranges::any_of(given.cells, &value::is_null) ? 1 : 0;
  std::string out;
  // The dimensions, a flag, the items' type, their number, and the first one's index.
  for (const std::size_t word :
       {std::size_t{1}, has_nulls, std::size_t{item_type}, given.cells.size(), std::size_t{1}})
    append_word(out, word);
  for (const value cell : given.cells) {
    append_word(out, cell.is_null() ? null_length : cell.bytes().size());
    out += cell.bytes();
  }
  return out;
}

std::string unescaped(const char* text) {
  std::size_t length = 0;
  const std::unique_ptr<unsigned char, decltype(&PQfreemem)> bytes{
      PQunescapeBytea(reinterpret_cast<const unsigned char*>(text), &length), PQfreemem};
  if (!bytes)
    throw std::bad_alloc{};
  return {reinterpret_cast<const char*>(bytes.get()), length};
}

std::vector<row> read_rows(const PGresult* result) {
  std::vector<value> cells(static_cast<std::size_t>(PQnfields(result)));
  std::vector<std::string> scratch(cells.size());
  std::vector<row> rows;
  rows.reserve(static_cast<std::size_t>(PQntuples(result)));
  for (int line = 0; line < PQntuples(result); ++line) {
    for (std::size_t at = 0; at < cells.size(); ++at) {
      const int place = static_cast<int>(at);
      const char* text = PQgetvalue(result, line, place);
      if (PQgetisnull(result, line, place) != 0)
        cells[at] = value::null();
      else if (PQftype(result, place) == bytes_type)
        cells[at] = value{scratch[at] = unescaped(text)};
      else
        cells[at] = value{{text, static_cast<std::size_t>(PQgetlength(result, line, place))}};
    }
    rows.emplace_back(cells);
  }
  return rows;
}

class libpq_link final : public sql_link {
public:
  explicit libpq_link(const std::map<std::string, std::string>& settings) {
    std::vector<const char*> keys;
    std::vector<const char*> values;
    for (const auto& [key, text] : settings) {
      keys.push_back(key.c_str());
      values.push_back(text.c_str());
    }
    keys.push_back(nullptr);
    values.push_back(nullptr);
    server_.reset(PQconnectdbParams(keys.data(), values.data(), 0));
    if (PQstatus(server_.get()) != CONNECTION_OK)
      throw link_error{PQerrorMessage(server_.get()), "08001"};
    PQsetNoticeProcessor(server_.get(), [](void*, const char*) {}, nullptr); // They may quote rows.
    require(PQsetnonblocking(server_.get(), 1) == 0);
  }

  std::vector<row> send(const statement& sql) override { return read_rows(execute(sql).get()); }
  void begin() override { execute({"BEGIN"}); }
  void rollback() override { execute({"ROLLBACK"}); }

  void commit() override {
    // The server answers the COMMIT of a failed transaction with no error.
    if (std::strcmp(PQcmdStatus(execute({"COMMIT"}).get()), "COMMIT") != 0)
      throw link_error{"the transaction was rolled back", "40000"};
  }

private:
  void require(bool is_done) const {
    if (!is_done)
      throw link_error{PQerrorMessage(server_.get()), connection_failure};
  }

  /// The library's blocking calls have no time limit.
  void await(short events, bool may_take_long) {
    pollfd socket{.fd = PQsocket(server_.get()), .events = events};
    require(socket.fd >= 0);
    if (poll(&socket, 1, may_take_long ? -1 : reply_milliseconds) == 0)
      throw link_error{"the server does not answer", connection_failure};
    require(PQconsumeInput(server_.get()) == 1);
  }

  void submit(const statement& sql) {
    std::vector<std::string> encoded;
    std::vector<Oid> types;
    std::vector<const char*> values;
    std::vector<int> lengths;
    encoded.reserve(sql.arrays.size()); // `values` points into it.
    for (const statement::array& each : sql.arrays) {
      const bool holds_bytes = column{.type = each.type}.holds_bytes();
      values.push_back(
          encoded.emplace_back(encode(each, holds_bytes ? bytes_type : text_type)).data());
      lengths.push_back(static_cast<int>(encoded.back().size()));
      types.push_back(holds_bytes ? bytes_array_type : text_array_type);
    }
    const std::vector<int> are_binary(values.size(), 1);
    // Unlike a plain query, this takes only one statement.
    require(PQsendQueryParams(server_.get(), sql.text.c_str(), static_cast<int>(values.size()),
                              types.data(), values.data(), lengths.data(), are_binary.data(),
                              0) == 1);
    for (int unsent = PQflush(server_.get()); unsent != 0; unsent = PQflush(server_.get())) {
      require(unsent > 0);
      await(POLLIN | POLLOUT, false);
    }
  }

  result_ptr execute(const statement& sql) {
    if (sql.text.find('\0') != std::string::npos) // The library would send what comes before it.
      throw link_error{"text cannot have a NUL character", "22021"};
    submit(sql);
    result_ptr first{nullptr, PQclear};
    for (;;) {
      while (PQisBusy(server_.get()) == 1)
        await(POLLIN, sql.may_take_long);
      result_ptr next{PQgetResult(server_.get()), PQclear};
      if (!next)
        break;
      // Outside a transaction, the error of the commit comes after the statement's result.
      if (!first || (is_good(first.get()) && !is_good(next.get())))
        first = std::move(next);
    }
    if (is_good(first.get()))
      return first;
    const char* state = PQresultErrorField(first.get(), PG_DIAG_SQLSTATE);
    require(state != nullptr && PQstatus(server_.get()) == CONNECTION_OK);
    throw link_error{PQresultErrorField(first.get(), PG_DIAG_MESSAGE_PRIMARY), state};
  }

  static bool is_good(const PGresult* result) {
    return PQresultStatus(result) == PGRES_COMMAND_OK || PQresultStatus(result) == PGRES_TUPLES_OK;
  }

  std::unique_ptr<PGconn, decltype(&PQfinish)> server_{nullptr, PQfinish};
};

} // namespace

std::unique_ptr<sql_link> open_libpq_link(const std::map<std::string, std::string>& settings) {
  return std::make_unique<libpq_link>(settings);
}

} // namespace penstock
