#pragma once

#include "config/job.hpp"
#include "connectors/kafka/client_log.hpp"
#include "connectors/kafka/handles.hpp"

#include <atomic>
#include <map>
#include <memory>
#include <string>

namespace penstock::kafka {

/// A librdkafka consumer. Queues, events and messages of its own must be destroyed before it.
class client {
public:
  /// Throws `failure` if librdkafka refuses the stream's properties.
  client(const stream_config& stream, const std::string& group, std::shared_ptr<client_log> log);
  client(const client&) = delete;
  client& operator=(const client&) = delete;
  /// Leaves the group, but waits only two seconds for brokers that do not answer.
  ~client();

  [[nodiscard]] rd_kafka_t* get() const { return handle_.get(); }
  [[nodiscard]] client_log& log() const { return *log_; }
  /// Valid for as long as the client.
  [[nodiscard]] rd_kafka_topic_t* topic(const std::string& name);

  /// Whether it has asked for metadata since the last call. That is the only sign that it gives of
  /// a topic that was gone for a moment.
  [[nodiscard]] bool take_metadata_request() { return asked_for_metadata_->exchange(false); }

private:
  std::shared_ptr<client_log> log_;
  std::shared_ptr<std::atomic<bool>> asked_for_metadata_ = std::make_shared<std::atomic<bool>>();
  client_ptr handle_;
  std::map<std::string, topic_ptr> topics_;
};

} // namespace penstock::kafka
