#include "tests/engines/debezium.hpp"
#include "tests/rig/process.hpp"
#include "tests/support/catch.hpp"

#include <absl/strings/str_split.h>
#include <fmt/format.h>

#include <atomic>
#include <future>

namespace penstock::test {
namespace {

/// A side of a pair, with its connector and the job that reads it.
struct side {
  side(std::string role, const std::string& engine) : name{std::move(role)}, data{engine} {
    if (data.is_postgresql())
      data.run("CREATE SEQUENCE ticket_seq");
    data.run(
        fmt::format("CREATE TABLE ticket (id BIGINT PRIMARY KEY {}, t TEXT)",
                    data.is_postgresql() ? "DEFAULT nextval('ticket_seq')" : "AUTO_INCREMENT"));
    data.run("CREATE TABLE tally (id INT PRIMARY KEY, n INT NOT NULL)");
    data.run("INSERT INTO tally VALUES (1, 0)");
  }
  side(const side&) = delete;
  side& operator=(const side&) = delete;
  ~side() {
    node.reset();
    feed.reset();
    for (const char* table : {"owners", "checkpoints", "held", "nodes", "jobs", "differences",
                              "verified", "markers", "gates", "ownership", "cutovers"}) {
      try {
        data.run(fmt::format("DELETE FROM _penstock.{} WHERE job LIKE '{}%'", table, pair_name));
      } catch (const std::exception&) { // NOLINT(bugprone-empty-catch): it may not have been made.
      }
    }
  }

  [[nodiscard]] std::string job() const { return pair_name + (name == "old" ? "" : "-back"); }
  [[nodiscard]] bool has_tickets(const lines& expected) {
    return eventually([&] { return data.run("SELECT t FROM ticket ORDER BY id") == expected; });
  }

  std::string name;
  database data;
  std::string pair_name = data.name();
  std::optional<debezium> feed;
  std::unique_ptr<process> node;
};

/// MySQL and PostgreSQL, each with a real Debezium, and both jobs running.
class engine_pair {
public:
  explicit engine_pair(const std::string& old_engine)
      : old_side{"old", old_engine},
        new_side{"new", old_engine == "mysql" ? "postgresql" : "mysql"} {
    new_side.pair_name = old_side.pair_name;
    for (side* each : {&old_side, &new_side}) {
      // A publication can name `_penstock` only once that exists, which a first copy sees to.
      write_job_file(other_than(*each), false);
      expect(other_than(*each), "copy --replace");
      each->feed.emplace(each->data, debezium_terms{.markers = true});
    }
    for (side* each : {&old_side, &new_side})
      write_job_file(*each, true);
    for (side* each : {&old_side, &new_side}) {
      expect(*each, "check");
      each->node = start(*each, "run");
      REQUIRE(each->node->logs("partitions assigned to this node: 3"));
    }
    expect(old_side, "verify");
  }

  ending expect(const side& of, const std::string& words) {
    ending done = start(of, words)->finish();
    const auto log = [](const side& on) { return on.node ? on.node->log() : ""; };
    CAPTURE(words, done.out, done.err, log(old_side), log(new_side));
    REQUIRE(done.status == 0);
    return done;
  }

  side old_side;
  side new_side;

private:
  side& other_than(const side& one) { return &one == &old_side ? new_side : old_side; }

  std::unique_ptr<process> start(const side& of, const std::string& words) {
    lines arguments = absl::StrSplit(words, ' ');
    arguments.insert(arguments.begin() + 1, folder_.path() / (of.name + ".toml"));
    return std::make_unique<process>(arguments);
  }

  void write_job_file(const side& from, bool is_paired) {
    const side& to = other_than(from);
    std::string text = fmt::format(
        "name = '{}'\n[verify]\nsettle = '100ms'\nworkers = 1\n[sources.{}]\nurl = '{}'\n"
        "[targets.{}]\nurl = '{}'\nlanes = 2\n",
        from.job() + (is_paired ? "" : "-first"), from.name, from.data.url(), to.name,
        to.data.url());
    for (const char* table : {"ticket", "tally"})
      text += fmt::format("[[tables]]\nfrom = '{0}.{2}'\nto = '{1}.{2}'\n", from.data.name(),
                          to.data.name(), table);
    // Were the reverse job not seen to run, `cutover` would start one that nothing here ends.
    if (is_paired && from.feed)
      text += fmt::format(
          "[stream]\nformat = 'debezium'\n{}\n[sync]\npatience = '60s'\n{}\n", from.feed->input(),
          &from == &old_side ? "reverse = 'new.toml'\n[cutover]\nbudget = '60s'\nstart = ['true']"
                             : "reverse_of = '" + to.job() + "'");
    folder_.write(from.name + ".toml", text);
  }

