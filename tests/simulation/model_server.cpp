#include "tests/simulation/model_server.hpp"

#include "tests/simulation/model_topic.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

namespace penstock::simulation {
namespace {

constexpr std::chrono::seconds longest_silence{3};

std::string spelled(const model_server::address& at,
                    const std::optional<model_server::record>& stored) {
  using space = model_server::space;
  if (at.first == space::tokens)
    return fmt::format("token {}={}", at.second, std::get<std::int64_t>(*stored));
  if (at.first == space::checkpoints)
    return fmt::format("checkpoint {}={}", at.second,
                       std::get<checkpoint>(*stored).resume_at.offset);
  if (at.first == space::owners)
    return fmt::format("owner {}={}", at.second, test::spelled(std::get<row>(*stored)));
  if (at.first == space::markers)
    return "markers " + encode(std::get<ownership>(*stored));
  const std::string_view key = row_key::parts_of(at.second).at(0).bytes();
  if (at.first == space::rows)
    return fmt::format("row {}={}", key, stored ? test::spelled(std::get<row>(*stored)) : "none");
  return fmt::format("{} {}={}", at.first == space::held ? "held" : "recheck", key,
                     stored ? test::spelled(std::get<held_row>(*stored).wanted) : "none");
}

} // namespace

std::shared_ptr<model_server::session> model_server::connect() {
  std::erase_if(sessions_, [](const auto& known) { return known->is_lost; });
  return sessions_.emplace_back(std::make_shared<session>());
}

bool model_server::try_lock(session& by, const address& at, bool exclusive) {
  for (const auto& other : sessions_) {
    const auto held = other->locks.find(at);
    if (other.get() == &by || held == other->locks.end() || (!exclusive && !held->second))
      continue;
    if (clock_->now() < other->heard_at + longest_silence)
      return false;
    drop(*other);
  }
  by.locks[at] = by.locks[at] || exclusive;
  return true;
}

bool model_server::exists(const address& at) const {
  return committed_.contains(at) || std::ranges::any_of(sessions_, [&](const auto& open) {
           return open->pending.contains(at);
         });
}

std::map<std::string, model_server::record> model_server::read(space within,
                                                               const session& by) const {
  std::map<std::string, record> seen;
  for (auto next = committed_.lower_bound({within, ""});
       next != committed_.end() && next->first.first == within; ++next)
    seen.emplace(next->first.second, next->second);
  for (const auto& [at, written] : by.pending) {
    if (at.first == within && written)
      seen.insert_or_assign(at.second, *written);
    else if (at.first == within)
      seen.erase(at.second);
  }
  return seen;
}

std::optional<model_server::record> model_server::find(const address& at) const {
  const auto found = committed_.find(at);
  return found == committed_.end() ? std::nullopt : std::optional{found->second};
}

checkpoint_map model_server::checkpoints() const {
  checkpoint_map stored;
  for (const auto& [key, point] : read(space::checkpoints))
    stored[partition_at(std::stoul(key))] = std::get<checkpoint>(point);
  return stored;
}

bool model_server::has_applied(const extent_map& ends) const {
  return has_passed(checkpoints(), ends) && read(space::held).empty() &&
         read(space::rechecks).empty();
}

void model_server::commit(session& by, bool is_user) {
  writes undo;
  std::string line = name_ + (is_user ? " commits for a user:" : " commits:");
  for (const auto& [at, written] : by.pending) {
    undo[at] = find(at);
    line += " [" + spelled(at, written) + "]";
  }
  const writes done = std::exchange(by.pending, {});
  apply(done);
  by.locks.clear();
  if (undo.empty())
    return;
  undo_log_.push_back(std::move(undo));
  clock_->trace(line);
  if (on_commit)
    on_commit(undo_log_.back(), done, is_user);
}

void model_server::drop(session& whose) {
  whose = {.is_lost = true};
}

void model_server::fail_over(std::size_t lost_commits) {
  lost_commits = std::min(lost_commits, undo_log_.size());
  clock_->trace(fmt::format("{} fails over, and loses {} commits", name_, lost_commits));
  for (const auto& open : sessions_)
    drop(*open);
  for (; lost_commits > 0; --lost_commits, undo_log_.pop_back())
    apply(undo_log_.back());
}

void model_server::apply(const writes& changes) {
  for (const auto& [at, written] : changes) {
    if (written)
      committed_.insert_or_assign(at, *written);
    else
      committed_.erase(at);
  }
}

} // namespace penstock::simulation
