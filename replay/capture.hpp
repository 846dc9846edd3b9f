#pragma once

#include "config/output_file.hpp"
#include "replay/csv.hpp"
#include "replay/log_clock.hpp"
#include "replay/logged_statement.hpp"
#include "replay/template_census.hpp"

/// A capture is a CSV file with a row for each statement. It is a stored format.
/// Each call throws `failure`.
namespace penstock {

class capture_writer {
public:
  explicit capture_writer(const std::filesystem::path& path);

  void write(const logged_statement& given, const template_census::entry& its);
  void finish();

private:
  output_file file_;
  log_clock clock_;
  std::string rows_;
  std::int64_t count_ = 0;
};

/// Refuses a row that is not as it was written, unless its `check` has been emptied.
class capture_reader {
public:
  explicit capture_reader(const std::filesystem::path& path);

  /// Returns false at the end.
  [[nodiscard]] bool read(logged_statement& into);
  /// That of the row which was read last. The numbers rise.
  [[nodiscard]] std::int64_t number() const { return number_; }
  [[nodiscard]] const input_file& file() const { return rows_.file(); }

private:
  void read_number();
  void read_sql(std::string& into) const;

  csv_reader rows_;
  log_clock clock_;
  std::int64_t number_ = 0;
  std::size_t number_at_ = rows_.require("number");
  std::size_t time_at_ = rows_.require("time");
  std::size_t shard_at_ = rows_.require("shard");
  std::size_t session_at_ = rows_.require("session");
  std::size_t database_at_ = rows_.require("database");
  std::size_t sql_at_ = rows_.require("sql");
  std::size_t encoding_at_ = rows_.require("encoding");
  std::size_t check_at_ = rows_.require("check");
  std::size_t format_at_ = rows_.require("format");
};

} // namespace penstock
