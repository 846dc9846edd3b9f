#include "migration/switch_gates.hpp"

#include "migration/changed_keys.hpp"
#include "migration/docket.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <ranges>

namespace penstock {
namespace {

constexpr int most_rounds_ahead = 8;
constexpr std::chrono::milliseconds short_round{300};
constexpr std::size_t held_page_rows = 500;
constexpr const char* no_move = "no bucket moves";

[[noreturn]] void refuse_rows(const inquiry& asked, std::string what, std::string_view command) {
  throw rows_in_the_way{
      {asked.about.address.location, std::move(what), no_move,
       fmt::format("see them with `penstock {}` of job {}, put them right, and run this again",
                   command, asked.about.plan.name)}};
}

/// Compares the keys that have changed, and all that are stored as findings. Returns the rows that
/// do not match, each with what was known of it.
std::vector<std::pair<mismatch, verdict>> compare_all_known(inquiry& asked) {
  docket cases{asked, nullptr};
  const changed_keys_report report =
      compare_changed_keys(asked, cases, asked.read_checkpoints(), [] {});
  if (!report.gaps.empty())
    throw failure{report.gaps.front()};
  if (report.is_cut_short)
    refuse_rows(asked, "`max_differences` rows do not match", "verify --changed");

  cases.load(); // Only now: a node that checks stores its findings before it moves the marks.
  keys_by_table keys;
  std::set<changed_key> equal;
  // A key that is duplicated can match in its likely source, and must not be cleared for that.
  search scope = search::likely_first;
  for (const auto& [pair, entries] : cases.tables()) {
    for (const auto& [key, entry] : entries) {
      if (is_difference(entry.facts.kind))
        scope = search::everywhere;
      keys[&pair->destination()].push_back(key);
      equal.emplace(&pair->destination(), key);
    }
  }
  std::vector<std::pair<mismatch, verdict>> left;
  for (const mismatch& each : asked.compare_keys(keys, scope)) {
    equal.erase({each.destination, each.key});
    left.emplace_back(
        each, cases.tables().at(asked.find_pair(each.destination->name)).at(each.key).facts.kind);
  }
  for (const auto& [destination, key] : equal)
    cases.clear(*asked.find_pair(destination->name), key);
  cases.save();
  return left;
}

/// Nothing if the row does not show its bucket.
std::optional<bool> is_moving(const table& destination, const std::optional<bucket>& rows,
                              const bucket_set& moving) {
  if (destination.buckets->terms.owner != tenure::by_bucket)
    return false;
  return rows ? std::optional{moving.contains(*rows)} : std::nullopt;
}

template <class Visit>
void for_each_held(inquiry& asked, std::optional<hold_reason> only, Visit visit) {
  job_store& store = asked.sides.link().store();
  for (const auto& [name, count] : store.count_held()) {
    const table* destination = asked.about.tables->find_table(name);
    if (destination == nullptr)
      continue;
    for (auto page = store.list_held(*destination, only, {}, held_page_rows); !page.empty();
         page = store.list_held(*destination, only, page.back().key, held_page_rows)) {
      asked.time.check();
      visit(*destination, page);
    }
  }
}

/// With their buckets drained, nothing is on its way that a recheck would have to wait for.
/// One that shows no bucket is left to the nodes; its key is among those that are compared.
std::int64_t finish_rechecks(inquiry& asked, const bucket_set& moving) {
  std::int64_t left = 0;
  for_each_held(
      asked, hold_reason::recheck,
      [&](const table& destination, const std::vector<held_row>& page) {
        std::vector<doubt> doubts;
        for (const held_row& record : page)
          if (is_moving(destination, destination.buckets->find(record.wanted.image), moving)
                  .value_or(false))
            doubts.push_back({&destination, record.key, record.stamp()});
        const repair_result result =
            asked.sides.link().rows().repair(asked.sides.sources(), destination, doubts, nullptr);
        left += std::ssize(result.obstacles) + std::ssize(result.restless);
      });
  return left;
}

std::int64_t count_held_rows(inquiry& asked, const bucket_set& moving) {
  std::int64_t count = 0;
  for_each_held(
      asked, std::nullopt, [&](const table& destination, const std::vector<held_row>& page) {
        count += std::ranges::count_if(page, [&](const held_row& record) {
          return is_moving(destination, destination.buckets->find(record.wanted.image), moving)
              .value_or(true);
        });
      });
  return count;
}

} // namespace

void require_full_comparison(inquiry& asked) {
  const mark_map marks = asked.read_marks();
  const auto has_gap = [](const verified_mark& mark) { return mark.gap != 0; };
  if (std::ranges::count(std::views::values(marks), asked.basis(), &verified_mark::basis) == 0 ||
      std::ranges::any_of(std::views::values(marks), has_gap))
    throw failure{
        {asked.about.address.location,
         "no comparison of all rows has finished under these rules, or since the last rewind",
         no_move, "run `penstock verify` on all tables first"}};
}

void catch_up_comparing(inquiry& asked) {
  auto earlier = pace::clock::duration::max();
  for (int round = 0; round < most_rounds_ahead; ++round) {
    const auto began = pace::clock::now();
    const auto differing = std::ranges::count_if(
        compare_all_known(asked), [](const auto& entry) { return is_difference(entry.second); });
    if (differing > 0)
      refuse_rows(asked, fmt::format("rows that are known to differ: {}", differing),
                  "verify --known");
    // With many tables even an idle round is long, and more of them gain nothing.
    const auto taken = pace::clock::now() - began;
    if (taken < short_round || taken > earlier / 4 * 3)
      return;
    earlier = taken;
  }
}

void require_equal_at_rest(inquiry& asked, const bucket_set& moving) {
  const std::int64_t held = asked.time.persist([&] {
    const std::int64_t rechecks = finish_rechecks(asked, moving);
    row_writer& rows = asked.sides.link().rows();
    while (count_held_rows(asked, moving) > 0 && rows.retry(*asked.about.tables, {}).released > 0) {
    }
    return rechecks + count_held_rows(asked, moving);
  });
  if (held > 0)
    refuse_rows(asked, fmt::format("rows of the moving buckets that are held: {}", held),
                "held list");

  const auto differing = std::ranges::count_if(compare_all_known(asked), [&](const auto& entry) {
    return is_moving(*entry.first.destination, entry.first.lies_in, moving).value_or(true);
  });
  if (differing > 0)
    refuse_rows(asked, fmt::format("rows of the moving buckets that differ: {}", differing),
                "verify --known");
}

} // namespace penstock
