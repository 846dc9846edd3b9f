#pragma once

#include "core/recheck.hpp"
#include "core/transaction.hpp"

#include <map>
#include <set>
#include <vector>

namespace penstock {

class row_writer;

/// The two ways in which `copy` writes rows that it has read from a source.
///
///  1. While it holds every partition's claim, no node writes, and every change after the read is
///     after the checkpoints too. So it may write what it read, however stale: the replay follows.
///  2. Beside a node that would revive a deleted row, or undo a newer change. So it repairs.

using rows_by_table = std::map<const table*, origin::rows>;

struct load_terms {
  /// Of all partitions, taken before the rows were read.
  std::set<claim_ptr> claims;
  /// What held records give as their origin.
  std::string label;
  /// Whether a row that is there already may be another source table's. The caller must then not
  /// write two source tables into one table at once.
  bool may_collide = false;
};

/// The first way, in one transaction. Returns the rows that need the second, or nothing if it was
/// fenced and wrote none. It passes over rows that the target's side owns.
[[nodiscard]] std::optional<rows_by_table> load_rows(transaction& store, const rows_by_table& rows,
                                                     const load_terms& terms);

/// The second way. A row that it cannot write is held as a recheck, with the reason.
void reload_rows(row_writer& to, origin& source, const table& target, const origin::rows& rows,
                 const std::string& label);

} // namespace penstock
