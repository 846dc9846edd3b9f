#include "replay/session_player.hpp"

#include <fmt/core.h>
#include <xxhash.h>

namespace penstock {
namespace {

sql_outcome::kind classify(const server_answer& answer, bool is_lost) {
  // A lock wait; MariaDB's and MySQL's own limits on a statement's time; OceanBase's two.
  constexpr std::array timeouts{1205U, 1969U, 3024U, 4012U, 6210U};
  // A deadlock, a shutdown, and someone else's KILL.
  constexpr std::array abortions{1213U, 1053U, 1317U, 1927U};
  if (answer.is_overdue || std::ranges::count(timeouts, answer.code) > 0)
    return sql_outcome::kind::timeout;
  if (is_lost || std::ranges::count(abortions, answer.code) > 0)
    return sql_outcome::kind::aborted;
  return answer.code == 0 ? sql_outcome::kind::done : sql_outcome::kind::error;
}

void add_row(sql_outcome& into, std::span<const value> cells) {
  std::uint64_t hash = 0;
  for (const value cell : cells)
    hash = XXH3_64bits_withSeed(cell.bytes().data(), cell.bytes().size(),
                                hash + (cell.is_null() ? 1 : 0));
  into.set_hash += hash;
  into.order_hash = XXH3_64bits_withSeed(&hash, sizeof hash, into.order_hash);
}

std::string words_of(const server_answer& answer) {
  if (answer.is_overdue)
    return "it took longer than --timeout";
  return answer.code == 0 ? "" : fmt::format("{} (error {})", answer.message, answer.code);
}

} // namespace

server_answer session_player::enter(const turn& next) {
  if (!link_ || link_->is_lost()) {
    has_lost_state_ = link_.has_value();
    link_ = next.server->connect();
    database_.clear();
  }
  const std::string& wanted = next.statement.database;
  if (wanted.empty() || wanted == database_)
    return {};
  server_answer answer = link_->select_database(wanted);
  if (answer.code == 0)
    database_ = wanted;
  return answer;
}

sql_outcome session_player::play(const turn& next) {
  using clock = std::chrono::steady_clock;
  sql_outcome result{.comparison = next.comparison};
  server_answer answer = enter(next);
  if (answer.code == 0) {
    const auto start = clock::now();
    answer = link_->send(next.statement.sql, [&](std::span<const value> cells) {
      if (next.comparison > sql_outcome::result_use::not_comparable)
        add_row(result, cells);
    });
    result.time_us =
        std::chrono::duration_cast<std::chrono::microseconds>(clock::now() - start).count();
  }
  if (next.may_run_routines && !link_->is_lost())
    next.server->restrain(*link_);
  result.sort = classify(answer, link_->is_lost());
  result.error_code = answer.code;
  if (has_lost_state_ && result.comparison != sql_outcome::result_use::none)
    result.comparison = sql_outcome::result_use::not_comparable;
  message_ = words_of(answer);
  return result;
}

std::string explain(mysql_client& session, const logged_statement& given) {
  std::string plan;
  const auto add_step = [&](std::span<const value> cells) {
    for (std::size_t index = 0; index < cells.size(); ++index)
      if (!cells[index].bytes().empty())
        plan += fmt::format("{}={} ", session.column_names()[index], cells[index].bytes());
    if (!plan.empty())
      plan.back() = '\n';
  };
  server_answer answer =
      given.database.empty() ? server_answer{} : session.select_database(given.database);
  if (answer.code == 0)
    answer = session.send("EXPLAIN " + given.sql, add_step);
  if (answer.code != 0 || answer.is_overdue)
    return "no plan: " + words_of(answer);
  return plan.substr(0, plan.size() - 1);
}

} // namespace penstock
