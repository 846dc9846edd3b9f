#include "tests/chaos/churn.hpp"
#include "tests/rig/relay.hpp"
#include "tests/rig/trial.hpp"
#include "tests/support/catch.hpp"

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include <algorithm>
#include <csignal>
#include <set>

namespace penstock::test {
namespace {

using namespace std::chrono_literals;
using std::chrono::steady_clock;

constexpr auto session_timeout = 3000ms;
/// Past the server's patience with a silent connection too.
constexpr auto long_freeze = 25s;

/// As scripts/services.sh names it.
std::string server_of(const std::string& engine) {
  if (engine == "odbc")
    return "postgresql";
  return engine == "portable" ? "mysql" : engine;
}

/// Three nodes, kept running as a service manager would, and what can befall them.
class cluster {
public:
  cluster(const std::string& brokers, const topic& stream, const std::string& engine, unsigned seed)
      : job{engine, {churn::definition}}, server_{server_of(engine)},
        between_{job.target.address()}, random_{seed} {
    job.url = between_.url();
    job.input =
        fmt::format("brokers = '{}'\ntopics = ['{}']\nproperties = {{ session.timeout.ms = {} }}",
                    brokers, stream.name(), session_timeout.count());
    await_progress();
  }

  /// The faults are dealt from a deck, which the seed shuffles, so the first twenty have every
  /// kind.
  void strike() {
    if (deck_.empty()) {
      deck_ = {"kill -9",
               "kill -9",
               "kill -9",
               "kill -9",
               "SIGSTOP",
               "SIGSTOP",
               "SIGSTOP",
               "SIGSTOP",
               "SIGTERM",
               "deleted state folder",
               "deleted state folder",
               "broker restart",
               "database restart",
               "cut before COMMIT",
               "cut before COMMIT",
               "cut before COMMIT",
               "cut after COMMIT",
               "cut after COMMIT",
               "cut after COMMIT",
               "cut after COMMIT"};
      std::ranges::shuffle(deck_, random_);
    }
    const std::string kind = deck_.back();
    deck_.pop_back();
    ++faults[kind];
    const std::size_t victim = random_() % nodes_.size();
    const auto dice = random_();
    fmt::print("{:<22}", kind);
    if (kind.starts_with("cut"))
      cut(kind == "cut after COMMIT", dice % 3 == 0 ? "checkpoints" : "churn");
    else if (kind.ends_with("restart"))
      restart(kind == "broker restart" ? "kafka" : server_);
    else
      harm(victim, kind, dice);
    await_progress();
    fmt::print("{:>9} offsets are checkpointed\n", job.checkpointed());
    std::fflush(stdout);
  }

  /// Wakes and restarts nodes meanwhile.
  void await(const std::string& what, const std::function<bool()>& condition) {
    const bool is_met = eventually([&] {
      tend();
      return condition();
    });
    if (!is_met)
      FAIL("waited in vain for " << what << "\n" << job.command("status").out << logs());
  }

  void await_thaw() {
    await("the nodes to wake", [&] {
      return std::ranges::none_of(nodes_,
                                  [](const node& each) { return each.wakes_at.has_value(); });
    });
  }

  trial job;
  std::map<std::string, int> faults;
  /// Those that nobody asked for, by their last error.
  std::map<std::string, int> exits;

private:
  struct node {
    std::unique_ptr<process> running;
    std::optional<steady_clock::time_point> wakes_at;
  };

  void harm(std::size_t victim, const std::string& kind, std::size_t dice) {
    node& target = nodes_.at(victim);
    if (kind == "SIGSTOP") {
      target.running->signal(SIGSTOP);
      const auto since = steady_clock::now();
      target.wakes_at =
          since + (dice % 10 == 0 ? long_freeze : session_timeout + 1s + (dice % 3000) * 1ms);
      await("the session to end", [&] { return steady_clock::now() > since + session_timeout; });
    } else if (kind == "SIGTERM") {
      target.running->signal(SIGTERM);
    } else {
      if (kind == "kill -9" || dice % 2 == 0)
        target = {};
      std::error_code still_in_use;
      if (kind != "kill -9")
        std::filesystem::remove_all(job.folder.path() / std::to_string(victim), still_in_use);
    }
  }

