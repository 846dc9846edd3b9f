#include "tests/simulation/run.hpp"

#include "tests/simulation/model_source.hpp"
#include "tests/simulation/node.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <list>

namespace penstock::simulation {
namespace {

using namespace std::chrono_literals;
using space = model_server::space;

constexpr auto round_length = 50ms;
/// Longer than any freeze, so that whoever could still do harm has had the chance.
constexpr auto calm_before_verdict = 6s;
constexpr auto longest_settling = 120s;

class run {
public:
  run(std::uint64_t seed, bool prints)
      : clock_{seed, prints}, ways_{.partitions = 2 + clock_.below(3),
                                    .moves_keys = clock_.one_in(2),
                                    .sends_partial_images = clock_.one_in(3)},
        source_{clock_, ways_}, group_{clock_, ways_.partitions},
        world_{.clock = &clock_,
               .topic = &source_.topic(),
               .source = [this](const row_key& key) { return source_.find(key); },
               .group = &group_,
               .lanes = 1 + clock_.below(3),
               .limits = {.changes = 1 + clock_.below(6)}} {
    world_.terms = {
        .max_held = 1000, .budget_bytes = clock_.one_in(4) ? 2000 : 1'000'000, .targets = {}};
    if (ways_.moves_keys) // Otherwise the stream alone must be enough.
      world_.terms.recheck_grace = model_topic::longest_delay;
    for (std::size_t count = clock_.one_in(3) ? 2 : 1; servers_.size() < count;)
      add_target();
    for (std::size_t count = 1 + clock_.below(3); nodes_.size() < count;)
      start_node();
  }

  verdict finish() && {
    const int writing_rounds = 20 + static_cast<int>(clock_.below(60));
    const int stormy_rounds = writing_rounds + static_cast<int>(clock_.below(60));
    for (int round = 0; round < stormy_rounds; ++round) {
      for (std::size_t count = round < writing_rounds ? clock_.below(3) : 0; count > 0; --count)
        source_.step();
      if (clock_.one_in(10))
        strike();
      pass(round_length);
    }
    for (model_server& server : servers_)
      server.is_flaky = false;
    if (clock_.one_in(3))
      run_to_end();
    else
      settle();
    if (result_.failure.empty())
      compare();
    result_.digest = clock_.digest();
    return std::move(result_);
  }

private:
  void add_target() {
    const std::string& name =
        world_.terms.targets.emplace_back(fmt::format("target {}", servers_.size()));
    table_schema users = test::users();
    users.columns.at(1).nullable = true;
    std::vector<diagnostic> problems;
    world_.tables.push_back(&catalogs_.emplace_back(
        std::vector<rule>{{.from = {"shop", "users"}}}, std::vector{users}, naming{},
        partitioning::by_key, problems,
        catalog_terms{.has_sources = ways_.moves_keys, .home = servers_.size()}));
    model_server& server = servers_.emplace_back(clock_, name);
    world_.servers.push_back(&server);
    const auto first_start = server.connect();
    for (std::size_t number = 0; number < ways_.partitions; ++number)
      first_start->pending[{space::checkpoints, std::to_string(number)}] = checkpoint{};
    server.commit(*first_start);
    server.replicate_all();
  }

  void start_node() {
    nodes_.emplace_back(world_, ++last_node_);
    clock_.trace(fmt::format("node {} starts", last_node_));
  }

  void note(const std::string& fault, const std::string& victim) {
    ++result_.faults[fault];
    clock_.trace(fmt::format("{}: {}", fault, victim));
  }

