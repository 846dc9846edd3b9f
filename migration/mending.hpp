#pragma once

#include "migration/inquiry.hpp"

#include <functional>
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

/// Does it through the write protocol, which is safe beside a running stream. Before each commit,
/// `keep_undo` is given SQL that takes back all so far. Requires the target prepared.
[[nodiscard]] std::vector<unrepaired_row>
apply_repair(inquiry& asked, std::span<const finding> differences,
             const std::function<void(const std::string&)>& keep_undo);

} // namespace penstock
