#pragma once

#include "replay/session_player.hpp"

#include <condition_variable>
#include <deque>
#include <list>
#include <thread>

namespace penstock {

/// A thread for each open session of one side. One thread hands them their statements.
class session_pool {
public:
  session_pool(round_tally& figures, sync_side side, std::size_t most_sessions,
               std::stop_token stop)
      : figures_{&figures}, side_{side}, most_sessions_{most_sessions}, stop_{std::move(stop)} {}
  session_pool(const session_pool&) = delete;
  session_pool& operator=(const session_pool&) = delete;
  /// It waits for the statements that have been sent, and drops the others.
  ~session_pool();

  /// Waits while the servers are too far behind. Throws a session's `failure`.
  void give(const std::string& key, turn next);
  /// The session closes once it has played what it has.
  void end(const std::string& key);
  /// Waits until all that were ended have closed. Throws a session's `failure`.
  void finish();

  [[nodiscard]] pace_record pacing();

private:
  struct session {
    std::deque<turn> queue;
    std::condition_variable wake;
    bool is_ended = false;
    std::jthread thread;
  };
  using session_list = std::list<session>;

  void serve(session_list::iterator own);
  void play_all(session& own, std::unique_lock<std::mutex>& lock);
  /// Returns false if the round was stopped.
  bool await(std::unique_lock<std::mutex>& lock, const std::function<bool()>& condition);
  [[nodiscard]] std::size_t most_queued_bytes() const;

  round_tally* figures_;
  sync_side side_;
  std::size_t most_sessions_;
  std::stop_token stop_;

  std::mutex mutex_;
  std::condition_variable_any progress_;
  session_list running_;
  /// Their threads are yet to be joined.
  session_list closed_;
  std::unordered_map<std::string, session*> open_;
  std::size_t queued_bytes_ = 0;
  /// By how many steps both limits have given way.
  std::size_t stretch_ = 0;
  departure::moment last_held_up_;
  pace_record pacing_;
  std::exception_ptr trouble_;
};

} // namespace penstock
