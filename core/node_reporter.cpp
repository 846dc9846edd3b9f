#include "core/node_reporter.hpp"

#include <fmt/core.h>

namespace penstock {
namespace {

constexpr std::chrono::seconds idle_after{1};

} // namespace

void node_reporter::note(const arrivals& news, time_point now) {
  stream_trouble_ = news.trouble;
  if (news.assignment) {
    assigned_at_ = now;
    identity_.member = news.member;
  }
}

node_report node_reporter::report(const ledger& books, std::optional<blockage> trouble,
                                  time_point now) {
  assigned_at_ = assigned_at_.value_or(now); // It has had nothing since it started.
  if (!trouble)
    trouble = find_obstacle(books, now);
  node_report said = identity_;
  said.partitions = books.partitions();
  said.lasted = std::chrono::duration_cast<std::chrono::milliseconds>(
      now - (trouble ? trouble->since : *assigned_at_));
  if (trouble) {
    said.doing = activity::blocked;
    said.cause = trouble->what;
  } else if (!books.idle() || now < moved_at_ + idle_after) {
    said.doing = activity::running;
  }
  return said;
}

std::optional<blockage> node_reporter::find_obstacle(const ledger& books, time_point now) {
  std::string what = stream_trouble_;
  if (const auto halts = books.halts(); !halts.empty())
    what = fmt::format("{}: {}", halts.front().where, halts.front().what);
  if (what.empty()) {
    obstructed_at_.reset();
    return std::nullopt;
  }
  obstructed_at_ = obstructed_at_.value_or(now);
  return blockage{std::move(what), *obstructed_at_};
}

} // namespace penstock
