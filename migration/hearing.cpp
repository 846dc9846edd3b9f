#include "migration/hearing.hpp"

#include "core/cluster_view.hpp"

#include <algorithm>
#include <ranges>
#include <set>

namespace penstock {
namespace {

using namespace std::chrono_literals;

constexpr auto first_pause = 125ms;
constexpr auto checkpoint_interval = 50ms;
constexpr auto longest_standstill = 30s;
constexpr std::size_t held_page_rows = 1000;

std::chrono::milliseconds settle_time(const inquiry& asked) {
  const job& plan = asked.about.plan;
  return plan.verify.settle.value_or(plan.reads_kafka() ? kafka_grace : 1s);
}

class round_of_hearing {
public:
  round_of_hearing(inquiry& asked, docket& cases) : asked_{&asked}, cases_{&cases} {
    for (const auto& [pair, entries] : cases.tables())
      for (const auto& [key, kept] : entries)
        if (kept.is_open)
          suspects_[&pair->destination()][key];
  }

  void run(patience needed) {
    const checkpoint_map applied = asked_->feed ? asked_->read_checkpoints() : checkpoint_map{};
    look();
    const auto until = pace::clock::now() + settle_time(*asked_);
    for (auto pause = first_pause; !suspects_.empty() && pace::clock::now() < until; pause *= 2) {
      asked_->time.rest_until(std::min(pace::clock::now() + pause, until));
      look();
    }
    if (!suspects_.empty() && asked_->feed)
      ask_stream(applied);
    for (auto& [destination, keys] : suspects_) {
      const table_pair& pair = *asked_->find_pair(destination->name);
      for (auto& [key, seen] : keys) {
        docket::entry& kept = cases_->tables().at(&pair).at(key);
        seen.has_moved = seen.has_moved || has_gap_ || may_be_respelled(pair, kept.facts, seen);
        judge(*destination, kept, seen, needed);
      }
    }
  }

private:
  struct suspect {
    std::optional<mismatch> last;
    bool has_moved = false;
  };

  void look() {
    keys_by_table wanted;
    for (const auto& [destination, keys] : suspects_)
      std::ranges::copy(std::views::keys(keys), std::back_inserter(wanted[destination]));

    auto cleared = std::exchange(suspects_, {});
    for (mismatch& now : asked_->compare_keys(wanted, search::everywhere)) {
      auto kept = cleared.at(now.destination).extract(now.key);
      suspect& seen = kept.mapped();
      seen.has_moved =
          seen.has_moved ||
          (seen.last && (seen.last->kind != now.kind || seen.last->digest != now.digest));
      seen.last = now;
      suspects_[now.destination].insert(std::move(kept));
    }
    for (const auto& [destination, keys] : cleared)
      for (const row_key& key : std::views::keys(keys))
        cases_->clear(*asked_->find_pair(destination->name), key);
  }

  void ask_stream(const checkpoint_map& applied) {
    stretch_map unapplied;
    for (const auto& [partition, offsets] : asked_->feed.value().extents()) {
      const auto known = applied.find(partition);
      unapplied[partition] = {known == applied.end() ? position{} : known->second.resume_at,
                              {offsets.end}};
    }
    bool has_traffic = false;
    asked_->feed.value().read(unapplied, asked_->time, [&](const key_news& news) {
      has_traffic = true;
      has_gap_ = has_gap_ || !news.gap.empty();
      for (const auto& [destination, key] : news.keys)
        note_movement(*destination, key);
    });
    // A row may be held, or displaced, for the sake of another row's change.
    for (const table* destination : std::views::keys(suspects_)) {
      note_held(*destination, hold_reason::recheck);
      if (has_traffic)
        note_held(*destination, hold_reason::conflict);
    }
    look();
  }

