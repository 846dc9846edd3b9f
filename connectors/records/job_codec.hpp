#pragma once

#include "connectors/job_records.hpp"
#include "core/finding.hpp"

#include <nlohmann/json.hpp>

namespace penstock {

/// The stored forms of a job's records, in any target. Decoding throws if the JSON is not one.

[[nodiscard]] nlohmann::json encode(const job_history& history);
[[nodiscard]] job_history decode_history(const nlohmann::json& stored);

/// Without the node's id.
[[nodiscard]] nlohmann::json encode(const node_report& report);
[[nodiscard]] node_report decode_report(std::string_view node, const nlohmann::json& stored);

/// Without its table, kind and stamp.
[[nodiscard]] std::string encode_details(const finding& entry);
void decode_details(std::string_view stored, finding& entry);

[[nodiscard]] std::string to_text(const nlohmann::json& given);

} // namespace penstock
