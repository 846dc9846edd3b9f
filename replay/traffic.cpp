#include "replay/traffic.hpp"

#include "replay/export_reader.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <deque>
#include <map>
#include <utility>

namespace penstock {

/// One server's files, one after the other.
class shard_reader {
public:
  shard_reader(const traffic_terms& terms, std::string name,
               std::deque<std::filesystem::path> files, std::vector<diagnostic>& warnings)
      : terms_{&terms}, name_{std::move(name)}, files_{std::move(files)}, warnings_{&warnings},
        parser_{log_clock{terms.time_zone}} {}

  /// Returns false at the end.
  bool advance() {
    for (; !files_.empty(); files_.pop_front()) {
      if (terms_->columns ? read_export() : read_log()) {
        watch_time();
        return true;
      }
      is_file_new_ = true;
    }
    return false;
  }

  [[nodiscard]] log_counts counts() const {
    return {parser_.counts().commands + empty_rows_, parser_.counts().lines_not_understood};
  }

  logged_statement current;

private:
  bool read_export() {
    if (!export_)
      export_.emplace(files_.front(), *terms_->columns, log_clock{terms_->time_zone});
    current.shard = name_;
    if (export_->read(current))
      return true;
    empty_rows_ += export_->empty_rows();
    export_.reset();
    return false;
  }

  bool read_log() {
    if (std::exchange(is_file_done_, false))
      return false;
    if (!log_) {
      log_.emplace(files_.front());
      first_stray_.clear();
      strays_before_ = parser_.counts().lines_not_understood;
    }
    if (!read_to_statement() && !end_log())
      return false;
    std::swap(current, parser_.statement());
    current.shard = name_;
    return true;
  }

  bool read_to_statement() {
    try {
      while (const auto line = log_->next_line()) {
        if (parser_.take(*line))
          return true;
        if (first_stray_.empty() && parser_.counts().lines_not_understood > strays_before_)
          first_stray_ = log_->place();
      }
    } catch (const std::length_error& excess) {
      log_->refuse(excess.what(), "take it out of the log");
    }
    return false;
  }

  bool end_log() {
    if (!first_stray_.empty())
      warnings_->push_back(
          {first_stray_,
           fmt::format(
               "this line belongs to no entry of a general or slow log; the file has {} such",
               parser_.counts().lines_not_understood - strays_before_),
           "they are left out",
           "nothing, if the file starts in the middle of an entry; for a CSV export, give "
           "--columns",
           severity::warning});
    log_.reset();
    return is_file_done_ = parser_.end_file();
  }

  void watch_time() {
    if (!current.time_us)
      return;
    if (std::exchange(is_file_new_, false) && *current.time_us < last_time_us_)
      warnings_->push_back(
          {files_.front().string(), "the file begins before the one before it has ended",
           "both count as one server's, so a statement that is in both runs twice",
           "give one log for each time; if they are two servers', name each as SHARD=FILE",
           severity::warning});
    last_time_us_ = *current.time_us;
  }

  const traffic_terms* terms_;
  std::string name_;
  std::deque<std::filesystem::path> files_;
  std::vector<diagnostic>* warnings_;

  log_parser parser_;
  std::optional<input_file> log_;
  std::optional<export_reader> export_;
  bool is_file_done_ = false;
  bool is_file_new_ = true;
  std::string first_stray_;
  std::int64_t strays_before_ = 0;
  std::int64_t empty_rows_ = 0;
  std::int64_t last_time_us_ = 0;
};

namespace {

/// The first that the file tells, if that comes soon.
std::int64_t starting_time(const traffic_terms& terms, const std::filesystem::path& file) {
  constexpr int most_untimed = 100'000;
  std::vector<diagnostic> ignored;
  shard_reader sample{terms, "", {file}, ignored};
  for (int count = 0; count < most_untimed && sample.advance(); ++count)
    if (sample.current.time_us)
      return *sample.current.time_us;
  return 0;
}

bool is_later(const shard_reader* one, const shard_reader* other) {
  return std::tie(one->current.time_us, one->current.shard) >
         std::tie(other->current.time_us, other->current.shard);
}

} // namespace

traffic::traffic(const traffic_terms& terms) {
  std::map<std::string, std::multimap<std::int64_t, std::filesystem::path>> by_shard;
  for (const traffic_file& each : terms.files)
    by_shard[each.shard].emplace(starting_time(terms, each.path), each.path);
  for (const auto& [shard, by_time] : by_shard) {
    std::deque<std::filesystem::path> files;
    for (const auto& [time, file] : by_time)
      files.push_back(file);
    shards_.push_back(std::make_unique<shard_reader>(terms, shard, std::move(files), warnings_));
    if (shards_.back()->advance())
      waiting_.push_back(shards_.back().get());
  }
  std::ranges::make_heap(waiting_, is_later);
}

traffic::~traffic() = default;

logged_statement* traffic::next() {
  if (shard_reader* last = std::exchange(given_, nullptr); last != nullptr && last->advance()) {
    waiting_.push_back(last);
    std::ranges::push_heap(waiting_, is_later);
  }
  if (waiting_.empty())
    return nullptr;
  std::ranges::pop_heap(waiting_, is_later);
  given_ = waiting_.back();
  waiting_.pop_back();
  return &given_->current;
}

log_counts traffic::counts() const {
  log_counts total;
  for (const auto& shard : shards_) {
    total.commands += shard->counts().commands;
    total.lines_not_understood += shard->counts().lines_not_understood;
  }
  return total;
}

} // namespace penstock
