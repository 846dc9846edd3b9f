#include "tests/connectors/kafka/reader.hpp"
#include "tests/support/topic.hpp"

#include <fmt/core.h>
#include <malloc.h>

#include <algorithm>
#include <numeric>

namespace penstock::test {
namespace {

using namespace std::chrono_literals;
using std::chrono::steady_clock;

std::int64_t heap_bytes() {
  const auto heap = mallinfo2();
  return static_cast<std::int64_t>(heap.uordblks + heap.hblkhd);
}

struct load {
  std::int64_t each = 0;
  std::size_t message_bytes = 0;
  std::string compression = "none";
};

/// Far more than librdkafka may queue, and a node that has been told to read it all.
struct backlog {
  backlog(const std::string& brokers, int partitions, const load& size)
      : shop{brokers, partitions, {{"compression.type", size.compression}}},
        node{{.brokers = brokers, .topics = {shop.name()}}},
        next(static_cast<std::size_t>(partitions)), unfinished{partitions} {
    const std::string payload(size.message_bytes, 'x');
    for (int partition = 0; partition < partitions; ++partition)
      for (std::int64_t sent = 0; sent < size.each; ++sent)
        shop.send(partition, payload);
    shop.flush();
    heap_before = heap_bytes();
    for (int partition = 0; partition < partitions; ++partition)
      node.read(partition, std::nullopt, size.each);
  }

  void take() {
    std::size_t bytes = 0;
    for (const parcel& arrival : node.kafka->poll(true, 60s).parcels) {
      std::int64_t& expected = next.at(static_cast<std::size_t>(arrival.owner->partition.number));
      expected += std::ssize(arrival.messages);
      REQUIRE(arrival.next.offset == expected);
      unfinished -= arrival.at_end ? 1 : 0;
      for (const parcel::message& entry : arrival.messages)
        bytes += entry.payload.size();
    }
    REQUIRE(bytes > 0);
    REQUIRE(bytes < 1'100'000);
  }

  topic shop;
  reader node;
  std::vector<std::int64_t> next;
  int unfinished;
  std::int64_t heap_before = 0;
};

TEST_CASE("a backlog waits in the broker, and then arrives complete and in order") {
  const auto brokers = server("kafka");
  if (!brokers)
    return;
  const load size = GENERATE(load{60'000, 20}, load{10'000, 1000});
  backlog waiting{*brokers, 16, size};
  waiting.node.poll_for(1500ms, false);
  CHECK(heap_bytes() - waiting.heap_before < 110'000'000);
  while (waiting.unfinished > 0)
    waiting.take();
}

TEST_CASE("under a slow target, no partition waits for the others to be drained") {
  const auto brokers = server("kafka");
  if (!brokers)
    return;
  // By itself, librdkafka would refill its queue from the first few partitions only.
  backlog waiting{*brokers, 40, {800, 10'000}};
  while (std::ranges::count(waiting.next, 0) > 0) {
    waiting.take();
    waiting.node.poll_for(20ms, false);
  }
  // That takes nine tenths of the backlog to reach the last one, and taking turns under a quarter.
  // The first to start may fit in the queue whole, so its end is no sign of either.
  CHECK(std::reduce(waiting.next.begin(), waiting.next.end()) < std::int64_t{40} * 800 / 3);
}

TEST_CASE("reading speed and memory", "[.measure]") {
  const auto brokers = server("kafka");
  if (!brokers)
    return;
  const load size = GENERATE(load{50'000, 100}, load{8000, 1000}, load{8000, 1000, "lz4"});
  constexpr int partitions = 64;
  backlog waiting{*brokers, partitions, size};
  waiting.node.poll_for(3s, false);
  const std::int64_t buffered = heap_bytes() - waiting.heap_before;
  const auto start = steady_clock::now();
  while (waiting.unfinished > 0)
    waiting.take();
  const std::chrono::duration<double> taken = steady_clock::now() - start;
  fmt::print("{} bytes, {}: {:.0f} messages/s, {} MB buffered without credit\n", size.message_bytes,
             size.compression, static_cast<double>(size.each * partitions) / taken.count(),
             buffered / 1'000'000);
}

} // namespace
} // namespace penstock::test
