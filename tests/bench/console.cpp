#include "connectors/http/http_client.hpp"
#include "core/diagnostic.hpp"
#include "tests/bench/free_port.hpp"
#include "tests/bench/race.hpp"
#include "tests/bench/server_clock.hpp"
#include "tests/support/catch.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <atomic>
#include <future>
#include <thread>

// Speed varies by far more than 2% between runs. So the cost is taken as CPU time on an idle node,
// where it stands out, and set against the CPU time that a busy run uses in as long.
namespace penstock::test {
namespace {

using namespace std::chrono_literals;
using std::chrono::steady_clock;

constexpr double target_percent = 2;
constexpr auto scraping_interval = 5s;
constexpr auto console_interval = 2s;
constexpr auto settling = 4s;
/// A multiple of both intervals, so that every span has the same requests.
constexpr auto span = 10s;

constexpr const char* token = "the-token-of-the-benchmark";
constexpr const char* busy = "console, busy";
constexpr const char* idle = "console, idle";
constexpr const char* cost = "console, cost";
constexpr const char* unpolled = "without HTTP";
constexpr const char* polled = "polled";
constexpr const char* own_load = "Penstock, % of a core";
constexpr const char* server_load = "server, % of a core";

/// GETs one path at a steady pace, from as soon as it is served, on a connection that it keeps.
class poller {
public:
  poller(std::uint16_t port, std::string path, std::string authorization,
         std::chrono::seconds interval)
      : client_{{.host = "127.0.0.1"}, port, std::move(authorization)}, path_{std::move(path)},
        interval_{interval} {}
  poller(const poller&) = delete;
  poller& operator=(const poller&) = delete;
  ~poller() { is_over_ = true; }

  /// Throws unless it was served all through `seconds`, less one request at either end.
  void finish(double seconds) {
    is_over_ = true;
    const int replies = replies_.get();
    if (replies <
        std::max(1, static_cast<int>(seconds / static_cast<double>(interval_.count())) - 1))
      throw std::runtime_error{
          fmt::format("{} was served {} times in {:.1f} s", path_, replies, seconds)};
  }

private:
  int poll() {
    int replies = 0;
    for (auto due = steady_clock::now(); !is_over_; std::this_thread::sleep_for(20ms)) {
      if (steady_clock::now() < due)
        continue;
      replies += is_served() ? 1 : 0;
      due = replies > 0 ? due + interval_ : steady_clock::now();
    }
    return replies;
  }

  bool is_served() {
    try {
      const http_reply reply = client_.send("GET", path_);
      if (!reply.is_ok())
        throw std::runtime_error{fmt::format("{} has status {}", path_, reply.status)};
      return true;
    } catch (const outage&) { // It is starting, or ending.
      return false;
    }
  }

  http_client client_;
  std::string path_;
  std::chrono::seconds interval_;
  std::atomic<bool> is_over_ = false;
  std::future<int> replies_ = std::async(std::launch::async, [this] { return poll(); });
};

/// Has a job serve HTTP, to a scraper and an open console.
class audience {
public:
  explicit audience(trial& job) {
    job.settings = fmt::format("http = '127.0.0.1:{}'\nhttp_token = '{}'", port_, token);
  }

