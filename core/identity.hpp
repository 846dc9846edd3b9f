#pragma once

#include "core/rule.hpp"
#include "core/schema.hpp"

namespace penstock {

/// The position of the unique key that identifies a row of `target` under `by`.
/// Throws `failure` if there is none that a replay could rely on, or if `by` does not fit the
/// table.
[[nodiscard]] std::size_t choose_identity(const rule& by, const table_schema& target);

/// The table with its row key and its buckets, under all the rules that write it. Throws `failure`
/// as that does, and if they disagree.
[[nodiscard]] table identify(std::span<const rule* const> all, const table_schema& target);

} // namespace penstock
