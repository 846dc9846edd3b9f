#pragma once

#include "core/crew.hpp"
#include "core/held_row.hpp"

#include <map>
#include <optional>

namespace penstock {

/// One retry of held rows, on all targets at once.
class retry_round {
public:
  retry_round(std::size_t targets, crew& hands) : targets_{targets}, crew_{&hands} {}

  void start(const retry_scope& scope);
  /// The report is nothing after a setback. Returns whether every target has now answered.
  [[nodiscard]] bool note(target_id from, std::optional<retry_report> report);
  /// Nothing if any had a setback.
  [[nodiscard]] std::optional<retry_report> total() const;

private:
  std::size_t targets_;
  crew* crew_;
  std::map<target_id, std::optional<retry_report>> answers_;
};

} // namespace penstock
