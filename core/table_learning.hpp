#pragma once

#include "core/catalog.hpp"
#include "core/event.hpp"

namespace penstock {

/// A store that has no tables of its own learns them from the messages, where nothing else has told
/// it. Each call throws `unfit_target`, with the statements that teach it.

[[noreturn]] void learn_table(const catalog& tables, const rule& by, const table_name& name,
                              const event& given, const decoder& format);

/// Adds every column of the event that the table lacks, and `more`, which has the target's names.
[[noreturn]] void learn_columns(const catalog& tables, const rule& by, const table& destination,
                                const event& given, const decoder& format,
                                std::span<const std::string> more);

} // namespace penstock
