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

} // namespace penstock
