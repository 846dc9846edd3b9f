#pragma once

#include "core/text.hpp"
#include "replay/csv.hpp"
#include "replay/traffic.hpp"

namespace penstock {

/// The statements of a CSV file that some other tool has written. Each call throws `failure`.
class export_reader {
public:
  export_reader(const std::filesystem::path& path, const column_map& headings, log_clock clock);

  /// Returns false at the end. It leaves the shard as it is, unless a column has that.
  [[nodiscard]] bool read(logged_statement& into);
  [[nodiscard]] std::int64_t empty_rows() const { return empty_rows_; }

private:
  struct session_state {
    std::int64_t time_us = 0;
    /// By its last USE.
    std::string database;
  };

  [[nodiscard]] std::int64_t read_time();

  csv_reader rows_;
  log_clock clock_;
  std::size_t sql_;
  std::optional<std::size_t> time_;
  std::optional<std::size_t> session_;
  std::optional<std::size_t> database_;
  std::optional<std::size_t> shard_;
  /// By shard and session.
  text_map<session_state> sessions_;
  std::int64_t empty_rows_ = 0;
};

} // namespace penstock
