#pragma once

#include "migration/inquiry.hpp"

namespace penstock {

/// Takes the reverse job, before users move. Throws `failure` if its rules cannot write the new
/// side's rows, or would not put a sample of them where the old side has them.
void require_way_back(inquiry& reverse);

} // namespace penstock
