#include "connectors/kafka/client.hpp"

#include "connectors/kafka/properties.hpp"

#include <array>
#include <future>
#include <thread>

namespace penstock::kafka {
namespace {

constexpr std::chrono::seconds closing_patience{2};

void forward_to_log(const rd_kafka_t* handle, int level, const char* facility, const char* text) {
  if (handle != nullptr)
    static_cast<client_log*>(rd_kafka_opaque(handle))->write(level, facility, text);
}

rd_kafka_resp_err_t note_request(rd_kafka_t*, int, const char*, std::int32_t, std::int16_t api_key,
                                 std::int16_t, std::int32_t, std::size_t, void* flag) {
  constexpr std::int16_t metadata_key = 3;
  if (api_key == metadata_key)
    *static_cast<std::atomic<bool>*>(flag) = true;
  return RD_KAFKA_RESP_ERR_NO_ERROR;
}

rd_kafka_resp_err_t watch_requests(rd_kafka_t* handle, const rd_kafka_conf_t*, void* flag, char*,
                                   std::size_t) {
  return rd_kafka_interceptor_add_on_request_sent(handle, "penstock", note_request, flag);
}

} // namespace

client::client(const stream_config& stream, const std::string& group,
               std::shared_ptr<client_log> log)
    : log_{std::move(log)} {
  conf_ptr conf = configure(stream, group);
  rd_kafka_conf_set_opaque(conf.get(), log_.get());
  rd_kafka_conf_set_log_cb(conf.get(), forward_to_log);

  rd_kafka_conf_interceptor_add_on_new(conf.get(), "penstock", watch_requests,
                                       asked_for_metadata_.get());
  std::array<char, 512> error{};
  // Given up even on failure: librdkafka 2.0 then frees the interceptors, and would again with it.
  handle_.reset(rd_kafka_new(RD_KAFKA_CONSUMER, conf.release(), error.data(), error.size()));
  if (!handle_)
    throw failure{{.where = stream.location,
                   .what = "librdkafka refuses the properties: " + log_->redacted(error.data()),
                   .fix = "correct `properties`"}};
}

client::~client() {
  topics_.clear();
  // librdkafka waits for commits, for its farewell and for name lookups, a minute if need be.
  std::promise<void> closed;
  const std::future<void> done = closed.get_future();
  std::thread closer{[handle = std::move(handle_), log = log_, flag = asked_for_metadata_,
                      closed = std::move(closed)]() mutable {
    handle.reset();
    closed.set_value();
  }};
  if (done.wait_for(closing_patience) == std::future_status::ready) {
    closer.join();
  } else {
    log_->close();
    closer.detach();
  }
}

rd_kafka_topic_t* client::topic(const std::string& name) {
  topic_ptr& known = topics_[name];
  if (!known)
    known.reset(rd_kafka_topic_new(get(), name.c_str(), nullptr));
  if (!known)
    throw failure{{.what = name + " cannot be the name of a topic", .fix = "correct `topics`"}};
  return known.get();
}

} // namespace penstock::kafka
