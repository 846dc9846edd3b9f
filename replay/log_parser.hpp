#pragma once

#include "replay/log_clock.hpp"
#include "replay/log_lines.hpp"
#include "replay/logged_statement.hpp"

#include <unordered_map>

namespace penstock {

/// What became of the lines that gave no statement.
struct log_counts {
  /// Logins, changes of database, prepares and the like.
  std::int64_t commands = 0;
  std::int64_t lines_not_understood = 0;
};

/// Makes statements of the lines of one server's general or slow logs, which it tells apart.
class log_parser {
public:
  explicit log_parser(log_clock clock = log_clock{}) : clock_{std::move(clock)} {}

  /// Each returns whether a statement has ended before this point. The line may have its end.
  /// A statement that is too long throws `std::length_error`.
  [[nodiscard]] bool take(std::string_view line);
  /// Sessions go on in the next file.
  [[nodiscard]] bool end_file();

  /// Requires that the last call returned true. The caller may change it.
  [[nodiscard]] logged_statement& statement() { return ended_; }
  [[nodiscard]] const log_counts& counts() const { return counts_; }

private:
  enum class format : std::uint8_t { unknown, general, slow };
  enum class phase : std::uint8_t {
    between,
    /// Within an entry that has no statement.
    command,
    /// Of a slow log: in the comments, and in the USE and SET that the server adds.
    comments,
    preamble,
    statement
  };

  struct session {
    std::string name;
    std::string database;
  };

  bool end_entry();
  void extend(std::string_view line);

  bool take_general(std::string_view line, std::string_view bare);
  void begin_general(const general_heading& heading, std::string_view line);
  session& session_of(std::uint64_t thread);
  void log_in(std::uint64_t thread, std::string_view database);

  bool take_slow(std::string_view line, std::string_view bare);
  void read_slow_comment(std::string_view line);
  bool read_slow_preamble(std::string_view line);

  log_clock clock_;
  format format_ = format::unknown;
  phase phase_ = phase::between;
  logged_statement growing_;
  logged_statement ended_;
  log_counts counts_;
  std::optional<std::int64_t> last_time_us_;
  /// By the last entry that had a time. A line that is unlike the file's own is within a statement.
  bool is_always_timed_ = false;
  bool lacks_tabs_ = false;

  std::unordered_map<std::uint64_t, session> sessions_;
  std::uint64_t thread_ = 0;
  std::uint64_t highest_thread_ = 0;
  std::int64_t reused_threads_ = 0;

  /// A slow log names a database only where it differs from that of the entry before.
  std::string slow_database_;
  bool has_exact_time_ = false;
  bool has_duration_ = false;
};

} // namespace penstock
