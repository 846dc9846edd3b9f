// Who waits for whom: claims, writers and repairs.
#include "config/url.hpp"
#include "connectors/postgresql/postgresql_connection.hpp"
#include "tests/connectors/sql/one_writer.hpp"
#include "tests/rig/relay.hpp"

#include <fmt/core.h>

#include <future>
#include <latch>

namespace penstock::test {
namespace {

using enum outcome;

const lines plain{"CREATE TABLE t (id INT PRIMARY KEY, note VARCHAR(8))"};

/// On PostgreSQL: the sessions that wait for one that has written `t`, or for one of those.
std::size_t count_waiters(database& db) {
  return db
      .run(R"(
      WITH RECURSIVE waits AS (SELECT pid, pg_blocking_pids(pid) AS blockers FROM pg_stat_activity
                               WHERE wait_event_type = 'Lock'),
        chain AS (SELECT pid FROM pg_locks WHERE relation = 't'::regclass
                  UNION SELECT w.pid FROM waits w JOIN chain c ON c.pid = ANY (w.blockers))
      SELECT pid FROM chain JOIN waits USING (pid))")
      .size();
}

/// MySQL shows the statement, which has the job's name.
bool has_waiter(database& db, const std::string& statement_start) {
  if (db.is_postgresql())
    return count_waiters(db) > 0;
  return !db.run(
                fmt::format("SELECT 1 FROM information_schema.processlist WHERE info LIKE '{}%{}%'",
                            statement_start, db.name()))
              .empty();
}

template <class Result>
bool is_ready(const std::future<Result>& work) {
  return work.wait_for(std::chrono::seconds{0}) == std::future_status::ready;
}

/// Tries again if the server tires of the wait.
template <class Work>
auto in_background(Work work) {
  return std::async(std::launch::async, [work] {
    for (;;) {
      try {
        return work();
      } catch (const outage& trouble) {
        if (trouble.cause() != outage::kind::busy)
          throw;
      }
    }
  });
}

/// A connection whose transactions a test steers.
struct steered {
  explicit steered(const bound_target& target)
      : link{open_target(target.db.address(), target.db.name())},
        of{target.tables->tables().at(0)} {}

  [[nodiscard]] transaction& store() const { return dynamic_cast<transaction&>(link->store()); }
  void write(const char* id) const {
    const row image{given({id, "steered"})};
    REQUIRE_FALSE(store().write_rows(*of, std::array{&image}));
  }

