#pragma once

#include "connectors/kafka/client.hpp"

#include <functional>

namespace penstock::kafka {

/// Makes one request within that many milliseconds.
using request = std::function<rd_kafka_resp_err_t(int timeout_ms)>;

/// Repeats it while leaders move and connections break. Throws `failure` after some seconds.
void insist(const client& asker, const stream_config& stream, const request& ask);

using admin_call = std::function<void(const rd_kafka_AdminOptions_t*, rd_kafka_queue_t*)>;

/// Makes one of librdkafka's admin calls. Null if no answer came.
[[nodiscard]] event_ptr administer(const client& asker, int timeout_ms, const admin_call& call);
[[nodiscard]] rd_kafka_resp_err_t error_of(const event_ptr& answer);

} // namespace penstock::kafka
