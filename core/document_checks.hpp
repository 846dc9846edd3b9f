#pragma once

#include "core/catalog.hpp"

namespace penstock {

/// Takes all the rules that write the table. Throws `failure` if they disagree, or if the ids could
/// not tell its rows apart.
[[nodiscard]] std::shared_ptr<const table_layout> lay_out(std::span<const rule* const> all,
                                                          const table& keyed);

/// Lists why tables cannot share the documents that their rules give them.
[[nodiscard]] std::vector<diagnostic> check_documents(const catalog& tables);

} // namespace penstock
