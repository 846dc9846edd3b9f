#include "connectors/mysql/mysql_checksum.hpp"
#include "connectors/registry.hpp"
#include "tests/bench/order.hpp"
#include "tests/bench/race.hpp"
#include "tests/rig/sourced_trial.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/topic.hpp"

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include <future>
#include <numeric>
#include <thread>

namespace penstock::test {
namespace {

using std::chrono::steady_clock;

constexpr int differences = 100;
constexpr int changed_keys = 10'000;
constexpr int partitions = 8;
constexpr const char* one_query = "one query on the source";
constexpr const char* two_queries = "one query on each side, at once";

/// The same orders in MySQL and in MariaDB, so that each side has a server of its own.
struct twin_tables : sourced_trial {
  explicit twin_tables(int count)
      : sourced_trial{"mysql", "mariadb", {define_orders("orders", usual_note_bytes)}},
        rows{count} {
    input.clear();
    settings = "state_dir = 'state'";
    list_source();
    auto other = std::async(std::launch::async, [&] { load(source); });
    load(target);
    other.get();
  }

  /// A comparison reads only the primary key's index, and the others would take long to fill.
  void load(database& into) const {
    into.run("SET sql_log_bin = 0");
    into.run("ALTER TABLE orders DROP KEY k, DROP KEY order_no");
    for (int id = 1; id <= rows;) {
      std::string sql = "INSERT INTO orders VALUES ";
      for (const int last = std::min(rows, id + 9999); id <= last; sql += ++id <= last ? "," : "")
        order_values{{id, 0, id}, usual_note_bytes}.append_tuple(sql);
      into.run(sql);
    }
    into.run("ANALYZE TABLE orders");
  }

  int rows;
};

void hash_whole_table(const database& side) {
  const auto link = open_target(side.address(), "");
  const table orders{link->describe(std::vector{rule{.from = {side.name(), "orders"}}}).at(0), 0};
  std::vector<std::size_t> columns(orders.columns.size());
  std::iota(columns.begin(), columns.end(), 0);
  side.connect()->run({"SELECT COUNT(*), " + mysql_hash_sum(orders, columns) + " FROM orders"});
}

ending run_table_sync(const twin_tables& job) {
  const auto address_of = [](const database& side) {
    const endpoint at = side.address();
    return fmt::format("h={},P={},u={},p={},D={},t=orders", at.host, at.port.value(), at.user,
                       at.password, side.name());
  };
  return process{{"--print", "--no-version-check", address_of(job.source), address_of(job.target)},
                 {},
                 "/usr/bin/pt-table-sync"}
      .wait();
}

template <class Work>
void time_it(const std::string& work, const std::string& who, Work run) {
  const auto start = steady_clock::now();
  run();
  record({work, who, time_measure}, seconds_since(start));
}

nlohmann::json run_verify(twin_tables& job, const std::string& work, const std::string& options) {
  ending done;
  std::int64_t peak_kb = 0;
  time_it(work, "Penstock", [&] {
    const auto running = job.start("verify", options + " --json");
    for (; !running->has_ended(); std::this_thread::sleep_for(std::chrono::milliseconds{10}))
      peak_kb = std::max(peak_kb, running->peak_resident_kb());
    done = running->wait();
  });
  record({work, "Penstock", memory_measure}, static_cast<double>(peak_kb) / 1024);
  CAPTURE(done.err);
  auto result = nlohmann::json::parse(done.out);
  REQUIRE(result.at("complete") == true);
  return result;
}

void race_comparisons(twin_tables& job, const std::string& work, int expected) {
  for (int round = 0; round < rounds(); ++round) {
    time_it(work, one_query, [&] { hash_whole_table(job.source); });
    time_it(work, two_queries, [&] {
      auto other = std::async(std::launch::async, [&] { hash_whole_table(job.source); });
      hash_whole_table(job.target);
      other.get();
    });
    REQUIRE(run_verify(job, work, "").at("different") == expected);
    ending synced;
    time_it(work, "pt-table-sync", [&] { synced = run_table_sync(job); });
    CAPTURE(synced.err);
    REQUIRE(synced.status == (expected == 0 ? 0 : 2));
    record({work, "pt-table-sync", "statements"},
           static_cast<double>(std::ranges::count(synced.out, '\n')));
  }
  print_figures(work);
  const figure_name ours{work, "Penstock", time_measure};
  for (const char* query : {one_query, two_queries})
    judge(fmt::format("{}, against {}", work, query), ours, {work, query, time_measure},
          bound::at_most, 1.1);
  judge(work + ", against pt-table-sync", ours, {work, "pt-table-sync", time_measure},
        bound::at_most, 1);
}

void race_changed_keys(twin_tables& job, const std::string& full) {
  const std::string work = "verify 10,000 changed keys";
  const std::string brokers = server("kafka").value();
  topic stream{brokers, partitions};
  job.input = fmt::format("brokers = '{}'\ntopics = ['{}']", brokers, stream.name());
  const auto node = job.start();
  const int spacing = std::max(job.rows / changed_keys, 1);
  std::int64_t sent = 0;
  for (int round = 0; round < rounds(); ++round) {
    const std::int64_t earlier = sent;
    for (int id = round + 1; id <= job.rows && sent < earlier + changed_keys; id += spacing, ++sent)
      stream.send(id % partitions,
                  job.from_source(update("orders", fmt::format(R"({{"id":"{}","k":"0"}})", id))));
    stream.flush();
    job.source.run(fmt::format(
        "UPDATE orders SET k = 0 WHERE id >= {0} AND (id - {0}) % {1} = 0 ORDER BY id LIMIT {2}",
        round + 1, spacing, changed_keys));
    REQUIRE(eventually([&] { return job.checkpointed() == sent; }));
    const auto result = run_verify(job, work, "--changed");
    REQUIRE(result.at("keys_compared") == sent - earlier);
    REQUIRE(result.at("verdict") == "equal");
  }
  job.input.clear();
  print_figures(work);
  judge(work + ", against all rows", {work, "Penstock", time_measure},
        {full, "Penstock", time_measure}, bound::at_most, 0.02);
}

TEST_CASE("verify") {
  const std::string small = "verify a tenth of the rows";
  const std::string equal = "verify equal tables";
  twin_tables job{usual_events() * 5};
  {
    twin_tables tenth{job.rows / 10};
    for (int round = 0; round < rounds(); ++round)
      REQUIRE(run_verify(tenth, small, "").at("verdict") == "equal");
    print_figures(small);
  }
  race_comparisons(job, equal, 0);
  judge("verify, memory at ten times the rows", {equal, "Penstock", memory_measure},
        {small, "Penstock", memory_measure}, bound::at_most, 1.1);
  race_changed_keys(job, equal);
  const int spacing = job.rows / differences;
  for (int index = 0; index < differences; ++index)
    job.target.run(fmt::format("UPDATE orders SET k = k + 1 WHERE id = {}",
                               (index * spacing) + (index * 7919 % spacing) + 1));
  race_comparisons(job, "verify with 100 differences", differences);
}

} // namespace
} // namespace penstock::test
