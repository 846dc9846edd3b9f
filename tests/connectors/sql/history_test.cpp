#include "tests/rig/history.hpp"

#include "connectors/formats/formats.hpp"
#include "core/assert.hpp"
#include "core/ledger.hpp"
#include "core/merge_buffer.hpp"
#include "core/recheck_schedule.hpp"
#include "tests/connectors/sql/bound_target.hpp"

#include <algorithm>
#include <array>
#include <future>
#include <limits>

namespace penstock::test {
namespace {

constexpr std::size_t lanes = 2;

/// For each table. The protocol above the dialects is the same, so not all of them need as many.
unsigned count_histories(const std::string& engine) {
  return engine == "portable" || is_postgresql(engine) ? 10 : 25;
}

/// Tries again after a deadlock.
template <class Work>
auto insist(Work work) {
  for (;;) {
    try {
      return work();
    } catch (const outage& trouble) {
      if (trouble.cause() != outage::kind::busy)
        throw;
    }
  }
}

/// A node's path from messages to transactions, without threads: each call is one step.
class node {
public:
  node(const bound_target& target, sink& destination, const history& stream, std::mt19937& random)
      : stream_{&stream}, random_{&random}, sink_{&destination},
        table_{target.tables->tables().at(0)},
        unpacker_{{&*target.tables}, make_decoder({.format = "canal"}), {}},
        waiting_{lanes, {.changes = 1 + (random() % 8)}} {}

  /// Fences whoever had the partitions, and goes back to their checkpoints.
  void claim(const std::vector<partition_id>& partitions) {
    books_.assign(partitions);
    cursors_.clear();
    books_.draft_claims([this] { return (*random_)(); });
    for (const auto& start : sink_->claim(books_.drafts(0))) {
      books_.begin(0, start);
      cursors_.emplace_back(start.owner, start.reached ? start.reached->resume_at.offset : 0);
    }
  }

  /// Returns false if there was nothing left to read.
  bool read() {
    std::erase_if(cursors_, [&](const auto& cursor) {
      return cursor.second == std::ssize(messages_of(cursor.first));
    });
    if (cursors_.empty())
      return false;
    auto& [owner, offset] = cursors_[(*random_)() % cursors_.size()];
    const lines& messages = messages_of(owner);
    parcel arrival{.owner = owner};
    for (auto left = 1 + ((*random_)() % 6); left > 0 && offset < std::ssize(messages);
         --left, ++offset)
      arrival.add({offset}, messages[static_cast<std::size_t>(offset)]);
    arrival.next = {offset};

    PENSTOCK_ASSERT(books_.admit(arrival)); // Catch's assertions are not safe between threads.
    auto contents = unpacker_.unpack(arrival);
    PENSTOCK_ASSERT(!books_.record(contents.summary));
    for (batch& changes : contents.batches)
      books_.record(waiting_.add(std::move(changes.changes)));
    return true;
  }

  /// Fills a lane, or writes what it has. So lanes finish in any order.
  void work() {
    const std::size_t lane = (*random_)() % lanes;
    if (flying_.at(lane).empty()) {
      flying_.at(lane) = waiting_.take(lane);
      return;
    }
    const batch done{table_, std::exchange(flying_.at(lane), {})};
    books_.record(make_receipt(done, insist([&] { return sink_->apply({&done, 1}); }).at(0)));
    waiting_.release(lane);
  }

  void save() { std::ignore = sink_->save(books_.progress(0)); }

  void drain() {
    while (read() || !books_.idle())
      work();
    insist([&] { save(); });
  }

private:
  [[nodiscard]] const lines& messages_of(const claim_ptr& owner) const {
    return stream_->partitions.at(static_cast<std::size_t>(owner->partition.number));
  }

  const history* stream_;
  std::mt19937* random_;
  sink* sink_;
  const table* table_;
  ledger books_{std::numeric_limits<std::int64_t>::max()};
  unpacker unpacker_;
  merge_buffer waiting_;
  std::array<std::vector<change>, lanes> flying_;
  std::vector<std::pair<claim_ptr, std::int64_t>> cursors_;
};

/// Takes rechecks through their rounds, as a coordinator would.
class rechecker {
public:
  rechecker(const history& stream, const std::string& topic) : has_source_{stream.needs_source} {
    for (const lines& messages : stream.partitions)
      ends_[{topic, static_cast<std::int32_t>(ends_.size())}].end = std::ssize(messages);
  }

  retry_report step(sink& destination) {
    if (schedule_.wants_ends({}))
      schedule_.note_ends(ends_, {});
    schedule_.note_progress(destination.save({}).stored);
    retry_scope scope;
    if (has_source_)
      schedule_.fill(scope);
    const retry_report report = insist([&] { return destination.retry(scope); });
    schedule_.finish(report, {});
    return report;
  }

