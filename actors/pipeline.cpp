#include "actors/pipeline.hpp"

#include "actors/spawn.hpp"

#include <caf/actor_system_config.hpp>
#include <caf/send.hpp>

#include <future>
#include <thread>

namespace penstock {
namespace {

constexpr std::chrono::seconds patience_for_actors{6};

struct quiet_config : caf::actor_system_config {
  quiet_config() {
    // The default, work stealing, polls even when idle.
    set("scheduler.policy", caf::atom("sharing"));
    set("scheduler.max-threads", std::max(2U, std::thread::hardware_concurrency()));
    set("logger.file-verbosity", caf::atom("quiet"));
  }
};

/// Has a thread to itself, since CAF must end on the thread that started it, and may take for ever.
void host_actors(pipeline_parts parts, const std::shared_ptr<status_board>& board,
                 std::promise<coordinator_actor> started, std::future<void> let_go) {
  const auto targets = parts.targets; // Batches point into the catalogs, which outlive the actors.
  quiet_config config;
  caf::actor_system system{config};
  started.set_value(spawn_coordinator(system, std::move(parts), board));
  let_go.wait();
}

} // namespace

struct pipeline::runtime {
  std::shared_ptr<status_board> board = std::make_shared<status_board>();
  coordinator_actor coordinator;
  std::promise<void> let_go;
  std::future<void> ended;
};

pipeline::pipeline(pipeline_parts parts) : runtime_{std::make_unique<runtime>()} {
  std::promise<coordinator_actor> started;
  std::future<coordinator_actor> coordinator = started.get_future();
  std::packaged_task host{host_actors};
  runtime_->ended = host.get_future();
  std::thread{std::move(host), std::move(parts), runtime_->board, std::move(started),
              runtime_->let_go.get_future()}
      .detach();
  runtime_->coordinator = coordinator.get();
}

pipeline::~pipeline() {
  if (runtime_->coordinator)
    close();
}

bool pipeline::close() {
  caf::anon_send_exit(std::exchange(runtime_->coordinator, nullptr),
                      caf::exit_reason::user_shutdown);
  runtime_->let_go.set_value();
  return runtime_->ended.wait_for(patience_for_actors) == std::future_status::ready;
}

void pipeline::stop() {
  caf::anon_send(runtime_->coordinator, message::stop{});
}

void pipeline::abort(diagnostic reason) {
  caf::anon_send(runtime_->coordinator, std::move(reason));
}

run_status pipeline::wait(std::chrono::milliseconds patience) {
  return runtime_->board->wait(patience);
}

} // namespace penstock