  void strike() {
    const auto victim =
        std::next(nodes_.begin(), static_cast<std::ptrdiff_t>(clock_.below(nodes_.size())));
    const std::string who = fmt::format("node {}", victim->id());
    const target_id on = clock_.below(servers_.size());
    model_server& server = servers_[on];
    const std::string& where = world_.terms.targets[on];
    const std::size_t choice = clock_.below(21);
    if (choice < 2) {
      note("crashes", who);
      nodes_.erase(victim);
      start_node();
    } else if (choice < 6) {
      note("freezes", who);
      victim->freeze(clock_.up_to(5s));
    } else if (choice < 7) {
      note("clean leaves", who);
      victim->stop();
    } else if (choice < 9 && nodes_.size() < 4) {
      note("joins", "a node");
      start_node();
    } else if (choice < 11) {
      note("rebalances", "the group");
      group_.rebalance();
    } else if (choice < 14) {
      note("spells of lost connections and COMMIT replies", where);
      server.is_flaky = true;
    } else if (choice < 15) {
      note("outages", where);
      server.down_until = clock_.now() + clock_.up_to(2s);
    } else if (choice < 19) {
      note("failovers to a replica that is behind", where);
      server.fail_over(clock_.below(clock_.one_in(4) ? 60 : 8));
    } else if (choice < 20 && source_.topic().partitions() == ways_.partitions) {
      note("doublings of the partitions", "the topic");
      source_.topic().grow();
      group_.set_partitions(source_.topic().partitions());
      group_.rebalance();
    } else {
      note("redeliveries of the whole topic", where);
      rewind(server);
    }
  }

  void rewind(model_server& server) {
    ++rewinds_;
    operator_.post([this, &server] {
      checkpoint_map earliest;
      for (std::size_t number = 0; number < source_.topic().partitions(); ++number)
        earliest[partition_at(number)] = {number < ways_.partitions ? position{} : newcomer_start};
      model_connection link{clock_, operator_, server};
      try {
        transaction_scope scope{link};
        move_checkpoints(link, earliest, [this] { return clock_.new_token(); });
        scope.commit();
      } catch (const outage&) { // NOLINT(bugprone-empty-catch): either outcome must be harmless.
      }
      --rewinds_;
    });
  }

  void reap() {
    std::erase_if(nodes_, [&](const node& each) {
      const run_status status = each.status();
      if (status.ended)
        group_.leave(each.id());
      for (const diagnostic& problem : status.failures)
        if (problem.what.find("while the job was stopping") == std::string::npos)
          result_.failure = to_string(problem);
      return status.ended;
    });
  }

  void pass(milliseconds span) {
    clock_.run_for(span);
    reap();
    if (nodes_.empty())
      start_node();
  }

  [[nodiscard]] bool is_drained() {
    return rewinds_ == 0 && std::ranges::all_of(servers_, [&](const model_server& server) {
             return server.has_applied(source_.topic().extents());
           });
  }

  /// All nodes are killed, and those that follow must leave nothing undone when they end.
  void run_to_end() {
    nodes_.clear();
    clock_.run_for(calm_before_verdict);
    world_.terms.ends = source_.topic().extents();
    for (std::size_t count = 1 + clock_.below(2); nodes_.size() < count;)
      start_node();
    for (const time_point deadline = clock_.now() + longest_settling;
         !nodes_.empty() && clock_.now() < deadline; reap())
      clock_.run_for(round_length);
    if (!nodes_.empty() || !is_drained())
      result_.failure = "a run to the end did not end, or left work undone";
  }

  void settle() {
    const time_point deadline = clock_.now() + longest_settling;
    for (time_point calm_since = clock_.now(); clock_.now() < calm_since + calm_before_verdict;
         pass(round_length)) {
      if (!is_drained())
        calm_since = clock_.now();
      if (clock_.now() > deadline) {
        result_.failure = "the stream was never drained, or rows stayed held";
        return;
      }
    }
  }

  void compare() {
    test::texts expected;
    for (const auto& [id, cells] : source_.rows())
      expected.push_back(test::spelled(test::row_of(cells)));
    for (const model_server& server : servers_) {
      test::texts found;
      for (const auto& [key, stored] : server.read(space::rows))
        found.push_back(test::spelled(std::get<row>(stored)));
      if (found != expected)
        result_.failure = fmt::format("the source has {}, and a target has {}",
                                      fmt::join(expected, " "), fmt::join(found, " "));
    }
  }

  scheduler clock_;
  model_source::habits ways_;
  model_source source_;
  model_group group_;
  std::deque<model_server> servers_;
  std::deque<catalog> catalogs_;
  surroundings world_;
  std::list<node> nodes_;
  int last_node_ = 0;
  int rewinds_ = 0;
  time_point always_;
  worker operator_{clock_, always_, true};
  verdict result_;
};

} // namespace

verdict simulate(std::uint64_t seed, bool prints) {
  return run{seed, prints}.finish();
}

} // namespace penstock::simulation
