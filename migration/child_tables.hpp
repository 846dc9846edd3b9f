#pragma once

#include "migration/source_survey.hpp"

#include <map>

namespace penstock {

/// The column that identifies the table's rows at the source, if the rule drops it. Else null.
[[nodiscard]] const column* find_dropped_id(const source_table& from);

/// A column of a source that holds ids which the target will not have.
struct child_column {
  /// As `describe` gives them.
  std::string table;
  std::string column;
  std::string parent;
  std::string parent_column;
  /// If not, only its name suggests it.
  bool has_foreign_key = false;
  /// Whether the job writes it to a target.
  bool is_copied = false;
};

/// Gathers such columns, each once. Calls throw `failure`.
class child_finder {
public:
  child_finder(const job& plan, source_survey& sources, pace time);

  void search(const family& kin);
  [[nodiscard]] std::vector<child_column> found() const;

private:
  void follow_keys(const source_table& parent, const column& id);
  void guess_by_names(const source_table& parent, const column& id, const family& kin);
  void add(const source_table& parent, const column& id, const table_name& child,
           const std::string& column_name, bool has_foreign_key);

  source_survey* sources_;
  pace time_;
  /// By target.
  std::vector<std::vector<rule>> rules_;
  /// Each by source, and read once. Of a database, only the columns that end in `_id`.
  std::map<std::size_t, std::vector<reference>> references_;
  std::map<std::pair<std::size_t, std::string>, std::multimap<std::string, table_name>> columns_;
  std::map<std::pair<std::string, std::string>, child_column> found_;
};

} // namespace penstock
