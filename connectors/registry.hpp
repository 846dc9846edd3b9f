#pragma once

#include "config/job.hpp"
#include "connectors/source.hpp"
#include "connectors/target.hpp"
#include "core/unpacker.hpp"

#include <memory>

/// Finds the connector that a job names. Each call throws `failure` if there is none.
namespace penstock {

[[nodiscard]] std::unique_ptr<source> open_source(const job& plan);
/// Takes a catalog for each target.
[[nodiscard]] unpacker open_unpacker(const job& plan, const partition_id& partition,
                                     const std::vector<const catalog*>& tables,
                                     std::set<std::string> skips = {});

[[nodiscard]] std::unique_ptr<target> open_target(const endpoint& address,
                                                  const std::string& job_name);

} // namespace penstock
