#include "tests/simulation/node.hpp"

#include "tests/core/fake_decoder.hpp"

#include <fmt/core.h>

namespace penstock::simulation {
namespace {

constexpr milliseconds tick_interval{50};
constexpr milliseconds poll_patience{40};
constexpr milliseconds rest_after_outage{100};

} // namespace

struct node::sink {
  sink(node& of, target_id target, std::size_t place)
      : on{target}, number{place}, link{*of.world_->clock, thread, *of.world_->servers[target]},
        thread{*of.world_->clock, of.awake_at_, true} {}

  target_id on;
  std::size_t number;
  model_connection link;
  writer rows{link};
  /// Last, so that a transaction which it has open is undone while the rest exists.
  worker thread;
};

struct node::target_side {
  target_side(node& of, target_id on)
      : destination{of.world_->tables[on]->tables().at(0)},
        waiting{of.world_->lanes, of.world_->limits, on}, merging{*of.world_->clock, of.awake_at_},
        queues(of.world_->lanes) {
    for (std::size_t number = 0; number < queues.size() + 2; ++number)
      sinks.emplace_back(of, on, number);
  }

  [[nodiscard]] sink& retries() { return sinks[queues.size()]; }
  [[nodiscard]] sink& progress() { return sinks.back(); }

  const table* destination;
  merge_buffer waiting;
  worker merging;
  std::vector<lane_queue> queues;
  std::deque<sink> sinks;
};

struct node::partition_side {
  explicit partition_side(node& of)
      : contents{of.world_->tables, std::make_unique<test::fake_decoder>(), of.world_->messages},
        thread{*of.world_->clock, of.awake_at_} {}

  unpacker contents;
  worker thread;
};

node::node(const surroundings& world, int id)
    : world_{&world}, id_{id},
      boss_{world.terms, *this, [&world] { return world.clock->new_token(); }},
      input_{*world.clock, *world.group, *world.topic, id}, coordinating_{*world.clock, awake_at_},
      consuming_{*world.clock, awake_at_}, recording_{*world.clock, awake_at_} {
  for (target_id on = 0; on < world.servers.size(); ++on)
    targets_.push_back(std::make_unique<target_side>(*this, on));
  tick();
}

node::~node() = default;

void node::stop() {
  tell([this] { boss_.stop(); });
}

void node::tell(task event) {
  coordinating_.post([this, event = std::move(event)] {
    if (boss_.has_ended())
      return;
    boss_.set_time(world_->clock->now());
    event();
    boss_.advance();
  });
}

void node::tick() {
  tell([this] { coordinating_.post_after(tick_interval, [this] { tick(); }); });
}

void node::poll(bool has_credit) {
  consuming_.post_after(world_->clock->up_to(poll_patience), [this, has_credit] {
    tell([this, news = input_.poll(has_credit)] { boss_.arrived(news); });
  });
}

void node::read(std::vector<reading> readings) {
  consuming_.post([this, readings = std::move(readings)] { input_.read(readings); });
}

void node::stop_reading(claim_ptr owner) {
  consuming_.post([this, owner = std::move(owner)] { input_.stop_reading(owner); });
}

void node::hand_back() {
  consuming_.post([this] { input_.hand_back(); });
}

void node::find_ends() {
  consuming_.post(
      [this] { tell([this, ends = world_->topic->extents()] { boss_.found_ends(ends); }); });
}

void node::unpack(parcel arrival) {
  auto& side = partitions_[arrival.owner->partition];
  if (!side)
    side = std::make_unique<partition_side>(*this);
  side->thread.post([this, from = side.get(), arrival = std::move(arrival)] {
    const unpacker::contents contents = from->contents.unpack(arrival);
    tell([this, summary = contents.summary] { boss_.unpacked(summary); });
    for (const auto& each : targets_) { // The batches are in the order of addresses.
      target_side& to = *each;
      for (const batch& routed : contents.batches)
        if (routed.destination == to.destination)
          to.merging.post([this, &to, routed] {
            if (const receipt paid = to.waiting.add(routed.changes); paid.counts.merged > 0)
              tell([this, paid] { boss_.settled(paid); });
            deal(to);
          });
    }
  });
}

void node::deal(target_side& side) {
  for (std::size_t lane = 0; lane < side.queues.size(); ++lane) {
    if (auto changes = side.waiting.take(lane); !changes.empty()) {
      side.queues[lane].add({side.destination, std::move(changes)});
      feed(side, lane);
    }
  }
}

void node::feed(target_side& side, std::size_t lane) {
  if (auto batches = side.queues[lane].take(); !batches.empty())
    side.sinks[lane].thread.post([this, &side, lane, batches] { write(side, lane, batches); });
}

void node::write(target_side& side, std::size_t lane, const std::vector<batch>& batches) {
  sink& by = side.sinks[lane];
  std::vector<outcomes> results;
  while (!attempt(by, setback::task::lane, [&] { results = by.rows.apply(batches); }))
    by.thread.pause(world_->clock->up_to(rest_after_outage));
  recording_.post([this, paid = make_receipt(batches.at(0), results.at(0))] {
    tell([this, paid] { boss_.settled(paid); });
  });
  side.merging.post([this, &side, lane] {
    side.queues[lane].release();
    side.waiting.release(lane);
    deal(side);
  });
}

bool node::attempt(sink& by, setback::task during, const task& work) {
  try {
    work();
  } catch (const outage& trouble) {
    tell([this, news = setback{by.on, by.number, during, trouble.cause(), trouble.what()}] {
      boss_.set_back(news);
    });
    return false;
  }
  tell([this, &by] { boss_.recovered(by.on, by.number); });
  return true;
}

void node::send(sink& to, setback::task during, task work) {
  to.thread.post([this, &to, during, work = std::move(work)] { attempt(to, during, work); });
}

void node::claim(target_id on, std::vector<claim_ptr> claims) {
  sink& to = targets_[on]->progress();
  send(to, setback::task::progress, [this, on, &to, claims = std::move(claims)] {
    tell([this, on, starts = take_claims(to.link, claims)] { boss_.claimed(on, starts); });
  });
}

void node::save(target_id on, std::vector<claimed_progress> progress) {
  sink& to = targets_[on]->progress();
  send(to, setback::task::progress, [this, on, &to, progress = std::move(progress)] {
    tell([this, on, report = save_progress(to.link, progress)] { boss_.saved(on, report); });
  });
}

void node::announce(node_report report) {
  sink& to = targets_[report.target]->progress();
  send(to, setback::task::progress, [this, &to] {
    to.link.travel();
    tell([this, &to] { boss_.announced(to.on); });
  });
}

void node::retry(target_id on, retry_scope scope) {
  sink& to = targets_[on]->retries();
  send(to, setback::task::retry, [this, on, &to, scope = std::move(scope)] {
    live_origin source{*world_->clock, to.thread, world_->source};
    tell([this, on, report = to.rows.retry(*world_->tables[on], scope, &source)] {
      boss_.retried(on, report);
    });
  });
}

void node::inform(const std::string& news) {
  world_->clock->trace(fmt::format("node {}: {}", id_, news));
}

} // namespace penstock::simulation
