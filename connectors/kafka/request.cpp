#include "connectors/kafka/request.hpp"

#include "core/diagnostic.hpp"

#include <fmt/core.h>

#include <chrono>
#include <thread>

namespace penstock::kafka {
namespace {

using namespace std::chrono_literals;
using std::chrono::steady_clock;

constexpr auto answer_patience = 8s;
constexpr auto retry_interval = 100ms;

} // namespace

void insist(const client& asker, const stream_config& stream, const request& ask) {
  const auto deadline = steady_clock::now() + answer_patience;
  rd_kafka_resp_err_t error = RD_KAFKA_RESP_ERR__TIMED_OUT;
  for (auto now = steady_clock::now(); now < deadline; now = steady_clock::now()) {
    error =
        ask(static_cast<int>(std::chrono::ceil<std::chrono::milliseconds>(deadline - now).count()));
    if (error == RD_KAFKA_RESP_ERR_NO_ERROR)
      return;
    std::this_thread::sleep_for(retry_interval);
  }
  // The brokers' own errors are positive. For the others, the log knows more.
  const std::string cause = error < 0 ? asker.log().last_failure() : "";
  throw failure{{.where = stream.location,
                 .what = fmt::format("no usable answer from the brokers at {}: {}", stream.brokers,
                                     cause.empty() ? rd_kafka_err2str(error) : cause),
                 .fix = "check `brokers`, the addresses that they advertise, and the security "
                        "settings in `properties`"}};
}

event_ptr administer(const client& asker, int timeout_ms, const admin_call& call) {
  const owned<rd_kafka_AdminOptions_t, rd_kafka_AdminOptions_destroy> options{
      rd_kafka_AdminOptions_new(asker.get(), RD_KAFKA_ADMIN_OP_ANY)};
  rd_kafka_AdminOptions_set_request_timeout(options.get(), timeout_ms, nullptr, 0);
  const queue_ptr answers{rd_kafka_queue_new(asker.get())};
  call(options.get(), answers.get());
  return event_ptr{rd_kafka_queue_poll(answers.get(), 2 * timeout_ms)};
}

rd_kafka_resp_err_t error_of(const event_ptr& answer) {
  return answer ? rd_kafka_event_error(answer.get()) : RD_KAFKA_RESP_ERR__TIMED_OUT;
}

} // namespace penstock::kafka
