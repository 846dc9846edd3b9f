#pragma once

#include "core/ownership.hpp"
#include "migration/inquiry.hpp"

namespace penstock {

/// Throws `failure` if a source table and its destination could generate the same row key, once
/// the new side has these buckets.
void refuse_ids_on_both_sides(inquiry& asked, const bucket_set& moved);

/// Throws `failure` if two source tables of one destination could.
void refuse_ids_among_sources(source_tables& sources, const catalog& tables);

/// Has the target generate no id that a source has used, even for a row that is gone.
void advance_ids(inquiry& asked, const bucket_set& moving);

/// Whether the ids that the source's table generates go to a column in which the destination does.
[[nodiscard]] bool shares_counter(const rule& by, const table_schema& source,
                                  const table_schema& destination);

struct counter_step {
  std::uint64_t from = 1;
  std::uint64_t to = 1;
};

/// What takes a table's counter to `needed`, and past its own rows. Nothing if it is there.
[[nodiscard]] std::optional<counter_step> plan_counter(target& link, const table_name& of,
                                                       std::uint64_t needed);

} // namespace penstock
