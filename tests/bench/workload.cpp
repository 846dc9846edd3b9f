#include "tests/bench/workload.hpp"

#include "core/text.hpp"
#include "tests/bench/ceiling.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <iterator>

namespace penstock::test {

std::int32_t usual_events() {
  return std::stoi(variable("PENSTOCK_EVENTS").value_or("1000000"));
}

workload::workload(scenario given, std::chrono::milliseconds linger)
    : terms{std::move(given)}, stream{brokers,
                                      terms.partitions,
                                      {{"compression.type", "lz4"},
                                       {"linger.ms", std::to_string(linger.count())},
                                       {"socket.nagle.disable", "true"}}} {
  for (const step& change : history.steps)
    publish(debezium_message(change, terms));
  stream.flush();
}

void workload::publish(const keyed_message& message) {
  stream.send(message.partition, message.payload, message.key);
}

std::unique_ptr<trial> workload::new_trial() const {
  lines definitions;
  for (int table = 0; table < terms.tables; ++table) {
    if (terms.is_postgresql())
      std::ranges::move(define_postgresql_orders(terms.table_of(table)),
                        std::back_inserter(definitions));
    else
      definitions.push_back(define_orders(terms.table_of(table), terms.note_bytes));
  }
  auto job = std::make_unique<trial>(terms.engine, definitions);
  job->input = fmt::format("brokers = '{}'\ntopics = ['{}']", brokers, stream.name());
  job->format = "debezium";
  std::vector<step> filling;
  filling.reserve(history.first_rows.size());
  for (const order& row : history.first_rows)
    filling.push_back({.after = row});
  ready_sql{filling, terms, 2}.send(job->target.address(), job->target.name());
  if (!filling.empty()) // Or the server would take it for tiny, and scan it.
    job->target.run((terms.is_postgresql() ? "VACUUM ANALYZE " : "ANALYZE TABLE ") +
                    terms.table_of(0));
  // Or one run would pay for the pages of another, and earlier runs would fill the disk.
  job->target.run(terms.is_postgresql() ? "CHECKPOINT" : "RESET BINARY LOGS AND GTIDS");
  return job;
}

std::int64_t workload::count_wrong_rows(trial& job) const {
  auto unseen = history.last_rows;
  std::int64_t wrong = 0;
  const auto session = job.target.connect();
  // PostgreSQL has no CRC32, so it sends the whole row.
  const auto digest = [&](const order& expected) {
    const order_values values{expected, terms.note_bytes};
    return terms.is_postgresql() ? values.text() : std::to_string(values.checksum());
  };
  for (int table = 0; table < terms.tables; ++table) {
    for (const row& found : session->run(
             {fmt::format("SELECT id, {}({}) FROM {}", terms.is_postgresql() ? "" : "CRC32",
                          order_values::checksum_sql, terms.table_of(table))})) {
      const auto expected = std::exchange(
          unseen.at(parse_number<std::size_t>(found[0].bytes()).value()), std::nullopt);
      if (!expected || terms.table_of(expected->id) != terms.table_of(table) ||
          digest(*expected) != found[1].bytes())
        ++wrong;
    }
  }
  return wrong + std::ranges::count_if(unseen, [](const auto& row) { return row.has_value(); });
}

bool workload::has_markers(database& target) const {
  return std::ranges::all_of(history.markers, [&](std::int32_t id) {
    return !target.run(fmt::format("SELECT 1 FROM {} WHERE id = {}", terms.table_of(id), id))
                .empty();
  });
}

} // namespace penstock::test