  /// Requires every checkpoint at its end.
  void finish(sink& destination) {
    while (step(destination).moved() || (has_source_ && !schedule_.is_spent())) {
    }
  }

private:
  bool has_source_;
  extent_map ends_;
  recheck_schedule schedule_{{}};
};

/// Two nodes share the stream. Now and then one is replaced, and goes on as if it were not.
void play(const bound_target& target, const history& stream, unsigned seed, std::mt19937& random) {
  const std::string topic = "seed" + std::to_string(seed);
  const std::array<std::vector<partition_id>, 2> shares{
      {{{topic, 0}, {topic, 1}}, {{topic, 2}, {topic, 3}}}};
  const auto destination = target.new_sink();
  std::vector<std::unique_ptr<node>> live(shares.size());
  std::vector<std::unique_ptr<node>> replaced;
  const auto start = [&](std::size_t share) {
    if (live[share])
      replaced.push_back(std::move(live[share]));
    live[share] = std::make_unique<node>(target, *destination, stream, random);
    live[share]->claim(shares.at(share));
  };
  rechecker retries{stream, topic};
  start(0);
  start(1);

  for (int step = 0; step < 120; ++step) {
    const std::size_t share = random() % shares.size();
    const auto dice = random() % 100;
    if (dice < 30)
      live[share]->read();
    else if (dice < 85)
      live[share]->work();
    else if (dice < 92)
      live[share]->save();
    else if (dice < 97)
      retries.step(*destination);
    else
      start(share);
  }
  for (const auto& each : live)
    each->drain();
  for (const auto& woken : replaced) {
    woken->read();
    for (int step = 0; step < 6; ++step)
      woken->work();
  }
  retries.finish(*destination);
}

/// A node and a connection for each partition, all at once, and one more that retries held rows.
void race(const bound_target& target, const history& stream, unsigned seed) {
  std::vector<std::future<void>> nodes;
  nodes.reserve(stream.partitions.size());
  for (std::int32_t number = 0; number < std::ssize(stream.partitions); ++number) {
    nodes.push_back(std::async(std::launch::async, [&, number] {
      std::mt19937 random{seed + static_cast<unsigned>(number)};
      const auto destination = target.new_sink();
      node own{target, *destination, stream, random};
      own.claim({{"seed" + std::to_string(seed), number}});
      own.drain();
    }));
  }
  const auto retrier = target.new_sink();
  rechecker retries{stream, "seed" + std::to_string(seed)};
  for (auto& running : nodes) {
    while (running.wait_for(std::chrono::seconds{0}) != std::future_status::ready)
      retries.step(*retrier);
    running.get();
  }
  retries.finish(*retrier);
}

/// The target has any added column already, so rows of both shapes arrive in any order.
void prepare(bound_target& target, table_shape shape) {
  for (const std::string& definition : define_table(shape, true))
    target.source.run(definition);
  if (shape == table_shape::everything) {
    target.source.run(add_column);
    target.db.run(add_column);
    target.bind();
  }
}

history next_history(bound_target& target, table_shape shape, std::mt19937& random) {
  history stream = make_history(shape, random);
  if (stream.needs_source)
    fill_source(target.source, stream);
  return stream;
}

void require_equal(bound_target& target, const history& stream) {
  lines rows = target.db.run("SELECT * FROM t");
  std::ranges::sort(rows);
  REQUIRE(rows == stream.rows);
  REQUIRE(target.opened->store().count_held().empty());
  target.db.run("DELETE FROM t");
}

TEST_CASE("nodes that race for the same rows' locks end as the source did") {
  if (contract_servers().empty())
    return;
  const auto engine = GENERATE(from_range(contract_servers()));
  const auto shape =
      GENERATE(table_shape::text_key, table_shape::partial_images, table_shape::everything);
  bound_target target{engine, define_table_on(engine, shape)};
  prepare(target, shape);
  for (unsigned seed = first_seed(); seed < first_seed() + count_histories(engine); ++seed) {
    CAPTURE(engine, shape, seed);
    std::mt19937 random{seed};
    const history stream = next_history(target, shape, random);
    race(target, stream, seed);
    require_equal(target, stream);
  }
}

TEST_CASE("any history, in any interleaving and with redelivery, ends as the source did") {
  const auto engine = GENERATE(from_range(contract_engines()));
  const auto shape =
      GENERATE(table_shape::integer_key, table_shape::text_key, table_shape::partial_images,
               table_shape::moving_keys, table_shape::everything);
  bound_target target{engine, define_table_on(engine, shape)};
  prepare(target, shape);

  for (unsigned seed = first_seed(); seed < first_seed() + count_histories(engine); ++seed) {
    CAPTURE(engine, shape, seed);
    std::mt19937 random{seed};
    const history stream = next_history(target, shape, random);
    play(target, stream, seed, random);
    require_equal(target, stream);
  }
}

} // namespace
} // namespace penstock::test
