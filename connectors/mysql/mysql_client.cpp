#include "connectors/mysql/mysql_client.hpp"

#include "connectors/mysql/mysql_flavour.hpp"
#include "core/diagnostic.hpp"

#include <errmsg.h>
#include <fmt/core.h>
#include <mysql.h>
#include <poll.h>

#include <utility>

namespace penstock {
namespace {

constexpr unsigned connect_seconds = 10;
/// For a statement to end once it has been told to.
constexpr std::chrono::seconds grace{10};

void set_options(MYSQL* link, const endpoint& address, std::chrono::milliseconds patience) {
  const auto reply_seconds =
      static_cast<unsigned>(std::chrono::ceil<std::chrono::seconds>(patience + grace).count());
  const unsigned protocol = MYSQL_PROTOCOL_TCP;
  const unsigned sends_files = 0;
  const my_bool has_tls = address.tls ? 1 : 0;
  mysql_options(link, MYSQL_OPT_PROTOCOL, &protocol);
  mysql_options(link, MYSQL_OPT_LOCAL_INFILE, &sends_files);
  mysql_options(link, MYSQL_OPT_CONNECT_TIMEOUT, &connect_seconds);
  mysql_options(link, MYSQL_OPT_READ_TIMEOUT, &reply_seconds);
  mysql_options(link, MYSQL_OPT_WRITE_TIMEOUT, &reply_seconds);
  mysql_options(link, MYSQL_SET_CHARSET_NAME, "utf8mb4");
  mysql_options(link, MYSQL_OPT_SSL_ENFORCE, &has_tls);
  mysql_options(link, MYSQL_OPT_SSL_VERIFY_SERVER_CERT, &has_tls);
  if (address.tls)
    mysql_options(link, MYSQL_OPT_SSL_CA, address.authorities().c_str());
}

} // namespace

mysql_client::mysql_client(endpoint address, std::chrono::milliseconds patience)
    : address_{std::move(address)}, patience_{patience}, link_{mysql_init(nullptr), mysql_close} {
  if (!link_)
    throw std::bad_alloc{};
  set_options(link_.get(), address_, patience);
  if (mysql_real_connect(link_.get(), address_.host.c_str(), address_.user.c_str(),
                         address_.password.c_str(), nullptr,
                         address_.port.value_or(default_mysql_port(address_.scheme)), nullptr,
                         CLIENT_MULTI_RESULTS) == nullptr)
    throw failure{{address_.location,
                   fmt::format("server {} takes no connection: {} (error {})", address_.name,
                               mysql_error(link_.get()), mysql_errno(link_.get())),
                   "the work stops here", "start it, correct `url`, or raise its max_connections"}};
}

server_answer mysql_client::send(std::string_view sql, const row_reader& read) {
  return send_within(patience_, sql, read);
}

server_answer mysql_client::send_within(std::chrono::milliseconds patience, std::string_view sql,
                                        const row_reader& read) {
  deadline_ = clock::now() + patience;
  is_overdue_ = false;
  if (mysql_send_query(link_.get(), sql.data(), sql.size()) != 0)
    return last_answer();
  pollfd socket{.fd = mysql_get_socket(link_.get()), .events = POLLIN};
  if (poll(&socket, 1, static_cast<int>(patience.count())) == 0)
    interrupt();
  const bool went_well = mysql_read_query_result(link_.get()) == 0 && read_results(read);
  if (!went_well && clock::now() > deadline_) // It may have fallen silent among its rows.
    interrupt();
  return went_well ? server_answer{.is_overdue = is_overdue_} : last_answer();
}

bool mysql_client::read_results(const row_reader& read) {
  int next = 0;
  for (std::vector<value> cells; next == 0; next = mysql_next_result(link_.get())) {
    const std::unique_ptr<MYSQL_RES, decltype(&mysql_free_result)> result{
        mysql_use_result(link_.get()), mysql_free_result};
    if (!result)
      continue;
    cells.resize(mysql_num_fields(result.get()));
    column_names_.resize(cells.size());
    for (unsigned index = 0; index < cells.size(); ++index)
      column_names_[index] = mysql_fetch_field_direct(result.get(), index)->name;
    while (char* const* texts = mysql_fetch_row(result.get())) {
      const unsigned long* lengths = mysql_fetch_lengths(result.get());
      for (std::size_t index = 0; index < cells.size(); ++index)
        cells[index] =
            texts[index] == nullptr ? value::null() : value{{texts[index], lengths[index]}};
      if (read)
        read(cells);
      if (clock::now() > deadline_)
        interrupt();
    }
    if (mysql_errno(link_.get()) != 0)
      return false;
  }
  return next < 0;
}

/// From a second session, so that this one keeps its transaction and its variables.
void mysql_client::interrupt() {
  if (std::exchange(is_overdue_, true))
    return;
  const std::string order = fmt::format("KILL QUERY {}", mysql_thread_id(link_.get()));
  try {
    const mysql_client other{address_, grace};
    mysql_real_query(other.link_.get(), order.data(), order.size());
  } catch (const failure&) { // NOLINT(bugprone-empty-catch): this one then gives up by itself.
  }
}

server_answer mysql_client::select_database(const std::string& name) {
  is_overdue_ = false;
  return mysql_select_db(link_.get(), name.c_str()) == 0 ? server_answer{} : last_answer();
}

server_answer mysql_client::last_answer() {
  const unsigned code = mysql_errno(link_.get());
  is_lost_ = is_lost_ || (code >= CR_MIN_ERROR && code <= CR_MAX_ERROR);
  return {code, mysql_error(link_.get()), is_overdue_};
}

std::vector<row> mysql_client::require(std::string_view sql) {
  std::vector<row> rows;
  const server_answer answer = send_within(
      patience_ + grace, sql, [&](std::span<const value> cells) { rows.emplace_back(cells); });
  if (answer.code != 0 || answer.is_overdue)
    throw failure{
        {address_.location,
         fmt::format("server {} says: {} (error {})", address_.name, answer.message, answer.code),
         "the work stops here", "correct the name, or grant the right"}};
  return rows;
}

} // namespace penstock
