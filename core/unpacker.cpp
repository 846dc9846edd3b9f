#include "core/unpacker.hpp"

#include "core/ddl_review.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <iterator>

namespace penstock {
namespace {

const char* effect_of(const halt& stop) {
  if (stop.stops_job)
    return "the job stops here";
  return stop.awaits_target ? "the partition waits here until the target fits"
                            : "the partition stops here";
}

void locate(halt& stop, const partition_id& partition, position at) {
  stop.at = at;
  stop.problem.where = message_location(partition, at.offset);
  stop.problem.effect =
      fmt::format("{}; its checkpoint stays before this message", effect_of(stop));
  stop.problem.fix += fmt::format(" (to pass over the message, run with --skip {})",
                                  message_address(partition, at.offset));
}

/// Another thread wrote the messages, so they are not in this core's cache.
void prefetch(std::string_view payload) {
  constexpr std::size_t line_bytes = 64;
  constexpr std::size_t most_bytes = 4096;
  for (std::size_t at = 0; at < std::min(payload.size(), most_bytes); at += line_bytes)
    __builtin_prefetch(&payload[at]);
}

} // namespace

unpacker::unpacker(const std::vector<const catalog*>& tables, std::unique_ptr<decoder> format,
                   message_terms terms)
    : format_{std::move(format)}, terms_{std::move(terms)} {
  for (const catalog* of_one_target : tables)
    routers_.emplace_back(*of_one_target, terms_.source);
}

unpacker::contents unpacker::unpack(const parcel& given) {
  contents result{.summary = {.owner = given.owner,
                              .parcel = given.id,
                              .changes = std::vector<std::int64_t>(routers_.size()),
                              .added_bytes = -given.cost_bytes()}};
  if (given.owner == halted_under_)
    return result;

  if (terms_.sync && std::exchange(kept_under_, given.owner) != given.owner)
    keeper_.emplace(*terms_.sync, given.first_gate);
  unpack_messages(given, result);
  if (keeper_)
    result.summary.passage = keeper_->now();
  if (!result.summary.halted && given.problem)
    result.summary.halted = {
        .at = given.next, .problem = *given.problem, .stops_job = given.has_gap};
  if (result.summary.halted)
    halted_under_ = given.owner;
  else
    note_coverage(given, result);

  for (auto& [destination, changes] : std::exchange(by_table_, {}))
    result.batches.push_back({.destination = destination, .changes = std::move(changes)});
  for (router& each : routers_)
    std::ranges::move(each.take_notices(), std::back_inserter(result.summary.notices));
  std::ranges::move(std::exchange(notices_, {}), std::back_inserter(result.summary.notices));
  return result;
}

void unpacker::note_coverage(const parcel& given, contents& result) {
  auto [earlier, from] = std::exchange(reached_, {given.owner, given.next});
  if (earlier != given.owner)
    from = given.messages.empty() ? given.next : given.messages.front().at;
  if (!result.skipped.empty() || from.offset == given.next.offset)
    return;
  result.covered.resize(routers_.size());
  for (target_id on = 0; on < routers_.size(); ++on)
    if (given.floors.empty() || from.offset >= given.floors[on])
      result.covered[on] = {from, given.next};
}

void unpacker::unpack_messages(const parcel& given, contents& result) {
  for (const parcel::message& entry : given.messages) {
    if (&entry != &given.messages.back())
      prefetch(std::next(&entry)->payload);
    const gate earlier = keeper_ ? keeper_->now() : gate{};
    if (auto stop = route_message(given, entry)) {
      if (keeper_)
        keeper_->go_back_to(earlier);
      auto address = message_address(given.owner->partition, entry.at.offset);
      if (!terms_.skips.contains(address)) {
        locate(*stop, given.owner->partition, entry.at);
        result.summary.halted = std::move(stop);
        return;
      }
      if (entry.payload.size() > terms_.max_bytes)
        notices_.push_back(
            fmt::format("{} is past `max_message_mb`, so only its start is kept", address));
      result.skipped.push_back({std::move(address), entry.payload});
      routed_.clear();
      filtered_ = 1;
    }
    add_routed(given, entry.at.offset, result);
  }
}

std::optional<halt> unpacker::route_message(const parcel& given, const parcel::message& entry) {
  routed_.clear();
  filtered_ = 0;
  target_id on = 0;
  try {
    if (entry.payload.size() > terms_.max_bytes)
      bad_message(fmt::format("the message is larger than {} MiB", terms_.max_bytes >> 20U),
                  "raise `max_message_mb` under [stream]");
    for (const event& next : format_->decode(entry.payload)) {
      const std::size_t routed_before = routed_.size();
      if (keeper_)
        keeper_->note(next, *format_, entry.at.offset);
      // A replay on a target that is past it could undo a recheck which is finished there.
      for (on = 0; on < routers_.size(); ++on)
        if (given.floors.empty() || entry.at.offset >= given.floors[on])
          route_event(next, routers_[on]);
      filtered_ += routed_.size() == routed_before ? 1 : 0;
    }
  } catch (const unfit_target& unfit) {
    return halt{.problem = routers_[on].tables().attributed(unfit.problem()),
                .stops_job = !unfit.statements().empty(),
                .awaits_target = true,
                .statements = unfit.statements(),
                .unfit = on};
  } catch (const lost_rows& lost) {
    return halt{.problem = lost.problem(), .stops_job = true};
  } catch (const failure& bad) {
    return halt{.problem = bad.problem()};
  }
  return std::nullopt;
}

void unpacker::route_event(const event& given, router& to) {
  if (!given.has_row())
    std::ranges::move(review_event(to.tables(), given, format_->reliance(), terms_.source),
                      std::back_inserter(notices_));
  else if (keeper_)
    route_owned(given, to, *keeper_);
  else if (to.wants(given))
    to.route(given, *format_, routed_);
}

void unpacker::route_owned(const event& given, router& to, gatekeeper& keeper) {
  if (!to.wants(given))
    return;
  const auto [terms, rows, later_rows] = to.find_buckets(given, *format_);
  // Buckets go by their markers alone: a producer that repeats itself must repeat the echoes too.
  const bool is_coloured = keeper.now().is_coloured;
  if (is_coloured && terms->owner != tenure::by_bucket)
    return;
  const gatekeeper::ruling decided = keeper.judge(*terms, rows);
  if (decided == gatekeeper::ruling::foreign) {
    if (is_coloured || !terms_.sync.value().colours) // Then it is most likely an echo.
      return;
    std::string notice =
        fmt::format("a conflict: {}.{} was written on the side that does not own the row, which is "
                    "not applied; `penstock verify` of the other job lists such rows",
                    given.database, given.table);
    if (std::ranges::count(notices_, notice) == 0)
      notices_.push_back(std::move(notice));
    return;
  }
  const std::size_t first = routed_.size();
  to.route(given, *format_, routed_);
  if (decided == gatekeeper::ruling::applies && keeper.judge(*terms, later_rows) == decided)
    return;
  // Writing it could undo a write on the other side, and dropping it would lose it after an abort.
  for (auto& [destination, entry] : std::span{routed_}.subspan(first)) {
    entry.overtaken = entry.wanted.image;
    entry.wanted.removes = entry.wanted.writes = false;
    entry.needs_recheck = true;
  }
}

void unpacker::add_routed(const parcel& given, std::int64_t offset, contents& result) {
  manifest& summary = result.summary;
  summary.counts.read += filtered_ + std::ssize(routed_);
  summary.counts.filtered += filtered_;
  for (auto& [destination, entry] : routed_) {
    ++summary.changes[destination->home];
    entry.owner = given.owner;
    entry.parcel = given.id;
    entry.offset = offset;
    entry.whole_offset = entry.wanted.stands_alone() ? offset : no_offset;
    summary.added_bytes += entry.cost_bytes();
    by_table_[destination].push_back(std::move(entry));
  }
}

} // namespace penstock
