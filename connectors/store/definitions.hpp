#pragma once

#include "connectors/store/record_store.hpp"
#include "core/alteration.hpp"
#include "core/catalog.hpp"

namespace penstock {

/// A schemaless store's tables are Penstock's notes among its records: which columns there are, how
/// their values are spelled, and which of them are the key. All jobs share them.

/// Without the limits that only a SQL server has.
[[nodiscard]] column without_limits(column shape);

/// The statement, which is JSON, for a new table or a new or changed column. None for all else.
/// `overrules` has it replace the columns that are defined already.
[[nodiscard]] std::vector<std::string> spell_definition(const alteration& step, naming names,
                                                        bool overrules = false);

class definitions {
public:
  explicit definitions(record_store& records) : records_{&records} {}

  /// Throws `failure` unless `spell_definition` gave it, for a name that a store can have.
  void presume(const std::string& statement);
  /// Stores what is presumed. Nodes may do so at once.
  void save();

  /// Those that the rules reach, with what is presumed.
  [[nodiscard]] std::vector<table_schema> describe(std::span<const rule> rules, naming names);

private:
  record_store* records_;
  /// By table.
  std::map<std::string, std::vector<std::string>> presumed_;
};

/// Whether it can stand in a URL's path and in a file's name, and mean just one index or table.
[[nodiscard]] bool is_store_name(std::string_view home);

} // namespace penstock
