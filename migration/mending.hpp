#pragma once

#include "migration/inquiry.hpp"
#include "state/undo_file.hpp"

#include <span>
#include <string>

/// Puts differences right, from the source's rows as they are now.
namespace penstock {

/// SQL that would do it, for a person to read. Keys that match by now are left out.
[[nodiscard]] std::string plan_repair(inquiry& asked, std::span<const finding> differences);

struct unrepaired_row {
  finding facts;
  /// It may quote row values.
  std::string why;
};

/// Does it through the write protocol, which is safe beside a running stream. Each transaction
/// adds to `undo` before it commits. Requires the target prepared.
[[nodiscard]] std::vector<unrepaired_row>
apply_repair(inquiry& asked, std::span<const finding> differences, undo_file& undo);

} // namespace penstock