  void cut(bool is_delivered, const std::string& table) {
    const std::string after_writing = table + (job.target.is_postgresql() ? "\" AS t (" : "` (");
    if (is_delivered)
      between_.lose_answer(after_writing, "COMMIT");
    else
      between_.lose_request(after_writing, "COMMIT");
    await("a COMMIT", [&] { return between_.has_lost_answer(); });
  }

  static void restart(const std::string& server) {
    const ending done = process{{"restart", server}, {}, PENSTOCK_SERVICES}.wait();
    INFO(done.err);
    REQUIRE(done.status == 0);
  }

  void await_progress() {
    const std::int64_t before = job.checkpointed();
    await("a checkpoint to move", [&] { return job.checkpointed() > before; });
  }

  void tend() {
    for (std::size_t number = 0; number < nodes_.size(); ++number) {
      auto& [running, wakes_at] = nodes_.at(number);
      if (wakes_at && steady_clock::now() >= *wakes_at) {
        running->signal(SIGCONT);
        wakes_at.reset();
      }
      if (running && running->has_ended()) {
        note_exit(std::exchange(running, nullptr)->wait());
        wakes_at.reset();
      }
      if (!running) {
        job.settings = fmt::format("state_dir = '{}'", number);
        running = job.start();
      }
    }
  }

  /// A node may find a server away as it starts, lose its folder, or fail to drain. Nothing else.
  void note_exit(const ending& ended) {
    CAPTURE(ended.status, ended.err);
    REQUIRE((ended.status == 0 || ended.status == 2 || ended.status == 3));
    REQUIRE_THAT(ended.err, !mentions("internal error") && !mentions("bug in Penstock"));
    if (ended.status == 0)
      return;
    REQUIRE_THAT(ended.err, mentions("the database cannot be used") ||
                                mentions("no usable answer from the brokers") ||
                                mentions("the node's store") || mentions("`state_dir`") ||
                                mentions("while the job was stopping"));
    const auto at = ended.err.find("error: ");
    ++exits[fmt::format(
        "{}, {}", ended.status,
        ended.err.substr(at, std::min<std::size_t>(ended.err.find('\n', at) - at, 70)))];
  }

  [[nodiscard]] std::string logs() const {
    std::string all;
    for (const node& each : nodes_)
      all += "\n" + each.running->log();
    return all;
  }

  std::string server_;
  relay between_;
  std::mt19937 random_;
  lines deck_;
  std::array<node, 3> nodes_;
};

std::size_t count_differences(const lines& source, const lines& target) {
  const std::set one(source.begin(), source.end());
  const std::set other(target.begin(), target.end());
  lines odd;
  std::ranges::set_symmetric_difference(one, other, std::back_inserter(odd));
  std::set<int> ids;
  for (const std::string& line : odd)
    ids.insert(std::stoi(line));
  return ids.size();
}

TEST_CASE("chaos") {
  const std::string brokers = server("kafka").value();
  const std::string engine = variable("PENSTOCK_ENGINE").value();
  const int fault_count = std::stoi(variable("PENSTOCK_FAULTS").value());
  topic stream{brokers, churn::partitions};
  churn source{stream, first_seed()};
  cluster nodes{brokers, stream, engine, first_seed()};
  for (int count = 1; count <= fault_count; ++count) {
    fmt::print("{:>4} ", count);
    nodes.strike();
  }
  const lines expected = source.finish();
  nodes.await_thaw();
  nodes.job.target.reconnect();
  nlohmann::json status;
  // The nodes that have been through it all must finish the job, not a fresh one.
  nodes.await("the job to be idle, with no row held", [&] {
    return (status = nodes.job.status())["state"] == "idle" && status["lag"] == 0 &&
           status["rows_held"] == 0;
  });
  const lines found = nodes.job.target.run("SELECT * FROM churn");

  fmt::print("\nseed {}, into {}\n", first_seed(), engine);
  for (const auto& [kind, count] : nodes.faults)
    fmt::print("{:>4} {}\n", count, kind);
  for (const auto& [cause, count] : nodes.exits)
    fmt::print("{:>4} exits with status {}\n", count, cause);
  const std::size_t different = count_differences(expected, found);
  fmt::print("changes made:   {}\nsource rows:    {}\ntarget rows:    {}\nrows held:      {}\nrows "
             "different: {}\n",
             source.changes(), expected.size(), found.size(), status["rows_held"].get<int>(),
             different);
  CHECK(different == 0);
}

} // namespace
} // namespace penstock::test
