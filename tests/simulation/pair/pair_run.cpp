#include "tests/simulation/pair/client.hpp"
#include "tests/simulation/pair/model_copier.hpp"
#include "tests/simulation/pair/model_cutover.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace penstock::simulation {
namespace {

using namespace std::chrono_literals;
using enum sync_side;

constexpr auto round_length = 50ms;
/// Longer than any freeze, so that whoever could still do harm has had the chance.
constexpr auto calm_before_verdict = 6s;
constexpr auto longest_settling = 120s;
constexpr std::size_t whole_log = SIZE_MAX;

/// The operator, and the faults.
class pair_run {
public:
  pair_run(std::uint64_t seed, bool prints)
      : clock_{seed, prints},
        pair_{clock_, {.colours = clock_.one_in(6), .sends_partial_images = clock_.one_in(3)}},
        calm_at_{clock_.now() + 6s + clock_.up_to(20s)} {
    client::habits ways{.longest_rest = 30ms + clock_.up_to(300ms),
                        .until = calm_at_ - clock_.up_to(5s),
                        .moves_keys = clock_.one_in(3)};
    for (int count = 0; count < 2; ++count)
      clients_.emplace_back(pair_, ways);
    ways.is_rogue = true;
    if (clock_.one_in(3))
      clients_.emplace_back(pair_, ways);
    plan_copy(pair_.old_side, clock_.one_in(3));
    if (journal_.replaces)
      leave_junk();
  }

  verdict finish() && {
    clock_.run_for(clock_.up_to(3s));
    while (is_sound() && clock_.now() < calm_at_) {
      if (clock_.one_in(16))
        strike();
      if (has_copied_ && clock_.one_in(is_cutting_over() ? 300 : 8))
        start_cutover();
      if (journal_.is_finished)
        consider_reloading();
      pass();
    }
    for (const sync_side side : {old_side, new_side})
      pair_.at(side).server.is_flaky = false;
    await("the copy or a cut-over never ended",
          [&] { return !copier_ && journal_.is_finished && cutovers_.empty(); });
    cut_over({});
    settle();
    move_everything();
    if (clock_.one_in(3))
      repeat_logs();
    pair_.result.digest = clock_.digest();
    return std::move(pair_.result);
  }

private:
  [[nodiscard]] bool is_sound() const { return pair_.result.failure.empty(); }
  [[nodiscard]] model_side& any_side() { return pair_.at(clock_.one_in(2) ? old_side : new_side); }
  [[nodiscard]] bool is_cutting_over() {
    return std::ranges::any_of(cutovers_,
                               [](model_cutover& each) { return !each.self().is_frozen(); });
  }
  template <class Each>
  [[nodiscard]] auto any_of(std::list<Each>& all) {
    return std::next(all.begin(), static_cast<std::ptrdiff_t>(clock_.below(all.size())));
  }

  /// Rows of an earlier attempt, for `--replace`.
  void leave_junk() {
    model_server& server = pair_.new_side.server;
    const auto session = server.connect();
    for (std::size_t id = clock_.below(bucket_count); id < id_count; id += 5)
      session->pending[{model_server::space::rows, key_at(id).bytes()}] =
          test::row_of({std::to_string(id), any_email(clock_, id), "junk"});
    server.commit(*session);
  }

  void plan_copy(model_side& from, bool replaces) {
    journal_ = {.from = &from, .replaces = replaces, .chunk_rows = 3 + clock_.below(id_count)};
  }

  /// With buckets on either side. The worst moment is when a move's last writes are on their way.
  void consider_reloading() {
    const move_entry last = pair_.last_step();
    const bool races_move = last.step == move_step::draining &&
                            std::exchange(seen_draining_, last.sequence) != last.sequence &&
                            clock_.one_in(3);
    model_side& from = races_move ? pair_.at(last.to) : any_side();
    if (!(races_move || clock_.one_in(80)) || !from.has_begun())
      return;
    if (races_move || clock_.one_in(2))
      from.nodes.clear();
    plan_copy(from, true);
    if (races_move) {
      journal_.chunk_rows = id_count;
      journal_.longest_chunk = 2s;
    }
    copier_.emplace(pair_, journal_);
  }

  void start_cutover() {
    move_request asked{.to = clock_.one_in(2) ? new_side : old_side};
    if (const std::size_t choice = clock_.below(4); choice < 2)
      asked.percent = static_cast<int>(clock_.below(101));
    else if (choice == 2)
      asked.allowed = {std::to_string(clock_.below(id_count))};
    cutovers_.emplace_back(
        pair_, model_cutover::orders{.asked = std::move(asked),
                                     .budget = clock_.one_in(4) ? clock_.up_to(2s) : 10s,
                                     .is_unlucky = clock_.one_in(2)});
  }

