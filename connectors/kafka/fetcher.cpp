#include "connectors/kafka/fetcher.hpp"

#include "core/assert.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <ranges>
#include <utility>

namespace penstock::kafka {
namespace {

using namespace std::chrono_literals;
using std::chrono::steady_clock;

constexpr std::size_t poll_bytes = std::size_t{1} << 20U;
constexpr auto turn_patience = 500ms;
/// While nothing is fetched, a topic can be deleted and made anew without an error.
constexpr auto longest_rest = 5s;
constexpr auto longest_absence = 250ms;
/// A new leader shows an older end until its followers have fetched from it.
constexpr auto longest_shortness = 10s;

} // namespace

fetcher::fetcher(client& reader) : reader_{&reader}, queue_{rd_kafka_queue_new(reader.get())} {}

void fetcher::read(const reading& wanted, bool may_be_compacted) {
  const partition_id& partition = wanted.owner->partition;
  rd_kafka_topic_t* topic = reader_->topic(partition.topic);
  const std::pair key{topic, partition.number};
  if (auto earlier = feeds_.extract(key))
    stop(earlier.mapped());
  const feed fresh{
      .progress = cursor{wanted, may_be_compacted}, .topic = topic, .number = partition.number};
  start(feeds_.emplace(key, fresh).first->second);
}

void fetcher::stop_reading(const claim_ptr& owner) {
  const auto found = feeds_.find({reader_->topic(owner->partition.topic), owner->partition.number});
  if (found == feeds_.end() || found->second.progress.owner() != owner)
    return;
  stop(found->second);
  feeds_.erase(found);
}

void fetcher::clear() {
  for (feed& entry : std::views::values(feeds_))
    stop(entry);
  feeds_.clear();
  rest_until_.reset();
  refetch();
}

bool fetcher::stay_alert() {
  const auto last = std::exchange(awake_at_, steady_clock::now());
  const bool was_frozen = awake_at_ > last + longest_absence;
  return (reader_->take_metadata_request() || was_frozen) && doubt(was_frozen);
}

// After a break, even a landmark that is still in the queue may be the old topic's.
bool fetcher::doubt(bool after_break) {
  bool is_news = after_break;
  for (feed& entry : std::views::values(feeds_))
    is_news = entry.progress.doubt() || is_news;
  if (is_news)
    refetch();
  awake_at_ = steady_clock::now();
  return is_news;
}

std::vector<parcel> fetcher::take(std::chrono::milliseconds patience) {
  if (const auto last = std::exchange(taken_at_, steady_clock::now());
      taken_at_ > last + longest_rest)
    doubt(true);
  for (std::size_t bytes = 0; bytes < poll_bytes;) {
    message_ptr message = pop(0ms);
    if (!message) {
      notice_empty_queue();
      if (bytes == 0)
        message = pop(patience);
    }
    if (!message || stay_alert())
      break;
    bytes += message->len + sizeof(parcel::message);
    if (feed* into = feed_of(*message))
      accept(*message, *into);
  }

  std::vector<parcel> parcels = collect();
  if (gauge_.completes_round()) {
    if (is_any_starved())
      rest_those_served();
    else
      begin_turns();
  }
  return parcels;
}

message_ptr fetcher::pop(std::chrono::milliseconds patience) {
  return message_ptr{rd_kafka_consume_queue(queue_.get(), static_cast<int>(patience.count()))};
}

fetcher::feed* fetcher::feed_of(const rd_kafka_message_t& message) {
  const auto found = feeds_.find({message.rkt, message.partition});
  return found != feeds_.end() && found->second.fetching ? &found->second : nullptr;
}

void fetcher::accept(const rd_kafka_message_t& message, feed& into) {
  if (message.err == RD_KAFKA_RESP_ERR_NO_ERROR) {
    gauge_.note_taken(message.len);
    into.progress.accept(message.offset, {static_cast<const char*>(message.payload), message.len},
                         rd_kafka_message_timestamp(&message, nullptr));
    if (!std::exchange(into.had_turn, true) && rest_until_)
      rest_until_ = steady_clock::now() + turn_patience;
  } else {
    accept_error(message, into);
  }
}

void fetcher::accept_error(const rd_kafka_message_t& error, feed& into) {
  const partition_id& partition = into.progress.owner()->partition;
  switch (error.err) {
  case RD_KAFKA_RESP_ERR__PARTITION_EOF:
    into.progress.reach_end(error.offset);
    break;
  case RD_KAFKA_RESP_ERR__AUTO_OFFSET_RESET:
    into.progress.note_missing(error.offset);
    stop(into);
    if (!into.progress.is_finished())
      start(into);
    break;
  case RD_KAFKA_RESP_ERR__BAD_COMPRESSION: // librdkafka may go on after the batch.
  case RD_KAFKA_RESP_ERR__BAD_MSG:
  case RD_KAFKA_RESP_ERR__NOT_IMPLEMENTED:
  case RD_KAFKA_RESP_ERR_INVALID_MSG:
  case RD_KAFKA_RESP_ERR_UNSUPPORTED_COMPRESSION_TYPE:
    into.progress.refuse_damaged(error.offset, rd_kafka_err2str(error.err));
    break;
  case RD_KAFKA_RESP_ERR_TOPIC_AUTHORIZATION_FAILED:
    throw failure{{.what = "the brokers do not let this client read topic " + partition.topic,
                   .fix = "grant it Read on the topic"}};
  default:
    reader_->log().warn(
        rd_kafka_err2name(error.err),
        fmt::format("{}: {}; trying again", to_string(partition), rd_kafka_message_errstr(&error)));
  }
}

std::vector<parcel> fetcher::collect() {
  std::vector<parcel> parcels;
  for (feed& entry : std::views::values(feeds_)) {
    entry.short_since = entry.progress.is_short()
                            ? std::optional{entry.short_since.value_or(taken_at_)}
                            : std::nullopt;
    if (entry.short_since && taken_at_ > *entry.short_since + longest_shortness)
      entry.progress.refuse_stranger();
    if (entry.progress.has_news())
      parcels.push_back(entry.progress.take());
    if (entry.progress.is_finished())
      stop(entry);
  }
  std::erase_if(feeds_, [](const auto& entry) { return entry.second.progress.is_finished(); });
  return parcels;
}

void fetcher::notice_empty_queue() {
  if (gauge_.note_empty())
    refetch();
  if (rest_until_ && (steady_clock::now() > *rest_until_ || !is_any_starved()))
    begin_turns();
}

bool fetcher::is_any_starved() const {
  return std::ranges::any_of(std::views::values(feeds_), [&](const feed& entry) {
    if (entry.had_turn)
      return false;
    // Every answer to a fetch updates this, even for the partitions that it had no room for.
    extent known;
    rd_kafka_get_watermark_offsets(reader_->get(), rd_kafka_topic_name(entry.topic), entry.number,
                                   &known.first, &known.end);
    return known.end > entry.progress.next().value_or(known.first);
  });
}

void fetcher::rest_those_served() {
  for (feed& entry : std::views::values(feeds_))
    if (entry.had_turn)
      stop(entry);
  rest_until_.emplace();
  refetch();
}

void fetcher::begin_turns() {
  rest_until_.reset();
  for (feed& entry : std::views::values(feeds_)) {
    entry.had_turn = false;
    start(entry);
  }
}

void fetcher::refetch() {
  std::vector<feed*> busy;
  for (feed& entry : std::views::values(feeds_)) {
    if (entry.fetching)
      busy.push_back(&entry);
    stop(entry);
  }
  while (pop(0ms)) { // Messages of a stopped partition count as queued until someone looks.
  }
  gauge_.note_empty();
  for (feed* entry : busy)
    start(*entry);
  if (rest_until_)
    rest_until_ = steady_clock::now() + turn_patience;
}

void fetcher::start(feed& idle) {
  if (std::exchange(idle.fetching, true))
    return;
  const std::int64_t offset = idle.progress.fetch_from().value_or(RD_KAFKA_OFFSET_BEGINNING);
  const int result = rd_kafka_consume_start_queue(idle.topic, idle.number, offset, queue_.get());
  PENSTOCK_ASSERT(result == 0);
}

void fetcher::stop(feed& busy) {
  if (std::exchange(busy.fetching, false))
    rd_kafka_consume_stop(busy.topic, busy.number);
}

} // namespace penstock::kafka
