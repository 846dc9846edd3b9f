#pragma once

#include "config/job.hpp"
#include "config/setting.hpp"

#include <vector>

/// The readers of a job file's sections, to be called within `setting::read`. A result is
/// incomplete if the document has problems.
namespace penstock {

[[nodiscard]] stream_config read_stream(const setting& whole);
/// `[sources]` or `[targets]`, in the order of the file.
[[nodiscard]] std::vector<endpoint> read_endpoints(const setting& group, section_kind kind);
[[nodiscard]] std::vector<rule> read_rules(const setting& list, ddl_policy by_default,
                                           const std::vector<endpoint>& targets);
[[nodiscard]] verify_config read_verify(const setting& whole, bool has_sources);
[[nodiscard]] ddl_policy read_ddl_policy(const setting& given);

} // namespace penstock
