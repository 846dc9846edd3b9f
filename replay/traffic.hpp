#pragma once

#include "core/diagnostic.hpp"
#include "replay/log_parser.hpp"

#include <filesystem>
#include <memory>
#include <vector>

namespace penstock {

/// The headings of an export's columns. Only the first is required.
struct column_map {
  std::string sql;
  std::string time;
  std::string session;
  std::string database;
  std::string shard;
};

struct traffic_file {
  /// Empty where there is only one server.
  std::string shard;
  std::filesystem::path path;
};

struct traffic_terms {
  std::vector<traffic_file> files;
  /// Nothing if the files are logs.
  std::optional<column_map> columns;
  /// As `find_time_zone` gives it.
  std::string time_zone = "UTC";
};

class shard_reader;

/// The statements of several servers' logs, by time. Each server's keep their order, and its files
/// may be given in any. Each call throws `failure`.
class traffic {
public:
  /// The terms must outlive it.
  explicit traffic(const traffic_terms& terms);
  traffic(const traffic&) = delete;
  traffic& operator=(const traffic&) = delete;
  ~traffic();

  /// Null at the end. It is valid until the next call, and the caller may change it.
  [[nodiscard]] logged_statement* next();

  [[nodiscard]] log_counts counts() const;
  [[nodiscard]] const std::vector<diagnostic>& warnings() const { return warnings_; }

private:
  std::vector<diagnostic> warnings_;
  std::vector<std::unique_ptr<shard_reader>> shards_;
  /// Those that have a statement, as a heap, and the one whose statement was given last.
  std::vector<shard_reader*> waiting_;
  shard_reader* given_ = nullptr;
};

} // namespace penstock