  std::unique_ptr<penstock::target> link;
  const table* of;
};

TEST_CASE("a replaced node can write neither rows nor checkpoints") {
  bound_target target{GENERATE(from_range(contract_engines())), plain};
  one_writer old{target, 1};
  old.put(given({"1", "old"}));
  old.save(5);

  one_writer successor{target, 2};
  CHECK(successor.start == checkpoint{{5}});
  successor.put(given({"1", "new"}));
  CHECK(old.put(given({"1", "stale"})) == fenced);
  const save_report refused = old.save(9);
  CHECK(refused.fenced.contains(old.owner));
  CHECK(refused.stored.at(old.owner->partition) == checkpoint{{5}});
  CHECK(target.db.run("SELECT * FROM t") == lines{"1|new"});
}

TEST_CASE("a claim waits for the old owner's open transaction") {
  if (contract_servers().empty())
    return;
  bound_target target{GENERATE(from_range(contract_servers())), plain};
  const one_writer old{target, 1};
  const steered lane{target};
  std::future<std::optional<checkpoint>> successor;
  transaction_scope scope{lane.store()};
  REQUIRE(lock_claims(lane.store(), {old.owner}).empty());
  lane.write("1");

  successor = in_background([&] { return one_writer{target, 2}.start; });
  REQUIRE(eventually([&] { return has_waiter(target.db, "INSERT INTO `_penstock`.`owners`"); }));
  lane.store().write_checkpoints({{old.owner->partition, checkpoint{{7}}}});
  scope.commit();
  CHECK(successor.get() == checkpoint{{7}});
}

TEST_CASE("a turn that a new connection's first statement takes is given back") {
  if (contract_servers().empty())
    return;
  bound_target target{GENERATE(from_range(contract_servers())), plain};
  const auto first = open_target(target.db.address(), target.db.name());
  const std::vector turns = target.tables->tables();
  transaction_scope{first->store(), turns}.commit();
  CHECK_NOTHROW(transaction_scope{target.opened->store(), turns});
}

TEST_CASE("a claim is not starved by the old owner's overlapping transactions") {
  if (postgresql_engines().empty())
    return;
  bound_target target{GENERATE(from_range(postgresql_engines())), plain};
  const one_writer old{target, 1};
  const std::array lanes{steered{target}, steered{target}};
  std::future<bool> successor;
  std::array<std::optional<transaction_scope>, 2> scopes;
  const auto begin = [&](std::size_t lane) {
    scopes.at(lane).emplace(lanes.at(lane).store());
    return lock_claims(lanes.at(lane).store(), {old.owner}).empty();
  };
  REQUIRE(begin(0));
  lanes[0].write("1");
  successor = in_background([&] { return one_writer{target, 2}.start.has_value(); });

  // Each lane ends only once the other has begun again, or waits. So the old owner is never idle.
  bool is_fenced = false;
  for (std::size_t round = 0; round < 20 && !is_fenced; ++round) {
    const std::size_t open = round % 2;
    REQUIRE(eventually([&] { return count_waiters(target.db) > 0; }));
    auto next = std::async(std::launch::async, begin, 1 - open);
    REQUIRE(eventually([&] { return is_ready(next) || count_waiters(target.db) == 2; }));
    scopes.at(open).reset();
    is_fenced = !next.get();
    if (!is_fenced)
      lanes.at(1 - open).write("1");
  }
  CHECK(is_fenced);
}

TEST_CASE("a delete waits for a repair's insert that is yet to commit") {
  if (contract_servers().empty())
    return;
  const auto engine = GENERATE(from_range(contract_servers()));
  CAPTURE(engine);
  bound_target target{engine, plain};
  one_writer node{target};
  const steered repair{target};
  std::future<outcome> deleting;
  transaction_scope scope{repair.store(), std::array{repair.of}};
  repair.write("1");

  deleting = in_background([&] { return node.remove(given({"1", nullptr})); });
  const char* awaited = engine == "portable" ? "SELECT `job`%`owners`" : "DELETE";
  REQUIRE(eventually([&] { return is_ready(deleting) || has_waiter(target.db, awaited); }));
  scope.commit();
  CHECK(deleting.get() == written);
  CHECK(target.db.run("SELECT * FROM t").empty());
}

TEST_CASE("a transaction in which a statement has failed never commits") {
  if (postgresql_engines().empty())
    return;
  bound_target target{GENERATE(from_range(postgresql_engines())), plain};
  postgresql_connection session{target.db.address()};
  const std::string insert = "INSERT INTO " + target.db.name() + ".t VALUES ";
  session.begin({});
  session.run({insert + "(1)"});
  CHECK_THROWS(
      session.run({GENERATE_COPY(insert + "(1)", insert + "(absent)",
                                 std::string{"SELECT pg_terminate_backend(pg_backend_pid())"})}));
  SECTION("at once") {}
  SECTION("after more work") {
    CHECK_THROWS_AS(session.run({insert + "(2)"}), outage);
  }
  CHECK_THROWS_AS(session.commit(), outage);
  session.rollback();
  CHECK(target.db.run("SELECT * FROM t").empty());

  session.begin({});
  session.run({insert + "(3)"});
  session.commit();
  CHECK(target.db.run("SELECT id FROM t") == lines{"3"});
}

TEST_CASE("a connection that is lost between two statements is an outage, whatever comes next") {
  if (postgresql_engines().empty())
    return;
  const auto engine = GENERATE(from_range(postgresql_engines()));
  const bool has_last_words = GENERATE(false, true);
  const std::string next = GENERATE("query", "write", "commit");
  CAPTURE(engine, has_last_words, next);
  bound_target target{engine, plain};
  relay between{target.db.address()};
  const auto link = open_target(parse_url(between.url(), {}), target.db.name());
  auto& store = dynamic_cast<transaction&>(link->store());
  const table& of = *target.tables->tables().at(0);
  const row image{given({"1", "lost"})};
  const auto write = [&] { std::ignore = store.write_rows(of, std::array{&image}); };
  transaction_scope scope{store};
  write();

  const std::string writers = " FROM pg_locks WHERE relation = 't'::regclass";
  if (has_last_words)
    target.db.run("SELECT pg_terminate_backend(pid)" + writers + " AND mode = 'RowExclusiveLock'");
  else
    between.set_down(true);
  REQUIRE(eventually([&] { return target.db.run("SELECT 1" + writers).empty(); }));
  if (next == "query")
    CHECK_THROWS_AS(store.read_checkpoints(), outage);
  if (next == "write")
    CHECK_THROWS_AS(write(), outage);
  CHECK_THROWS_AS(scope.commit(), outage);
  CHECK(target.db.run("SELECT * FROM t").empty());
}

TEST_CASE("several nodes prepare a new target at once") {
  if (contract_servers().empty())
    return;
  const auto engine = GENERATE(from_range(contract_servers()));
  CAPTURE(engine);
  database db{engine};
  db.run("DROP SCHEMA " + db.name());
  endpoint address = db.address();
  address.scratch_database = db.name();
  std::array<std::future<bool>, 6> nodes;
  std::latch connected{nodes.size()};
  for (auto& node : nodes)
    node = std::async(std::launch::async, [&, link = open_target(address, db.name())] {
      connected.arrive_and_wait();
      link->prepare();
      return link->is_prepared();
    });
  for (auto& node : nodes)
    CHECK(node.get());
}

} // namespace
} // namespace penstock::test
