#pragma once

#include "migration/scan_progress.hpp"

#include <atomic>
#include <condition_variable>
#include <exception>
#include <map>
#include <mutex>
#include <thread>

namespace penstock {

/// Threads that work through the chunks of all tables, each over connections of its own.
class scan_crew {
public:
  struct result {
    chunk part;
    sighting seen;
  };

  /// A call that throws `outage` is repeated.
  using task = std::function<sighting(both_sides&, const chunk&)>;

  /// They start at once, and stop when it is destroyed. They keep `rows_done` up to date.
  scan_crew(inquiry& asked, scan_progress from, std::atomic<std::int64_t>& rows_done,
            task work_on = examine);
  ~scan_crew();

  /// Waits a moment, and returns the next chunks in their order. Throws what a thread has thrown,
  /// once it has returned all before that.
  [[nodiscard]] std::vector<result> collect();

private:
  void work(const pace& time);
  /// With its number. Nothing at the end.
  [[nodiscard]] std::optional<std::pair<std::int64_t, chunk>> cut(both_sides& sides,
                                                                  const pace& time);

  inquiry* asked_;
  std::atomic<std::int64_t>* rows_done_;
  task work_on_;

  std::mutex cutting_;
  scan_progress cut_so_far_;
  std::optional<chunk_cutter> cutter_;
  std::int64_t chunks_cut_ = 0;

  std::mutex handing_in_;
  std::condition_variable_any changed_;
  std::map<std::int64_t, result> results_;
  std::size_t waiting_mismatches_ = 0;
  std::int64_t chunks_collected_ = 0;
  std::size_t at_work_;
  std::exception_ptr thrown_;

  std::stop_source stop_;
  std::vector<std::jthread> threads_;
};

} // namespace penstock
