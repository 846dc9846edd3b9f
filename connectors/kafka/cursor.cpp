#include "connectors/kafka/cursor.hpp"

#include "core/assert.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

namespace penstock::kafka {

cursor::cursor(const reading& wanted, bool may_be_compacted)
    : may_be_compacted_{may_be_compacted}, end_{wanted.end},
      max_message_bytes_{wanted.max_message_bytes}, filling_{.owner = wanted.owner} {
  if (wanted.from) {
    next_ = wanted.from->offset;
    fingerprint_ = wanted.from->fingerprint;
  }
  doubt();
  for (const position& other : wanted.ahead)
    if (const auto mark = landmark::before(other))
      landmarks_.insert(*mark);
}

std::optional<std::int64_t> cursor::fetch_from() const {
  return next_ && !landmarks_.empty() ? std::min(*next_, landmarks_.begin()->offset) : next_;
}

void cursor::accept(std::int64_t offset, std::string_view payload, std::int64_t timestamp) {
  const landmark seen = landmark::of(offset, timestamp, payload);
  pass_landmarks(offset);
  is_short_ = false;
  landmarks_.erase(seen);
  if (!landmarks_.empty() && landmarks_.begin()->offset == offset)
    refuse_stranger();
  if (is_finished() || (next_ && offset < *next_))
    return;
  if (end_ && offset >= *end_) {
    skip_to(offset);
    return;
  }
  if (!payload.empty())
    filling_.add({offset, fingerprint_}, payload.substr(0, max_message_bytes_ + 1));
  fingerprint_ = seen.fingerprint();
  skip_to(offset + 1);
}

void cursor::reach_end(std::int64_t offset) {
  pass_landmarks(offset);
  is_short_ = !landmarks_.empty();
  if (!is_short_)
    skip_to(offset);
}

bool cursor::doubt() {
  const auto mark = landmark::before({next_.value_or(0), fingerprint_});
  return mark && landmarks_.insert(*mark).second;
}

void cursor::pass_landmarks(std::int64_t offset) {
  if (landmarks_.empty() || landmarks_.begin()->offset >= offset)
    return;
  landmarks_.erase(landmarks_.begin(), landmarks_.lower_bound({offset}));
  if (!may_be_compacted_)
    refuse_stranger();
}

void cursor::skip_to(std::int64_t offset) {
  if (is_finished())
    return;
  if (!next_ || offset > *next_) {
    next_ = offset;
    has_news_ = true;
  }
  if (end_ && *next_ >= *end_) {
    filling_.at_end = true;
    has_news_ = true;
  }
}

// This error, unlike the others, may outlive the fetch that caused it, and be about any offset.
void cursor::note_missing(std::int64_t offset) {
  if (offset == next_)
    refuse_gap("the broker does not have this offset: it has expired, or the topic was made anew");
  else if (offset < next_ && offset == fetch_from()) // Only the landmark has expired.
    landmarks_.erase(landmarks_.begin(), landmarks_.lower_bound({offset + 1}));
}

void cursor::refuse_stranger() {
  refuse_gap("the topic is not the one that was read before: it was made anew, or has lost "
             "messages and got others");
}

void cursor::refuse_gap(std::string what) {
  if (is_finished())
    return;
  refuse(std::move(what),
         fmt::format("go on with `penstock rewind --to-earliest --topic {}`; if changes were "
                     "lost unread, first copy the tables afresh",
                     owner()->partition.topic));
  filling_.problem->effect = "the job stops, since changes may be missing; nothing is skipped";
  filling_.has_gap = true;
}

void cursor::refuse_damaged(std::int64_t offset, std::string_view cause) {
  if (!next_)
    next_ = std::max<std::int64_t>(offset, 0);
  refuse(fmt::format("the next messages cannot be unpacked: {}", cause),
         "run again; if it recurs, check the broker's log and the producer's compression");
}

void cursor::refuse(std::string what, std::string fix) {
  if (is_finished())
    return;
  PENSTOCK_ASSERT(next_.has_value());
  filling_.problem = {.where = message_location(owner()->partition, *next_),
                      .what = std::move(what),
                      .effect = "no more of this partition is read",
                      .fix = std::move(fix)};
  has_news_ = true;
}

parcel cursor::take() {
  PENSTOCK_ASSERT(has_news_);
  has_news_ = false;
  parcel full = std::exchange(
      filling_, {.owner = owner(), .at_end = filling_.at_end, .problem = filling_.problem});
  full.next = {*next_, fingerprint_};
  return full;
}

} // namespace penstock::kafka