  void note_held(const table& destination, hold_reason reason) {
    for (std::optional<row_key> after;;) {
      const std::vector<held_row> page = asked_->time.persist([&] {
        return asked_->sides.link().store().list_held(destination, reason, after, held_page_rows);
      });
      if (page.empty())
        return;
      for (const held_row& record : page)
        if (!is_duplicated(destination, record.key)) // No recheck will cure that.
          note_movement(destination, record.key);
      after = page.back().key;
    }
  }

  [[nodiscard]] bool is_duplicated(const table& destination, const row_key& key) const {
    const auto& keys = suspects_.at(&destination);
    return keys.contains(key) && keys.at(key).last.value().kind == verdict::duplicated;
  }

  void note_movement(const table& destination, const row_key& key) {
    if (const auto keys = suspects_.find(&destination); keys != suspects_.end())
      if (const auto found = keys->second.find(key); found != keys->second.end())
        found->second.has_moved = true;
  }

  /// The source may have the row under another spelling of its key. Only a scan would see that.
  [[nodiscard]] bool may_be_respelled(const table_pair& pair, const finding& earlier,
                                      const suspect& seen) const {
    return pair.respells_keys && !asked_->is_scanning && seen.last.value().kind == verdict::extra &&
           earlier.kind != verdict::extra;
  }

  static void judge(const table& destination, docket::entry& kept, const suspect& seen,
                    patience needed) {
    const finding before = kept.facts;
    finding& facts = kept.facts;
    facts.calm_rounds = seen.has_moved ? 0 : std::min(facts.calm_rounds + 1, needed.calm_rounds);
    facts.restless_rounds =
        seen.has_moved ? std::min(facts.restless_rounds + 1, needed.restless_rounds) : 0;
    const bool differs =
        facts.calm_rounds == needed.calm_rounds || (!seen.has_moved && is_difference(facts.kind));
    if (differs || facts.restless_rounds == needed.restless_rounds) {
      kept.is_open = false;
      facts.kind = differs ? seen.last.value().kind : verdict::unchecked;
      facts.columns.clear();
      for (const std::size_t index : seen.last.value().columns)
        facts.columns.push_back(destination.columns[index].name);
    }
    kept.is_saved = kept.is_saved && facts == before;
  }

  inquiry* asked_;
  docket* cases_;
  std::map<const table*, std::map<row_key, suspect>> suspects_;
  /// A message that was yet to be applied could name any key.
  bool has_gap_ = false;
};

bool has_running_node(inquiry& asked) {
  const auto beats =
      asked.time.persist([&] { return asked.sides.link().records().list_heartbeats(); });
  return std::ranges::any_of(
      view_nodes(beats, [](const heartbeat&) { return std::nullopt; }),
      [](const node_view& node) { return node.now.doing != activity::stopped; });
}

} // namespace

void hear(inquiry& asked, docket& cases, patience needed) {
  round_of_hearing{asked, cases}.run(needed);
  cases.save();
}

bool await_stream(inquiry& asked, const extent_map& ends) {
  checkpoint_map earlier;
  for (auto moved_at = pace::clock::now();; asked.time.rest(checkpoint_interval)) {
    const bool may_move = has_running_node(asked);
    checkpoint_map now = asked.read_checkpoints();
    if (has_passed(now, ends))
      return true;
    std::erase_if(now, [&](const auto& entry) { // Those that are there may move on for ever.
      return !ends.contains(entry.first) ||
             entry.second.resume_at.offset >= ends.at(entry.first).end;
    });
    if (now != std::exchange(earlier, now))
      moved_at = pace::clock::now();
    if (!may_move || pace::clock::now() > moved_at + longest_standstill)
      return false;
  }
}

void settle(inquiry& asked, docket& cases) {
  patience needed;
  while (cases.count(true) > 0) {
    hear(asked, cases, needed);
    if (cases.count(true) > 0 && asked.feed && !await_stream(asked, asked.feed->extents()))
      needed.restless_rounds = 1;
  }
}

} // namespace penstock
