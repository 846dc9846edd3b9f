#pragma once

#include "core/alteration.hpp"
#include "core/rule.hpp"

#include <optional>
#include <span>
#include <string>
#include <vector>

namespace penstock {

/// A way in which the target does not fit the source.
struct gap {
  enum class remedy : std::uint8_t {
    by_hand,
    additive,  ///< It loses nothing, and gives existing rows the source's values.
    optional,  ///< Rows can be written without it.
    only_rows, ///< By hand too, but the definition is right, and only existing rows are not.
    none       ///< The job file asks for it, and it is only worth a word.
  };

  /// Continues "the source ...".
  std::string what;
  /// In the target's names. Nothing if no statement helps.
  std::optional<alteration> cure;
  remedy sort = remedy::by_hand;
  /// What else is needed, if anything.
  std::string advice;
};

/// Compares one step of a statement with the target's table. `later` are the steps that follow it.
[[nodiscard]] std::vector<gap> find_gaps(const rule& by, const table& target,
                                         const alteration& step, std::span<const alteration> later);

} // namespace penstock