  void finish(double seconds) {
    scraper_.finish(seconds);
    console_.finish(seconds);
  }

private:
  std::uint16_t port_ = free_port();
  poller scraper_{port_, "/metrics", "", scraping_interval};
  poller console_{port_, "/api/live", fmt::format("Bearer {}", token), console_interval};
};

/// Also records how busy Penstock and the server are.
contestant busy_run(const std::string& who) {
  return {who, [who](const workload& work, trial& job) {
            std::optional<audience> watching;
            if (who == polled)
              watching.emplace(job);
            const server_clock server{job.target};
            const double before = server.cpu_seconds();
            const lap result = penstock_program().run(work, job);
            const double server_seconds = server.cpu_seconds() - before;
            if (watching)
              watching->finish(result.seconds);
            record({busy, who, own_load}, result.cpu_seconds.value() / result.seconds * 100);
            record({busy, who, server_load}, server_seconds / result.seconds * 100);
            return result;
          }};
}

void measure_idle(const workload& few, const std::string& who) {
  const auto job = few.new_trial();
  std::optional<audience> watching;
  if (who == polled)
    watching.emplace(*job);
  const auto running = job->start();
  REQUIRE(eventually([&] { return few.has_markers(job->target); }));
  std::this_thread::sleep_for(settling);
  const server_clock server{job->target};
  const double server_before = server.cpu_seconds();
  const double before = running->cpu_seconds();
  std::this_thread::sleep_for(span);
  record({idle, who, own_load}, (running->cpu_seconds() - before) / span.count() * 100);
  record({idle, who, server_load}, (server.cpu_seconds() - server_before) / span.count() * 100);
  if (watching)
    watching->finish((settling + span).count());
  CHECK(few.count_wrong_rows(*job) == 0);
}

bool is_resolved(const figure_name& percent) {
  const auto [median, least, most] = figure(percent).value();
  return rounds() >= 3 && most - least < target_percent &&
         (most < target_percent || least > target_percent);
}

/// Records a cost for each round, in percent, and returns the line that says what they resolve.
std::string compare(const std::string& name, const std::function<double(std::size_t)>& of_round) {
  const figure_name result{cost, name, "%"};
  for (int round = 0; round < rounds(); ++round)
    record(result, of_round(static_cast<std::size_t>(round)));
  const auto [median, least, most] = figure(result).value();
  return fmt::format("{}: {:.2f}% ({:.2f} to {:.2f}), {}", name, median, least, most,
                     is_resolved(result) ? "resolved" : "NOT resolved");
}

void report() {
  const auto added = [](const char* measure, std::size_t round) {
    return runs_of({idle, polled, measure}).at(round) -
           runs_of({idle, unpolled, measure}).at(round);
  };
  const auto ratio = [](const char* measure, std::size_t round) {
    return runs_of({busy, polled, measure}).at(round) /
           runs_of({busy, unpolled, measure}).at(round);
  };
  const double own = figure({busy, unpolled, own_load}).value().median;
  const double both = own + figure({busy, unpolled, server_load}).value().median;
  const std::string judged = "CPU for serving, of a busy run's, in Penstock and the server";
  const lines costs{
      compare(judged,
              [&](std::size_t round) {
                return (added(own_load, round) + added(server_load, round)) / both * 100;
              }),
      compare("the same in Penstock alone",
              [&](std::size_t round) { return added(own_load, round) / own * 100; }),
      compare("Penstock's CPU an event, more while polled",
              [&](std::size_t round) { return (ratio(cpu_measure, round) - 1) * 100; }),
      compare("speed, lost while polled",
              [&](std::size_t round) { return (1 - ratio(speed_measure, round)) * 100; })};
  const spread lost = figure({cost, "speed, lost while polled", "%"}).value();
  fmt::print(
      "\n{0}\n  {1}\n  speed, polled against unpolled: {2:.3f} ({3:.3f} to {4:.3f})\n"
      "Resolved means that three or more rounds lie within {5} points, on one side of {5}%.\n"
      "The first two are taken idle; only the others include what serving costs more under load.\n",
      cost, fmt::join(costs, "\n  "), 1 - (lost.median / 100), 1 - (lost.most / 100),
      1 - (lost.least / 100), target_percent);
  judge(fmt::format("metrics and an open console, % of a busy run's CPU{}",
                    is_resolved({cost, judged, "%"}) ? "" : ", but NOT resolved"),
        figure({cost, judged, "%"}).value().median, bound::at_most, target_percent);
}

TEST_CASE("console") {
  const workload plain{{.events = usual_events(), .engine = "postgresql"}};
  race({{busy, &plain, {busy_run(unpolled), busy_run(polled)}}});

  // Too few rows for autovacuum to come by during a span.
  const workload few{{.events = 1, .engine = "postgresql"}};
  lines order{unpolled, polled};
  for (int round = 0; round < rounds(); ++round) {
    for (const std::string& who : order)
      measure_idle(few, who);
    std::ranges::reverse(order);
  }
  print_figures(idle);
  report();
}

} // namespace
} // namespace penstock::test
