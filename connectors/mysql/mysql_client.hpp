#pragma once

#include "config/job.hpp"
#include "core/row.hpp"

#include <functional>
#include <memory>

struct st_mysql;

namespace penstock {

/// How a statement ended.
struct server_answer {
  /// Zero if it went well.
  unsigned code = 0;
  std::string message;
  /// It was ended for taking too long.
  bool is_overdue = false;
};

/// A session as an application has one: the server's defaults stand, and text goes as it is. It
/// takes one statement at a time, and sends no file of this machine.
class mysql_client {
public:
  using row_reader = std::function<void(std::span<const value>)>;

  /// Throws `failure`.
  mysql_client(endpoint address, std::chrono::milliseconds patience);

  /// Rows pass through, and are not kept.
  server_answer send(std::string_view sql, const row_reader& read = {});
  server_answer select_database(const std::string& name);
  /// For Penstock's own statements, which may take longer. Throws `failure` unless it goes well.
  std::vector<row> require(std::string_view sql);

  /// Of the result whose rows are being read.
  [[nodiscard]] const std::vector<std::string>& column_names() const { return column_names_; }
  [[nodiscard]] bool is_lost() const { return is_lost_; }

private:
  using clock = std::chrono::steady_clock;

  server_answer send_within(std::chrono::milliseconds patience, std::string_view sql,
                            const row_reader& read);
  bool read_results(const row_reader& read);
  void interrupt();
  server_answer last_answer();

  endpoint address_;
  std::chrono::milliseconds patience_;
  std::unique_ptr<st_mysql, void (*)(st_mysql*)> link_;
  std::vector<std::string> column_names_;
  clock::time_point deadline_;
  bool is_overdue_ = false;
  bool is_lost_ = false;
};

} // namespace penstock