  void strike() {
    model_side& on = any_side();
    const std::string_view where = to_string(on.side);
    const std::size_t choice = clock_.below(20);
    if (choice < 7) {
      strike_job(on);
    } else if (choice < 9 && copier_) {
      pair_.note("copiers that crash", "one");
      copier_.reset();
    } else if (choice < 11 && copier_) {
      pair_.note("copiers that freeze", "one");
      copier_->self().freeze(clock_.up_to(5s));
    } else if (choice == 11 && !cutovers_.empty()) {
      pair_.note("cut-overs killed at any moment", "one");
      cutovers_.erase(any_of(cutovers_));
    } else if (choice == 12 || choice == 13) {
      pair_.note("clients that freeze", "one");
      any_of(clients_)->self().freeze(clock_.up_to(4s));
    } else if (choice == 14 || choice == 15) {
      pair_.note("spells of lost connections and COMMIT replies", where);
      on.server.is_flaky = !on.server.is_flaky;
    } else if (choice == 16) {
      pair_.note("outages", where);
      on.server.down_until = clock_.now() + clock_.up_to(1s);
    } else if (choice == 17) {
      pair_.note("producers that stall", where);
      on.topic.stall(clock_.up_to(2s));
    } else if (choice == 18) {
      pair_.note("producers that send a stretch again", where);
      on.publish_again(clock_.below(clock_.one_in(3) ? whole_log : 60));
    }
  }

  void strike_job(model_side& from) {
    if (from.nodes.empty())
      return;
    const auto victim = any_of(from.nodes);
    const std::string who = fmt::format("node {}", victim->id());
    const std::size_t choice = clock_.below(7);
    if (choice < 2) {
      pair_.note("nodes that crash", who);
      from.nodes.erase(victim);
    } else if (choice < 4) {
      pair_.note("nodes that freeze", who);
      victim->freeze(clock_.up_to(4s));
    } else if (choice < 5 && from.nodes.size() < 3) {
      pair_.note("nodes that join", "one");
      from.start_node();
    } else {
      pair_.note("rebalances", to_string(from.side));
      from.group.rebalance();
    }
  }

  /// Lets a round go by, and starts again what has ended too early.
  void pass() {
    clock_.run_for(round_length);
    std::erase_if(cutovers_, [](model_cutover& each) { return each.self().has_ended(); });
    if (copier_ && copier_->self().has_ended())
      copier_.reset();
    has_copied_ = has_copied_ || journal_.is_finished;
    if (!copier_ && !journal_.is_finished && clock_.one_in(4))
      copier_.emplace(pair_, journal_);
    for (const sync_side side : {old_side, new_side}) {
      model_side& from = pair_.at(side);
      if (from.nodes.empty() && clock_.one_in(copier_ ? 30 : 4) && from.has_begun())
        from.start_node();
      for (const node& each : from.nodes)
        for (const diagnostic& problem : each.status().failures)
          pair_.fail(to_string(problem));
    }
  }

  void await(const std::string& otherwise, const std::function<bool()>& is_reached) {
    for (const time_point deadline = clock_.now() + longest_settling; is_sound() && !is_reached();
         pass())
      if (clock_.now() > deadline)
        pair_.fail(otherwise);
  }

  void cut_over(std::optional<move_request> asked) {
    cutovers_.emplace_back(pair_, model_cutover::orders{.asked = std::move(asked)});
    await("a cut-over never ended", [&] { return cutovers_.empty(); });
  }

  void settle() {
    await("the traffic never fell to zero", [&] {
      return clock_.now() > std::max({calm_at_, pair_.old_side.topic.busy_until(),
                                      pair_.new_side.topic.busy_until()}) +
                                calm_before_verdict;
    });
    const auto is_drained = [](const model_side& from) {
      return !from.has_begun() || from.other->server.has_applied(from.topic.extents());
    };
    await("a stream was never drained, or rows stayed held",
          [&] { return is_drained(pair_.old_side) && is_drained(pair_.new_side); });
    pair_.check_end();
  }

  /// No fault may leave the pair unable to move.
  void move_everything() {
    const bool has_all = pair_.last_step().moved.size() == bucket_count;
    cut_over(move_request{.to = has_all ? old_side : new_side});
    if (pair_.last_step().moved.size() != (has_all ? 0 : bucket_count))
      pair_.fail("a move failed with nothing in its way: " + pair_.last_step().note);
  }

  /// No later write can hide what this gets wrong.
  void repeat_logs() {
    pair_.note("whole logs sent again at the end", "both");
    for (const sync_side side : {old_side, new_side})
      pair_.at(side).publish_again(whole_log);
    settle();
  }

  scheduler clock_;
  model_pair pair_;
  /// No fault begins after it.
  time_point calm_at_;
  std::list<client> clients_;
  copy_journal journal_;
  bool has_copied_ = false;
  std::int64_t seen_draining_ = 0;
  std::optional<model_copier> copier_;
  std::list<model_cutover> cutovers_;
};

} // namespace

verdict simulate_pair(std::uint64_t seed, bool prints) {
  return pair_run{seed, prints}.finish();
}

} // namespace penstock::simulation
