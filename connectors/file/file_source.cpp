#include "connectors/file/file_source.hpp"

#include "connectors/file/file_reading.hpp"
#include "connectors/file/line_reader.hpp"
#include "core/assert.hpp"

#include <algorithm>
#include <thread>
#include <utility>

namespace penstock {
namespace {

using std::chrono::steady_clock;

constexpr std::int64_t poll_bytes = std::int64_t{1} << 20U;
constexpr std::chrono::milliseconds growth_check_interval{50};

/// Remembers how far it has counted, so that asking again costs only what was appended.
class line_counter {
public:
  explicit line_counter(const stream_file& file) : lines_{file} {}

  [[nodiscard]] std::int64_t count() {
    using enum line_reader::outcome;
    for (auto found = lines_.load(); found != exhausted; found = lines_.load()) {
      if (found == changed)
        terminated_ = 0;
      while (lines_.take_line())
        ++terminated_;
    }
    return terminated_ + (lines_.unterminated_line() ? 1 : 0);
  }

private:
  line_reader lines_;
  std::int64_t terminated_ = 0;
};

class file_source final : public source {
public:
  explicit file_source(const std::vector<stream_file>& files) {
    for (const stream_file& file : files)
      files_.push_back({.file = file, .id = {.topic = file.name}, .length = line_counter{file}});
  }

  std::vector<diagnostic> check() override {
    std::vector<diagnostic> problems;
    for (const listed_file& entry : files_) {
      try {
        static_cast<void>(line_reader{entry.file}.load());
      } catch (const failure& refusal) {
        problems.push_back(refusal.problem());
      }
    }
    return problems;
  }

  extent_map extents() override {
    extent_map all;
    for (listed_file& entry : files_)
      all[entry.id] = {.end = entry.length.count()};
    return all;
  }

  extent_map extents_since(std::chrono::milliseconds) override {
    throw failure{{.what = "the lines of a file have no time",
                   .effect = "nothing was changed",
                   .fix = "give offsets instead; a line's offset is its number from zero"}};
  }

  void join() override { owes_assignment_ = true; }
  [[nodiscard]] bool is_shared() const override { return false; }

  void read(std::vector<reading> readings) override {
    for (const reading& wanted : readings) {
      listed_file& entry = find(wanted.owner->partition);
      entry.active.emplace(entry.file, wanted);
    }
  }

  void stop_reading(const claim_ptr& owner) override {
    listed_file& entry = find(owner->partition);
    if (entry.active && entry.active->owner() == owner)
      entry.active.reset();
  }

  arrivals poll(bool has_credit, std::chrono::milliseconds patience) override {
    if (std::exchange(owes_assignment_, false))
      return {.assignment = assign_all()};

    arrivals found;
    const auto deadline = steady_clock::now() + patience;
    do {
      if (!has_credit || !take_turns(found.parcels))
        std::this_thread::sleep_until(
            std::min(deadline, steady_clock::now() + growth_check_interval));
    } while (found.parcels.empty() && steady_clock::now() < deadline);
    return found;
  }

  void mirror(const checkpoint_map&) override {}

private:
  struct listed_file {
    stream_file file;
    partition_id id;
    line_counter length;
    std::optional<file_reading> active;
  };

  listed_file& find(const partition_id& partition) {
    const auto found = std::ranges::find(files_, partition, &listed_file::id);
    PENSTOCK_ASSERT(found != files_.end());
    return *found;
  }

  std::vector<partition_id> assign_all() {
    std::vector<partition_id> all;
    for (listed_file& entry : files_) {
      entry.active.reset();
      all.push_back(entry.id);
    }
    return all;
  }

  /// Gives each file one turn at most. Returns false if all of them are idle.
  bool take_turns(std::vector<parcel>& parcels) {
    bool busy = false;
    std::int64_t bytes = 0;
    for (std::size_t turns = 0; turns < files_.size() && bytes < poll_bytes; ++turns) {
      std::optional<file_reading>& active = files_[next_turn_].active;
      next_turn_ = (next_turn_ + 1) % files_.size();
      if (!active)
        continue;
      auto [delivery, idle] = active->take_turn();
      busy = busy || !idle;
      if (!delivery)
        continue;
      if (delivery->at_end || delivery->problem)
        active.reset();
      bytes += delivery->cost_bytes();
      parcels.push_back(std::move(*delivery));
    }
    return busy;
  }

  std::vector<listed_file> files_;
  std::size_t next_turn_ = 0;
  bool owes_assignment_ = false;
};

} // namespace

std::unique_ptr<source> open_file_source(const stream_config& stream) {
  return std::make_unique<file_source>(stream.files);
}

} // namespace penstock
