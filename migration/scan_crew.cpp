#include "migration/scan_crew.hpp"

namespace penstock {
namespace {

constexpr std::chrono::milliseconds collecting_patience{200};
/// Bound the memory while the collector is busy.
constexpr std::size_t max_waiting_mismatches = 20'000;
constexpr std::size_t max_waiting_chunks = 20'000;

std::size_t rows_in_a_chunk(const table_pair& pair, const verify_config& wanted) {
  std::size_t rows = wanted.chunk_rows;
  if (pair.how != table_pair::method::checksums)
    rows = std::min(rows, pair.page_rows);
  if (wanted.rows_per_second > 0) // All workers together take no more than a second's worth.
    rows = std::clamp<std::size_t>(
        static_cast<std::size_t>(wanted.rows_per_second) / wanted.workers, 1, rows);
  return rows;
}

std::int64_t rows_of_work(const table_pair& pair, row_counts rows) {
  return rows.source + (pair.how == table_pair::method::lookups ? rows.target : 0);
}

} // namespace

scan_crew::scan_crew(inquiry& asked, scan_progress from, std::atomic<std::int64_t>& rows_done,
                     task work_on)
    : asked_{&asked}, rows_done_{&rows_done}, work_on_{std::move(work_on)},
      cut_so_far_{std::move(from)}, at_work_{asked.about.plan.verify.workers} {
  for (std::size_t index = 0; index < cut_so_far_.rows.size(); ++index)
    rows_done += rows_of_work(asked.pairs[index], cut_so_far_.rows[index]);
  for (std::size_t count = 0; count < asked.about.plan.verify.workers; ++count) {
    threads_.emplace_back([this] {
      std::exception_ptr thrown;
      try {
        work(asked_->time.under(stop_.get_token()));
      } catch (...) {
        thrown = std::current_exception();
      }
      const std::scoped_lock guard{handing_in_};
      if (thrown && stop_.request_stop())
        thrown_ = thrown;
      --at_work_;
      changed_.notify_all();
    });
  }
}

scan_crew::~scan_crew() {
  stop_.request_stop();
}

std::vector<scan_crew::result> scan_crew::collect() {
  std::unique_lock guard{handing_in_};
  changed_.wait_for(guard, collecting_patience, [&] { return at_work_ == 0; });
  std::vector<result> ready;
  for (; results_.contains(chunks_collected_); ++chunks_collected_) {
    ready.push_back(std::move(results_.extract(chunks_collected_).mapped()));
    waiting_mismatches_ -= ready.back().seen.mismatches.size();
  }
  changed_.notify_all();
  if (ready.empty() && thrown_)
    std::rethrow_exception(thrown_);
  return ready;
}

void scan_crew::work(const pace& time) {
  both_sides sides = asked_->reopen();
  while (const auto next = cut(sides, time)) {
    sighting seen = time.persist([&] { return work_on_(sides, next->second); });
    *rows_done_ += seen.rows_read;
    asked_->brake.pay(seen.rows_read, time);
    std::unique_lock guard{handing_in_};
    waiting_mismatches_ += seen.mismatches.size();
    results_.try_emplace(next->first, result{next->second, std::move(seen)});
    changed_.wait(guard, stop_.get_token(), [&] {
      return waiting_mismatches_ < max_waiting_mismatches && results_.size() < max_waiting_chunks;
    });
  }
}

std::optional<std::pair<std::int64_t, chunk>> scan_crew::cut(both_sides& sides, const pace& time) {
  asked_->brake.await_calm(time);
  const std::scoped_lock guard{cutting_};
  cut_so_far_.skip_idle(asked_->pairs);
  if (cut_so_far_.table == asked_->pairs.size())
    return std::nullopt;
  if (!cutter_) {
    const table_pair& pair = asked_->pairs[cut_so_far_.table];
    cutter_.emplace(chunk{&pair, cut_so_far_.lead, {.after = cut_so_far_.after}},
                    rows_in_a_chunk(pair, asked_->about.plan.verify));
  }
  chunk part = time.persist([&] { return cutter_->next(sides).value(); });
  cut_so_far_.pass(part);
  if (!part.keys.last)
    cutter_.reset();
  return std::pair{chunks_cut_++, std::move(part)};
}

} // namespace penstock
