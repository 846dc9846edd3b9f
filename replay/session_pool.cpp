#include "replay/session_pool.hpp"

namespace penstock {
namespace {

constexpr std::size_t most_stretch = 48;
constexpr std::chrono::milliseconds stall{200};

std::size_t cost_of(const turn& each) {
  return sizeof each + each.statement.sql.size();
}

} // namespace

session_pool::~session_pool() {
  std::unique_lock lock{mutex_};
  for (session& each : running_) {
    each.queue.clear();
    each.is_ended = true;
    each.wake.notify_one();
  }
  progress_.wait(lock, [&] { return running_.empty(); });
  closed_.clear();
}

bool session_pool::await(std::unique_lock<std::mutex>& lock,
                         const std::function<bool()>& condition) {
  for (std::int64_t sent = pacing_.sent;
       !progress_.wait_for(lock, stop_, stall, [&] { return trouble_ || condition(); });) {
    if (stop_.stop_requested())
      return false;
    // All may be waiting for a lock whose COMMIT is yet to be read.
    if (std::exchange(sent, pacing_.sent) == pacing_.sent)
      stretch_ = std::min(stretch_ + 1, most_stretch);
  }
  if (trouble_)
    std::rethrow_exception(trouble_);
  return true;
}

std::size_t session_pool::most_queued_bytes() const {
  return (32 + (4 * stretch_)) << 20U;
}

void session_pool::give(const std::string& key, turn next) {
  std::unique_lock lock{mutex_};
  const auto has_room = [&] {
    return queued_bytes_ < most_queued_bytes() &&
           (open_.contains(key) || running_.size() < most_sessions_ + stretch_);
  };
  if (trouble_ || !has_room()) {
    if (!await(lock, has_room))
      return;
    last_held_up_ = departure::moment::clock::now();
  }
  if (next.timing)
    next.timing->free = std::max(next.timing->free, last_held_up_);

  session*& own = open_[key];
  if (own == nullptr) {
    closed_.clear();
    session_list made(1); // It joins the others only once it has a thread.
    made.front().thread = std::jthread{[this, place = made.begin()] { serve(place); }};
    own = &made.front();
    running_.splice(running_.end(), made);
  }
  queued_bytes_ += cost_of(next);
  own->queue.push_back(std::move(next));
  own->wake.notify_one();
}

void session_pool::end(const std::string& key) {
  const std::scoped_lock guard{mutex_};
  if (const auto found = open_.extract(key)) {
    found.mapped()->is_ended = true;
    found.mapped()->wake.notify_one();
  }
}

void session_pool::finish() {
  std::unique_lock lock{mutex_};
  await(lock, [&] { return running_.size() <= open_.size(); });
}

pace_record session_pool::pacing() {
  const std::scoped_lock guard{mutex_};
  return pacing_;
}

void session_pool::serve(session_list::iterator own) {
  std::unique_lock lock{mutex_};
  try {
    play_all(*own, lock);
  } catch (...) {
    if (!lock.owns_lock())
      lock.lock();
    trouble_ = std::current_exception();
  }
  closed_.splice(closed_.end(), running_, own);
  progress_.notify_all();
}

void session_pool::play_all(session& own, std::unique_lock<std::mutex>& lock) {
  using clock = departure::moment::clock;
  session_player player;
  // When the server would have let the session go on, had the client never been late.
  departure::moment free;
  for (departure::moment now = clock::now();;) {
    if (own.queue.empty()) {
      own.wake.wait(lock, [&] { return own.is_ended || !own.queue.empty(); });
      now = clock::now();
    }
    if (own.queue.empty())
      return;
    const turn next = std::move(own.queue.front());
    own.queue.pop_front();
    if (std::exchange(queued_bytes_, queued_bytes_ - cost_of(next)) >= most_queued_bytes())
      progress_.notify_all();
    ++pacing_.sent;
    if (next.timing) {
      free = std::max({free, next.timing->free, next.timing->due});
      record_departure(pacing_, {next.timing->due, free, now});
    }
    lock.unlock();
    const sql_outcome result = player.play(next);
    figures_->record(*next.entry, side_, next.number, next.statement, result, player.message());
    lock.lock();
    const departure::moment sent = std::exchange(now, clock::now());
    free += now - sent;
  }
}

} // namespace penstock
