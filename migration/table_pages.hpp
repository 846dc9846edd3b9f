#pragma once

#include "connectors/source_tables.hpp"
#include "migration/pace.hpp"

#include <functional>

namespace penstock {

/// The table with only the columns of `key`, which becomes its row key, and the wanted ones.
[[nodiscard]] table narrow(const table_schema& whole, unique_key key,
                           const std::function<bool(const column&)>& is_wanted);

/// The primary key, or else another unique one that cannot be NULL. Null if there is none.
[[nodiscard]] const unique_key* find_sound_key(const table_schema& of);

/// A feeder's table with a key to read it by, the columns that its rule routes by, and the wanted
/// ones. Nothing if it has neither a sound key nor the columns of the target's.
[[nodiscard]] std::optional<table> narrow(const feeder& from, const table_schema& whole,
                                          const std::function<bool(const column&)>& is_wanted);

/// Reads a table once, a page at a time and with no lock. It passes over rows with NULL in the key.
class table_pages {
public:
  /// Both must outlive it.
  table_pages(target& server, const table& of, bool is_unique)
      : server_{&server}, of_{&of}, is_unique_{is_unique} {}

  /// Empty at the end. Throws `failure`.
  [[nodiscard]] std::vector<row> next(const pace& time);

private:
  [[nodiscard]] bool has_key(const row& stored) const;

  target* server_;
  const table* of_;
  bool is_unique_;
  std::optional<row_key> after_;
  bool is_done_ = false;
};

} // namespace penstock
