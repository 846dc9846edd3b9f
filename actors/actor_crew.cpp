#include "actors/actor_crew.hpp"

#include "actors/spawn.hpp"
#include "core/text.hpp"

#include <caf/send.hpp>
#include <caf/typed_event_based_actor.hpp>
#include <spdlog/spdlog.h>

namespace penstock {

actor_crew::actor_crew(coordinator_actor::pointer self, pipeline_parts parts)
    : self_{self}, parts_{std::move(parts)} {
  const auto book = std::make_shared<address_book>();
  book_ = book;
  caf::actor_system& system = self->system();
  book->coordinator = self;
  book->consumer = hire(spawn_consumer(system, book, parts_));
  book->recorder = hire(spawn_recorder(system, book, parts_.state));

  book->targets.resize(parts_.targets.size());
  for (target_id on = 0; on < parts_.targets.size(); ++on)
    hire_for_target(on, *book);
  // A sink that keeps progress is never idle, and must not learn of a lost connection except by
  // failing an errand.
  for (const target_addresses& hands : book->targets)
    for (const sink_actor& sink : hands.sinks)
      if (sink != hands.progress)
        self->send(sink, message::tick{});
}

actor_crew::~actor_crew() {
  stop_.request_stop();
  for (const caf::actor_addr& worker : workers_)
    caf::anon_send_exit(worker, caf::exit_reason::user_shutdown);
}

template <class Actor>
Actor actor_crew::hire(Actor worker) {
  self_->monitor(worker);
  workers_.push_back(worker.address());
  return worker;
}

void actor_crew::hire_for_target(target_id on, address_book& book) {
  const target_parts& parts = parts_.targets[on];
  target_addresses& hands = book.targets[on];
  caf::actor_system& system = self_->system();
  const auto hire_sink = [&] {
    return hands.sinks.emplace_back(
        hire(spawn_sink(system, book_, on, hands.sinks.size(), parts.make_sink(*parts.tables))));
  };
  const std::size_t lanes = std::max<std::size_t>(parts.lanes, 1);
  for (std::size_t lane = 0; lane < lanes; ++lane) {
    hands.mailboxes.push_back(hire(spawn_mailbox(system, book_, on, lane)));
    hire_sink();
  }
  for (const table* destination : parts.tables->tables())
    book.tables[destination] = hire(spawn_table(system, book_, *destination, lanes));
  if (parts.checks)
    book.checkers.push_back(hire(spawn_checker(system, book_, *parts.checks, stop_.get_token())));
  // Connections of their own, so that checkpoints go on while a table is locked.
  hands.retries = parts.lanes > 0 ? hire_sink() : hands.sinks.front();
  hands.progress = parts.lanes > 0 ? hire_sink() : hands.sinks.front();
}

void actor_crew::poll(bool has_credit) {
  self_->send(book_->consumer, message::poll{has_credit});
}

void actor_crew::read(std::vector<reading> readings) {
  self_->send(book_->consumer, message::read{std::move(readings)});
}

void actor_crew::stop_reading(claim_ptr owner) {
  self_->send(book_->consumer, message::stop_reading{std::move(owner)});
}

void actor_crew::hand_back() {
  self_->send(book_->consumer, message::hand_back{});
}

void actor_crew::find_ends() {
  self_->send(book_->consumer, message::find_ends{});
}

void actor_crew::unpack(parcel arrival) {
  partition_actor& worker = partitions_[arrival.owner->partition];
  if (!worker)
    worker = hire(spawn_partition(self_->system(), book_, arrival.owner->partition, parts_));
  self_->send(worker, std::move(arrival));
}

void actor_crew::claim(target_id on, std::vector<claim_ptr> claims) {
  self_->send(book_->targets.at(on).progress, message::take_claims{std::move(claims)});
}

void actor_crew::save(target_id on, std::vector<claimed_progress> progress) {
  self_->send(book_->targets.at(on).progress, message::save{std::move(progress)});
}

void actor_crew::announce(node_report report) {
  const sink_actor& sink = book_->targets.at(report.target).progress;
  self_->send(sink, std::move(report));
}

void actor_crew::retry(target_id on, retry_scope scope) {
  self_->send(book_->targets.at(on).retries, std::move(scope));
}

void actor_crew::publish(checkpoint_map reached) {
  self_->send(book_->consumer, message::publish{reached});
  for (const checker_actor& checker : book_->checkers)
    self_->send(checker, message::publish{reached});
  self_->send(book_->recorder, message::publish{std::move(reached)});
}

void actor_crew::inform(const std::string& news) {
  spdlog::info(printable(news));
}

void actor_crew::alert(const diagnostic& problem) {
  spdlog::error(to_string(problem));
}

} // namespace penstock
