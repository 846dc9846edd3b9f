#include "migration/vigil.hpp"

#include "connectors/webhook.hpp"
#include "migration/changed_keys.hpp"
#include "migration/hearing.hpp"

#include <nlohmann/json.hpp>
#include <spdlog/spdlog.h>

#include <algorithm>
#include <ranges>

namespace penstock {
namespace {

std::vector<finding> stored_findings(docket& cases) {
  std::vector<finding> all;
  for (const docket::entries& of_table : std::views::values(cases.tables()))
    for (const docket::entry& kept : std::views::values(of_table))
      all.push_back(kept.facts);
  return all;
}

} // namespace

void vigil::keep(const std::set<partition_id>& owned, const std::stop_token& stop) {
  try {
    check(owned, stop);
  } catch (const interrupted&) { // NOLINT(bugprone-empty-catch): the run is ending.
  } catch (const failure& trouble) {
    spdlog::warn("a round of checking was given up: {}", printable(trouble.problem().what));
  } catch (const std::exception& trouble) {
    spdlog::warn("a round of checking was given up: {}", printable(trouble.what()));
  }
}

void vigil::check(const std::set<partition_id>& owned, const std::stop_token& stop) {
  if (owned.empty())
    return;
  inquiry asked{about_, pace{stop}};
  for (const diagnostic& problem : asked.problems)
    warn_once(problem);
  if (!asked.feed || !asked.is_writable)
    throw failure{{.what = "the target cannot keep findings now"}};
  const extent_map partitions = asked.feed->extents();
  checkpoint_map up_to = ripe(asked.read_checkpoints());
  std::erase_if(up_to, [&](const auto& entry) { return !owned.contains(entry.first); });

  docket cases{asked, nullptr};
  cases.load();
  const changed_keys_report report = compare_changed_keys(asked, cases, up_to, [] {});
  spdlog::debug("checked {} changed keys", report.keys_compared);
  for (const diagnostic& problem : report.gaps)
    warn_once(problem);
  if (report.is_cut_short)
    warn_once({.what = "`max_differences` findings are stored",
               .effect = "further changed keys wait",
               .fix = "run `penstock repair --known`"});
  if (partitions.empty() || !owned.contains(partitions.begin()->first))
    return;
  const int rounds = about_.plan.verify.rounds;
  hear(asked, cases, {rounds, rounds});
  alert(stored_findings(cases));
}

checkpoint_map vigil::ripe(const checkpoint_map& now) {
  history_.emplace_back(pace::clock::now(), now);
  const auto ripe_before = history_.back().first - about_.plan.verify.delay;
  while (history_.size() > 1 && history_[1].first <= ripe_before)
    history_.pop_front();
  return history_.front().first <= ripe_before ? history_.front().second : checkpoint_map{};
}

void vigil::alert(const std::vector<finding>& findings) {
  std::set<std::pair<table_name, row_key>> differing;
  nlohmann::json tables = nlohmann::json::object();
  for (const finding& each : findings) {
    if (!is_difference(each.kind))
      continue;
    differing.emplace(each.table, each.key);
    nlohmann::json& count = tables[to_string(each.table)];
    count = count.is_null() ? 1 : count.get<std::int64_t>() + 1;
  }
  const auto unchecked = std::ranges::count(findings, verdict::unchecked, &finding::kind);
  if (unchecked != std::exchange(unchecked_, unchecked))
    spdlog::info("keys that are unchecked, since they never rest: {}", unchecked);
  if (differing.empty() && !alerted_.empty())
    spdlog::info("no rows of target {} differ any more", about_.address.name);

  if (!std::ranges::includes(alerted_, differing)) {
    const std::string text = fmt::format("rows of target {} that differ from the source: {}",
                                         about_.address.name, differing.size());
    spdlog::error("{}; `penstock verify --known` lists them", printable(text));
    const nlohmann::json body{{"text", fmt::format("Penstock job {}: {}", about_.plan.name, text)},
                              {"job", about_.plan.name},
                              {"target", about_.address.name},
                              {"differences", differing.size()},
                              {"tables", tables}};
    const std::string& url = about_.plan.verify.webhook;
    if (const auto why = url.empty() ? std::nullopt : post_json(url, body.dump())) {
      spdlog::warn("the webhook failed, and is tried again in the next round: {}", *why);
      return;
    }
  }
  alerted_ = std::move(differing);
}

void vigil::warn_once(const diagnostic& problem) {
  diagnostic softened = problem;
  softened.level = severity::warning;
  if (const std::string text = to_string(softened); warnings_.insert(text).second)
    spdlog::warn("checking: {}", text);
}

} // namespace penstock
