#include "replay/log_parser.hpp"

#include "core/text.hpp"
#include "replay/input_file.hpp"
#include "replay/sql_nature.hpp"

#include <fmt/core.h>

#include <utility>

namespace penstock {
namespace {

std::string_view without_line_end(std::string_view line) {
  line.remove_suffix(line.ends_with('\n') ? 1 : 0);
  line.remove_suffix(line.ends_with('\r') ? 1 : 0);
  return line;
}

bool starts_with_word(std::string_view sql, std::string_view word) {
  return sql.size() > word.size() && equal_ignoring_case(sql.substr(0, word.size()), word) &&
         static_cast<unsigned char>(sql[word.size()]) <= ' ';
}

/// What these run has an entry of its own, with the values filled in.
bool only_prepares(std::string_view sql) {
  return starts_with_word(sql, "prepare") || starts_with_word(sql, "execute") ||
         starts_with_word(sql, "deallocate") ||
         (starts_with_word(sql, "drop") && starts_with_word(trimmed(sql.substr(4)), "prepare"));
}

} // namespace

bool log_parser::take(std::string_view line) {
  const std::string_view bare = without_line_end(line);
  if (is_log_banner(bare))
    return end_entry();
  if (format_ == format::unknown && is_slow_heading(bare))
    format_ = format::slow;
  return format_ == format::slow ? take_slow(line, bare) : take_general(line, bare);
}

bool log_parser::end_file() {
  const bool has_ended = end_entry();
  format_ = format::unknown;
  is_always_timed_ = lacks_tabs_ = false;
  return has_ended;
}

void log_parser::extend(std::string_view line) {
  if (phase_ == phase::statement && growing_.sql.size() + line.size() > max_statement_bytes)
    throw std::length_error{"a statement is longer than 256 MiB"};
  if (phase_ == phase::statement)
    growing_.sql += line;
  else if (phase_ == phase::between && !trimmed(without_line_end(line)).empty())
    ++counts_.lines_not_understood;
}

bool log_parser::end_entry() {
  const phase last = std::exchange(phase_, phase::between);
  if (last == phase::between || last == phase::command)
    return false;
  // A server takes these off the end before it runs a statement, and a slow log adds one.
  std::string& sql = growing_.sql;
  sql.resize(sql.find_last_not_of(" \t\r\n;") + 1);
  if (sql.empty() || (format_ == format::general && only_prepares(sql))) {
    ++counts_.commands;
    return false;
  }
  if (format_ == format::slow)
    growing_.database = slow_database_;
  else if (auto database = database_used(sql))
    session_of(thread_).database = std::move(*database);
  std::swap(growing_, ended_);
  return true;
}

bool log_parser::take_general(std::string_view line, std::string_view bare) {
  const auto heading = read_general_heading(bare);
  const auto time = heading && !heading->time.empty() ? clock_.read(heading->time) : std::nullopt;
  if (!heading || (!time && (is_always_timed_ || !heading->time.empty() ||
                             (heading->lacks_tabs && !lacks_tabs_)))) {
    extend(line);
    return false;
  }
  const bool has_ended = end_entry();
  format_ = format::general;
  if (time) {
    is_always_timed_ = heading->time[4] == '-';
    lacks_tabs_ = heading->lacks_tabs;
    last_time_us_ = time;
  }
  begin_general(*heading, line);
  return has_ended;
}

void log_parser::begin_general(const general_heading& heading, std::string_view line) {
  thread_ = heading.thread;
  if (heading.command == "Query" || heading.command == "Execute") {
    const session& own = session_of(thread_);
    growing_.time_us = last_time_us_;
    growing_.session = own.name;
    growing_.database = own.database;
    growing_.sql.assign(heading.argument.begin(), line.end());
    phase_ = phase::statement;
    return;
  }
  phase_ = phase::command;
  ++counts_.commands;
  const bool is_login = heading.command == "Connect" || heading.command == "Change user";
  if (heading.command == "Quit" || (is_login && heading.argument.starts_with("Access denied")))
    sessions_.erase(thread_);
  else if (is_login)
    log_in(thread_, database_of_login(heading.argument));
  else if (heading.command == "Init DB")
    session_of(thread_).database = trimmed(heading.argument);
  else if (equal_ignoring_case(heading.command, "Reset connection"))
    log_in(thread_, std::string{session_of(thread_).database});
}

log_parser::session& log_parser::session_of(std::uint64_t thread) {
  const auto [found, is_new] = sessions_.try_emplace(thread);
  if (is_new)
    found->second.name = fmt::format("s{}", thread);
  highest_thread_ = std::max(highest_thread_, thread);
  return found->second;
}

/// A server that restarts counts its threads from the start again.
void log_parser::log_in(std::uint64_t thread, std::string_view database) {
  const bool may_be_reused = thread <= highest_thread_;
  session& own = session_of(thread);
  if (may_be_reused)
    own.name = fmt::format("s{}.{}", thread, ++reused_threads_);
  own.database = database;
}

bool log_parser::take_slow(std::string_view line, std::string_view bare) {
  bool has_ended = false;
  const bool starts_again =
      has_duration_ && (bare.starts_with("# Time: ") || bare.starts_with("# User@Host: "));
  if (is_slow_heading(bare) && (phase_ != phase::comments || starts_again)) {
    has_ended = end_entry();
    growing_.time_us = last_time_us_;
    growing_.session = "s0";
    growing_.sql.clear();
    has_exact_time_ = has_duration_ = false;
    phase_ = phase::comments;
  }
  const bool is_before_text = phase_ == phase::comments || phase_ == phase::preamble;
  if (phase_ != phase::between && growing_.sql.empty() &&
      bare.starts_with("# administrator command: ")) {
    ++counts_.commands;
    phase_ = phase::command;
  } else if (phase_ == phase::comments && bare.starts_with('#')) {
    read_slow_comment(bare);
  } else if (!is_before_text || !read_slow_preamble(trimmed(bare))) {
    phase_ = is_before_text ? phase::statement : phase_;
    extend(line);
  }
  return has_ended;
}

void log_parser::read_slow_comment(std::string_view line) {
  if (line.starts_with("# Time: ")) {
    const std::size_t end = std::min(line.find('#', 1), line.size());
    const std::string_view text = trimmed(line.substr(8, end - 8));
    const auto time = clock_.read(text);
    has_exact_time_ = time && text.find('.') != std::string_view::npos;
    growing_.time_us = last_time_us_ = time ? time : last_time_us_;
  } else if (line.starts_with("# Query_time: ")) {
    // The entry's own time is that of its end.
    const auto duration = log_clock::read_seconds(slow_field(line, "Query_time: ").value_or(""));
    if (!std::exchange(has_duration_, true) && duration && growing_.time_us)
      growing_.time_us = std::max<std::int64_t>(*growing_.time_us - *duration, 0);
  } else {
    const auto thread = slow_field(line, line.starts_with("# User") ? "Id: " : "Thread_id: ");
    if (thread && parse_number<std::uint64_t>(*thread))
      growing_.session.assign("s").append(*thread);
    if (const auto database = slow_field(line, "Schema:"))
      slow_database_ = *database;
  }
}

/// Returns false for the statement's own first line.
bool log_parser::read_slow_preamble(std::string_view line) {
  if (line.empty())
    return true;
  const bool may_be_use = phase_ == phase::comments && line.starts_with("use ");
  if (auto database = may_be_use ? database_used(line) : std::nullopt) {
    slow_database_ = std::move(*database);
    phase_ = phase::preamble;
    return true;
  }
  if (!line.ends_with(';') ||
      !(line.starts_with("SET timestamp=") || line.starts_with("SET insert_id=") ||
        line.starts_with("SET last_insert_id=")))
    return false;
  const auto start =
      log_clock::read_seconds(slow_field(without_trailing(';', line), "timestamp=").value_or(""));
  if (start && !has_exact_time_)
    growing_.time_us = start;
  phase_ = start ? phase::statement : phase::preamble;
  return true;
}

} // namespace penstock
