#include "app/console/desk.hpp"

#include "core/text.hpp"

#include <fmt/core.h>
#include <spdlog/spdlog.h>

#include <utility>

namespace penstock {
namespace {

/// Each has connections of its own, and keeps one of the server's threads waiting.
constexpr int most_errands = 4;
constexpr std::int64_t most_messages_per_second = 1'000'000'000;

[[noreturn]] void refuse(std::string what, std::string fix) {
  throw failure{{.what = std::move(what), .effect = "nothing was changed", .fix = std::move(fix)}};
}

/// Joined to its option, a value cannot pass for another option.
std::vector<std::string> options_from(const json& request,
                                      std::initializer_list<std::string> names) {
  std::vector<std::string> options;
  for (const auto& [name, given] : request.items()) {
    const std::string text = given.is_string() ? given.get<std::string>() : given.dump();
    if (std::ranges::count(names, name) == 0 || text.empty() ||
        text.find('\0') != std::string::npos)
      refuse(fmt::format("this request takes no `{}`, or not such a one", name),
             "see the manual's page on the console");
    options.push_back(fmt::format("--{}={}", name, text));
  }
  return options;
}

} // namespace

desk::desk(const invocation& job, const std::shared_ptr<node_panel>& node)
    : job_{job}, node_{node}, watcher_{job, node},
      editor_{job.job_file, node != nullptr, std::bind_front(&desk::run, this)} {
  add_reports();
  add_controls();
  add_comparison();
  add_editor();
}

void desk::close() {
  is_closing_ = true;
  const std::scoped_lock guard{comparing_};
  comparison_.reset();
}

invocation desk::current() const {
  return node_ ? job_ : invocation{.job_file = job_.job_file, .text = editor_.text()};
}

json desk::run(const invocation& on, const std::vector<std::string>& words,
               const std::vector<std::string>& options) {
  const std::unique_ptr<std::atomic<int>, decltype([](auto* count) { --*count; })> counted{
      &errands_};
  if (++errands_ > most_errands)
    refuse(fmt::format("{} commands are running for the console already", most_errands),
           "try again in a moment");
  return errand{on, words, options}.await([this] { return !is_closing_; });
}

void desk::add_reports() {
  actions_["GET /api/live"] = [this](const json&) { return watcher_.read(); };
  for (const char* name : {"status", "check", "discover"})
    actions_[fmt::format("GET /api/{}", name)] = [this, name](const json& query) {
      return run(current(), {name}, options_from(query, {}));
    };
  actions_["GET /api/inspect"] = [this](const json& query) {
    return run(current(), {"inspect"},
               options_from(query, {"topic", "partition", "offset", "count"}));
  };
  actions_["GET /api/cutover"] = [this](const json&) {
    return run(current(), {"cutover"}, {"--history"});
  };
  actions_["GET /api/replay"] = [this](const json& query) {
    return run(current(), {"replay", "compare"}, options_from(query, {"owner", "top"}));
  };
  actions_["GET /api/held"] = [this](const json& query) {
    return run(current(), {"held", "list"},
               options_from(query, {"target", "table", "id", "limit"}));
  };
}

void desk::add_controls() {
  const auto change_held = [this](const char* how, const std::vector<std::string>& options) {
    spdlog::info("the console runs `held {}`", how);
    json result = run(current(), {"held", how}, options);
    watcher_.hurry();
    return result;
  };
  actions_["POST /api/held/retry"] = [=](const json&) { return change_held("retry", {}); };
  actions_["POST /api/held/drop"] = [=](json request) {
    const bool applies = request.value("apply", false);
    request.erase("apply");
    std::vector<std::string> options = options_from(request, {"target", "table", "id"});
    if (!request.contains("id"))
      refuse("the console drops one row at a time", "give its `id`");
    if (applies)
      options.emplace_back("--apply");
    return change_held("drop", options);
  };

  actions_["POST /api/pause"] = [this](const json&) {
    return turn_valve([](auto& valve) { valve.is_paused = true; });
  };
  actions_["POST /api/resume"] = [this](const json&) {
    return turn_valve([](auto& valve) { valve.is_paused = false; });
  };
  actions_["POST /api/throttle"] = [this](const json& request) {
    const json& rate = request.at("messages_per_second");
    if (!rate.is_null() &&
        (!rate.is_number_integer() || rate < 1 || rate > most_messages_per_second))
      refuse("`messages_per_second` is not a whole number above zero",
             "give one, or null for no limit");
    return turn_valve([&](auto& valve) {
      valve.messages_per_second =
          rate.is_null() ? std::nullopt : std::optional{rate.get<std::int64_t>()};
    });
  };
}

json desk::turn_valve(const std::function<void(intake_valve::setting&)>& turn) {
  if (!node_)
    refuse("this console runs no node",
           "use the console of the node itself, which `http` in its job file starts");
  intake_valve::setting valve = node_->intake().valve();
  turn(valve);
  node_->intake().set_valve(valve);
  spdlog::info("the console has this node {}, with {}", valve.is_paused ? "paused" : "reading",
               valve.messages_per_second
                   ? fmt::format("a limit of {} messages a second", *valve.messages_per_second)
                   : "no limit");
  return node_->read();
}

json desk::read_comparison() {
  if (comparison_ && comparison_->has_ended()) {
    last_comparison_ = std::exchange(comparison_, nullptr)->result();
    watcher_.hurry();
  }
  return {{"running", comparison_ != nullptr},
          {"progress", comparison_ ? comparison_->progress() : json()},
          {"result", last_comparison_}};
}

void desk::add_comparison() {
  actions_["GET /api/verify"] = [this](const json&) {
    const std::scoped_lock guard{comparing_};
    return read_comparison();
  };
  actions_["POST /api/verify"] = [this](const json& request) {
    const std::string scope = request.value("scope", "all");
    if (scope != "all" && scope != "changed" && scope != "known" && scope != "resume")
      refuse("there is no such `scope`", "give all, changed, known or resume");
    const std::scoped_lock guard{comparing_};
    if (read_comparison().at("running") || is_closing_)
      refuse("a comparison is running", "wait for it, or stop it");
    last_comparison_ = {};
    comparison_ = std::make_unique<errand>(current(), std::vector<std::string>{"verify"},
                                           std::vector(scope == "all" ? 0 : 1, "--" + scope));
    return read_comparison();
  };
  actions_["POST /api/verify/stop"] = [this](const json&) {
    const std::scoped_lock guard{comparing_};
    comparison_.reset();
    return read_comparison();
  };
}

void desk::add_editor() {
  actions_["GET /api/job"] = [this](const json&) { return editor_.load(); };
  actions_["POST /api/job/discover"] = [this](const json& request) {
    return editor_.discover(request);
  };
  actions_["POST /api/job/check"] = [this](const json& request) {
    return editor_.try_out(request, {"check"});
  };
  actions_["POST /api/job/preview"] = [this](const json& request) {
    return editor_.try_out(request, {"inspect"}, {"--count=3"});
  };
  actions_["POST /api/job/tables"] = [this](const json& request) {
    return editor_.try_out(
        request, {"schema", "create"},
        std::vector<std::string>(request.value("apply", false) ? 1 : 0, "--apply"));
  };
  actions_["POST /api/job/save"] = [this](const json& request) {
    json result = editor_.save(request);
    if (result.at("saved") && !node_)
      watcher_.hurry(editor_.text());
    return result;
  };
}

} // namespace penstock
