#pragma once

#include "connectors/held_entry.hpp"
#include "migration/layout.hpp"

#include <functional>

namespace penstock {

struct verify_gauge;

/// A source row's id, and the one that the target gave it. The pointers end with the call.
struct id_pair {
  const source_table* from = nullptr;
  const table_name* to = nullptr;
  named_value old_id;
  named_values key;
  /// Nothing if the target lacks the row.
  std::optional<named_value> new_id;
};

/// Whether its rule drops its id, and matches its rows by `key`.
[[nodiscard]] bool gets_new_ids(const source_table& from);

/// Why the ids of such tables cannot be mapped.
[[nodiscard]] std::vector<diagnostic> check_id_map(const layout& on);

/// Visits each row of such tables that goes to this target. A row that cannot be routed has no
/// `to`. It uses up the layout's `existing`. Throws `failure`.
void map_ids(const job& plan, layout& on, verify_gauge& gauge,
             const std::function<void(const id_pair&)>& visit);

} // namespace penstock
