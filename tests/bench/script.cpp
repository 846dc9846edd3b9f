#include "tests/bench/script.hpp"

#include <fmt/format.h>
#include <zlib.h>

#include <algorithm>
#include <numeric>
#include <random>
#include <ranges>
#include <set>
#include <utility>

namespace penstock::test {
namespace {

/// Of inserts, which are a third of the changes.
constexpr double reusing_share = 0.15;

class author {
public:
  author(const scenario& terms, script& into) : terms_{&terms}, script_{&into} {}

  void write() {
    if (terms_->kind != work::inserts)
      while (next_id() < terms_->standing_rows)
        script_->first_rows.push_back(add_row(next_id()));
    if (terms_->kind == work::hot)
      update_hot_rows();
    while (std::ssize(script_->steps) < terms_->events) {
      insert();
      if (terms_->kind != work::inserts) {
        update(live_[random_() % live_.size()]);
        erase();
      }
    }
    for (std::set<int> marked; std::ssize(marked) < terms_->partitions;) {
      if (marked.insert(terms_->partition_of(next_id())).second)
        script_->markers.push_back(next_id());
      script_->steps.push_back({.after = add_row(next_id())});
    }
  }

private:
  [[nodiscard]] std::int32_t next_id() const {
    return static_cast<std::int32_t>(script_->last_rows.size());
  }

  std::optional<order>& row(std::int32_t id) {
    return script_->last_rows.at(static_cast<std::size_t>(id));
  }

  order add_row(std::int32_t tag) {
    const order added{.id = next_id(), .tag = tag};
    live_.push_back(added.id);
    script_->last_rows.emplace_back(added);
    return added;
  }

  /// The value that was freed last is the likeliest to arrive before the delete that frees it.
  void insert() {
    std::int32_t tag = next_id();
    const auto freed = std::ranges::find_if(deleted_ | std::views::reverse, [&](const order& gone) {
      return terms_->partition_of(gone.id) != terms_->partition_of(next_id());
    });
    if (reuses_(random_) && terms_->kind == work::reuse && freed != deleted_.rend()) {
      tag = freed->tag;
      deleted_.erase(std::next(freed).base());
    }
    script_->steps.push_back({.after = add_row(tag)});
  }

  void update(std::int32_t id) {
    const order before = row(id).value();
    ++row(id).value().version;
    script_->steps.push_back({before, row(id)});
  }

  void erase() {
    std::swap(live_[random_() % live_.size()], live_.back());
    deleted_.push_back(std::exchange(row(live_.back()), std::nullopt).value());
    live_.pop_back();
    script_->steps.push_back({.before = deleted_.back()});
  }

  void update_hot_rows() {
    std::ranges::shuffle(live_, random_);
    std::vector<double> weights(live_.size());
    for (std::size_t rank = 0; rank < weights.size(); ++rank)
      weights[rank] = 1.0 / static_cast<double>(rank + 1);
    std::discrete_distribution<std::size_t> ranks{weights.begin(), weights.end()};
    while (std::ssize(script_->steps) < terms_->events)
      update(live_[ranks(random_)]);
  }

  const scenario* terms_;
  script* script_;
  std::mt19937_64 random_{static_cast<std::uint64_t>(terms_->events)};
  std::bernoulli_distribution reuses_{reusing_share};
  std::vector<std::int32_t> live_;
  std::vector<order> deleted_;
};

} // namespace

int scenario::partition_of(std::int32_t id) const {
  const auto hash = crc32_z(0, reinterpret_cast<const unsigned char*>(&id), sizeof id);
  return static_cast<int>(hash % static_cast<unsigned>(partitions));
}

std::string scenario::table_of(std::int32_t id) const {
  return fmt::format("orders{}", id % tables);
}

script::script(const scenario& terms) {
  author{terms, *this}.write();
}

} // namespace penstock::test