  scratch_folder folder_;
};

TEST_CASE("X2: the side that takes over makes ids above those that the stream brought") {
  if (!has_debezium())
    return;
  const std::string old_engine = GENERATE("mysql", "postgresql");
  CAPTURE(old_engine);
  engine_pair pair{old_engine};
  pair.old_side.data.run("INSERT INTO ticket (t) VALUES ('a'), ('b'), ('c')");
  REQUIRE(pair.new_side.has_tickets({"a", "b", "c"}));

  pair.expect(pair.old_side, "cutover");
  pair.new_side.data.run("INSERT INTO ticket (t) VALUES ('d')");
  REQUIRE(pair.old_side.has_tickets({"a", "b", "c", "d"}));

  pair.expect(pair.old_side, "cutover --rollback");
  pair.old_side.data.run("INSERT INTO ticket (t) VALUES ('e')");
  for (side* each : {&pair.old_side, &pair.new_side})
    CHECK(each->has_tickets({"a", "b", "c", "d", "e"}));
}

/// An application that minds `_penstock.ownership`. Each write adds a ticket, whose id the server
/// makes, and counts it. So one that is lost, overwritten or applied twice shows.
class client {
public:
  explicit client(engine_pair& pair)
      : tickets_{std::async(std::launch::async, [this, &pair] { return work(pair); })} {}
  client(const client&) = delete;
  client& operator=(const client&) = delete;
  ~client() { stops_ = true; }

  /// Waits until that side has acknowledged some more writes.
  [[nodiscard]] bool writes(const side& on) {
    const int wanted = count_of(on) + 20;
    return eventually([&] { return count_of(on) >= wanted; });
  }

  /// Those that were acknowledged, in order. Throws what a server refused.
  lines stop() {
    stops_ = true;
    return tickets_.get();
  }

private:
  std::atomic<int>& count_of(const side& on) { return on.name == "old" ? on_old_ : on_new_; }

  lines work(const engine_pair& pair) {
    constexpr std::chrono::milliseconds think_time{10};
    const auto old_session = pair.old_side.data.connect();
    const auto new_session = pair.new_side.data.connect();
    lines tickets;
    while (!stops_) {
      write(pair.old_side, *old_session, tickets);
      write(pair.new_side, *new_session, tickets);
      std::this_thread::sleep_for(think_time);
    }
    return tickets;
  }

  void write(const side& on, connection& session, lines& tickets) {
    const std::string ticket = fmt::format("{} {}", on.name, tickets.size());
    try {
      session.begin({});
      const auto owner = session.run({fmt::format("SELECT owner FROM _penstock.ownership WHERE job "
                                                  "= '{}' AND unit = 'main' AND bucket = -1 "
                                                  "FOR SHARE",
                                                  on.pair_name)});
      if (owner.empty() || owner[0][0].bytes() != on.name) {
        session.rollback();
        return;
      }
      session.run({fmt::format("INSERT INTO ticket (t) VALUES ('{}')", ticket)});
      session.run({"UPDATE tally SET n = n + 1"});
    } catch (const outage&) { // It has waited too long for a lock.
      session.rollback();
      return;
    }
    session.commit();
    tickets.push_back(ticket);
    ++count_of(on);
  }

  std::atomic<bool> stops_ = false;
  std::atomic<int> on_old_ = 0;
  std::atomic<int> on_new_ = 0;
  std::future<lines> tickets_;
};

TEST_CASE("a client moves from MySQL to PostgreSQL and back, and no acknowledged write is lost") {
  if (!has_debezium())
    return;
  engine_pair pair{"mysql"};
  client users{pair};
  for (const auto& [words, owner] :
       {std::pair{"cutover", &pair.old_side}, {"cutover --rollback", &pair.new_side}}) {
    REQUIRE(users.writes(*owner));
    pair.expect(pair.old_side, words);
  }
  REQUIRE(users.writes(pair.old_side));

  const lines acknowledged = users.stop();
  for (side* each : {&pair.old_side, &pair.new_side}) {
    CAPTURE(each->name);
    CHECK(each->has_tickets(acknowledged));
    CHECK(eventually([&] {
      return each->data.run("SELECT n FROM tally") == lines{std::to_string(acknowledged.size())};
    }));
  }
  pair.expect(pair.old_side, "verify");
}

} // namespace
} // namespace penstock::test
