#pragma once

#include <nlohmann/json_fwd.hpp>

#include <memory>
#include <string>

/// A reader's view of the stores, and ways to damage them, with none of the connectors' code.
/// What a server refuses is thrown.
namespace penstock::test {

/// An index that a job is to make. It is removed at the end of the scope, together with the records
/// that have its name in theirs.
class search_index {
public:
  search_index(std::string url, std::string name);
  search_index(const search_index&) = delete;
  search_index& operator=(const search_index&) = delete;
  ~search_index();

  /// What the alias for searching has, by id, without Penstock's own fields.
  [[nodiscard]] nlohmann::json documents() const;

  void create(const nlohmann::json& mapping) const;
  void extend(const nlohmann::json& mapping) const;
  /// Merges `fields` into the document, and writes the result under `new_id`.
  void rewrite(const std::string& id, const std::string& new_id,
               const nlohmann::json& fields) const;
  void remove(const std::string& id) const;

private:
  std::string url_;
  std::string name_;
};

/// The same for a table of HBase.
class hbase_table {
public:
  hbase_table(std::string url, std::string name);
  hbase_table(const hbase_table&) = delete;
  hbase_table& operator=(const hbase_table&) = delete;
  ~hbase_table();

  /// The cells by row key and `family:column`, without Penstock's own, nor rows with only those.
  /// Bytes that are no text are given as base64.
  [[nodiscard]] nlohmann::json rows() const;

  /// Merges `cells` into the row, and writes the result under `new_key` with the same timestamps.
  void rewrite(const std::string& key, const std::string& new_key,
               const nlohmann::json& cells) const;
  void remove(const std::string& key) const;

private:
  std::string url_;
  std::string name_;
};

/// Stands before a store, and delays the first write to one index or table.
class slow_write {
public:
  slow_write(const std::string& url, const std::string& name);
  slow_write(const slow_write&) = delete;
  slow_write& operator=(const slow_write&) = delete;
  ~slow_write();

  [[nodiscard]] std::string url() const;

  [[nodiscard]] bool has_begun() const;
  /// Returns once the store has the write. The writer still waits.
  void deliver();
  void answer();

private:
  struct state;
  std::unique_ptr<state> state_;
};

} // namespace penstock::test
