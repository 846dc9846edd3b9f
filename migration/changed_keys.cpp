#include "migration/changed_keys.hpp"

#include "connectors/tokens.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>

namespace penstock {
namespace {

/// A key that changes often is compared once for each such window.
constexpr std::size_t keys_in_a_window = 100'000;

constexpr std::size_t most_tables_to_search = 64;

/// A deleted key would be sought in thousands of tables. Its messages say which could have it.
bool follows_routes(const inquiry& asked) {
  return asked.has_disjoint_shards() && !asked.about.plan.source_names().empty() &&
         std::ranges::any_of(asked.pairs, [](const table_pair& pair) {
           return pair.destination().model != nullptr &&
                  pair.feeders.size() > most_tables_to_search;
         });
}

diagnostic gap_in(const partition_id& partition, const std::string& why) {
  return {.where = to_string(partition),
          .what = "not all keys that changed are known: " + why,
          .effect = "the changed keys alone prove nothing until a full comparison has finished",
          .fix = "run `penstock verify` without --changed"};
}

class window {
public:
  window(inquiry& asked, docket& cases, const std::function<void()>& relieve)
      : asked_{&asked}, cases_{&cases}, relieve_{&relieve}, marks_{asked.read_marks()},
        follows_routes_{follows_routes(asked)} {}

  changed_keys_report run(const checkpoint_map& up_to) {
    stretch_map wanted;
    for (const auto& [partition, point] : up_to) {
      wanted[partition] = {marks_[partition].at, point.resume_at};
      if (marks_[partition].gap != 0)
        gaps_[partition] = "the job was rewound, or messages had expired or were skipped";
    }
    try {
      follows_routes_ ? read(wanted) : recall(wanted);
      compare();
    } catch (const docket_is_full&) {
      report_.is_cut_short = true;
    }
    for (const auto& [partition, why] : gaps_)
      report_.gaps.push_back(gap_in(partition, why));
    return report_;
  }

private:
  struct docket_is_full : std::exception {};

  void recall(const stretch_map& wanted) {
    asked_->feed.value().recall(wanted, asked_->time, [&](const key_news& news) { take(news); });
  }

  void read(const stretch_map& wanted) {
    asked_->feed.value().read(wanted, asked_->time, [&](const key_news& news) {
      for (const auto& route : news.routes)
        if (routes_.insert(route).second)
          asked_->sides.sources().expect_rows(*route.first, route.second);
      take(news);
    });
  }

  void take(const key_news& news) {
    verified_mark& mark =
        reached_.try_emplace(news.partition, marks_[news.partition]).first->second;
    mark.at = news.reached;
    mark.basis = 0;
    if (!news.gap.empty()) {
      mark.gap = draw_token();
      gaps_[news.partition] = news.gap;
    }
    for (const auto& [destination, key] : news.keys)
      if (asked_->find_pair(destination->name) != nullptr)
        count_ += keys_[destination].insert(key).second ? 1U : 0U;
    if (count_ >= keys_in_a_window)
      compare();
  }

  void compare() {
    const auto is_full = [&] {
      return cases_->count(true) + cases_->count(false) >=
             asked_->about.plan.verify.max_differences;
    };
    if (count_ > 0 && is_full())
      (*relieve_)();
    if (count_ > 0 && is_full())
      throw docket_is_full{};
    keys_by_table wanted;
    for (const auto& [destination, keys] : std::exchange(keys_, {}))
      wanted[destination] = {keys.begin(), keys.end()};
    cases_->add(
        asked_->compare_keys(wanted, follows_routes_ ? search::likely_only : search::likely_first));
    report_.keys_compared += static_cast<std::int64_t>(std::exchange(count_, 0));
    cases_->save();
    asked_->advance_marks(marks_, reached_);
    for (const auto& [partition, mark] : std::exchange(reached_, {}))
      marks_[partition] = mark;
  }

  inquiry* asked_;
  docket* cases_;
  const std::function<void()>* relieve_;
  mark_map marks_;
  bool follows_routes_;
  mark_map reached_;
  std::map<const table*, std::set<row_key>> keys_;
  std::set<std::pair<const table*, table_name>> routes_;
  std::size_t count_ = 0;
  std::map<partition_id, std::string> gaps_;
  changed_keys_report report_;
};

} // namespace

changed_keys_report compare_changed_keys(inquiry& asked, docket& cases, const checkpoint_map& up_to,
                                         const std::function<void()>& relieve) {
  return window{asked, cases, relieve}.run(up_to);
}

} // namespace penstock
