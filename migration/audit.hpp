#pragma once

#include "migration/audit_report.hpp"
#include "migration/layout.hpp"

#include <list>

namespace penstock {

struct verify_gauge;

/// Finds what would go wrong if the sources were loaded into these targets. It changes no database.
/// It uses up each layout's `existing`. Throws `failure`.
[[nodiscard]] audit_report audit(const job& plan, std::list<layout>& targets, verify_gauge& gauge);

} // namespace penstock
