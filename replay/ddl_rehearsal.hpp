#pragma once

#include "core/schema.hpp"

#include <string>
#include <string_view>
#include <vector>

namespace penstock {

/// A change to one table, respelled so that every table it names is in a scratch database.
class ddl_rehearsal {
public:
  /// Takes ALTER TABLE, CREATE INDEX or DROP INDEX. `database` is for names that have none.
  /// Throws `failure` for anything else, and for whatever could reach beyond that database.
  ddl_rehearsal(std::string_view sql, const std::string& database, const std::string& scratch);

  /// The real one.
  [[nodiscard]] const table_name& subject() const { return subject_; }
  /// The other real tables that it needs copies of.
  [[nodiscard]] const std::vector<table_name>& others() const { return others_; }
  /// What it says for itself, which `statement` leaves out. The first is in lower case.
  [[nodiscard]] const std::string& algorithm() const { return algorithm_; }
  [[nodiscard]] bool asks_for_lock() const { return asks_for_lock_; }

  /// As ALTER TABLE. `options` may be empty.
  [[nodiscard]] std::string statement(std::string_view options) const;

private:
  [[nodiscard]] std::string take_options(std::string_view sql);

  table_name subject_;
  std::vector<table_name> others_;
  std::string start_;
  std::string changes_;
  /// PARTITION BY takes no comma before it.
  bool takes_comma_ = true;
  std::string algorithm_ = "default";
  bool asks_for_lock_ = false;
};

/// The same for what SHOW CREATE TABLE gives. It adds the tables that foreign keys name.
[[nodiscard]] std::string rehearsed_creation(std::string_view definition,
                                             const std::string& database,
                                             const std::string& scratch,
                                             std::vector<table_name>& parents);

} // namespace penstock
