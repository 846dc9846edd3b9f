#include "migration/change_feed.hpp"

#include "connectors/formats/formats.hpp"
#include "connectors/registry.hpp"
#include "core/ddl_review.hpp"
#include "state/shadow_log.hpp"

#include <fmt/core.h>

namespace penstock {
namespace {

constexpr std::chrono::milliseconds poll_patience{100};
constexpr std::chrono::seconds longest_silence{30};

/// Unlike a run, it goes on past a message that it cannot read.
class key_reader {
public:
  key_reader(const stream_config& stream, const catalog& tables, const std::string& source)
      : format_{make_decoder(stream)}, source_{source}, router_{tables, source} {}

  key_news read(const parcel& given, const stretch& wanted) {
    key_news news{given.owner->partition, given.at_end || given.has_gap ? wanted.to : given.next};
    if (given.has_gap)
      news.gap = "the stream no longer has some of its messages";
    else if (given.problem)
      throw failure{*given.problem};
    for (const parcel::message& entry : given.messages) {
      try {
        route(entry.payload, news);
      } catch (const failure&) {
        news.gap = fmt::format("its message at offset {} does not give its keys", entry.at.offset);
      }
    }
    for (router::routed& each : std::exchange(changes_, {}))
      news.keys.emplace_back(each.destination, std::move(each.entry.key));
    return news;
  }

private:
  void route(std::string_view message, key_news& news) {
    for (const event& next : format_->decode(message)) {
      const std::size_t first = changes_.size();
      if (!next.has_row())
        review(next);
      else if (router_.wants(next))
        router_.route(next, *format_, changes_);
      for (const router::routed& each : std::span{changes_}.subspan(first))
        news.routes.emplace(each.destination, table_name{std::string{next.database},
                                                         std::string{next.table}, source_});
    }
  }

  /// Throws for a statement that changed rows without naming them.
  void review(const event& given) {
    try {
      std::ignore = review_event(router_.tables(), given, format_->reliance(), source_);
    } catch (const unfit_target&) { // NOLINT(bugprone-empty-catch): the tables have changed since.
    }
  }

  std::unique_ptr<decoder> format_;
  std::string source_;
  router router_;
  std::vector<router::routed> changes_;
};

} // namespace

source& change_feed::input() {
  if (!input_) {
    auto opened = open_source(*plan_);
    for (const diagnostic& problem : opened->check())
      if (problem.level == severity::error)
        throw failure{problem};
    input_ = std::move(opened);
  }
  return *input_;
}

void change_feed::recall(stretch_map wanted, const pace& time, const visitor& visit) {
  const shadow_codec codec{*tables_};
  const shadow_reader logs{plan_->state_dir};
  for (auto& entry : wanted)
    entry.second.from = logs.follow(codec, entry.first, entry.second,
                                    [&](const std::vector<changed_key>& keys, position reached) {
                                      time.check();
                                      visit({entry.first, reached, keys});
                                    });
  read(wanted, time, visit);
}

void change_feed::read(const stretch_map& wanted, const pace& time, const visitor& visit) {
  std::map<claim_ptr, key_reader> unfinished;
  std::vector<reading> readings;
  for (const auto& [partition, part] : wanted) {
    if (part.from.offset >= part.to.offset)
      continue;
    const auto owner = std::make_shared<const claim>(claim{partition});
    unfinished.try_emplace(owner, plan_->stream_of(partition), *tables_,
                           plan_->source_of(partition));
    readings.push_back({.owner = owner,
                        .from = part.from.offset == 0 ? position{} : part.from,
                        .end = part.to.offset,
                        .max_message_bytes = plan_->stream_of(partition).max_message_bytes});
  }
  if (readings.empty())
    return;
  input().read(std::move(readings));
  for (auto heard_at = pace::clock::now(); !unfinished.empty(); time.check()) {
    for (const parcel& arrival : input().poll(true, poll_patience).parcels) {
      const auto reader = unfinished.find(arrival.owner);
      if (reader == unfinished.end())
        continue;
      visit(reader->second.read(arrival, wanted.at(arrival.owner->partition)));
      if (arrival.at_end || arrival.has_gap)
        unfinished.erase(reader);
      heard_at = pace::clock::now();
    }
    if (pace::clock::now() > heard_at + longest_silence)
      throw failure{
          {.what = fmt::format("the stream gave nothing for {} s", longest_silence.count()),
           .effect = "it is not known which keys have changed",
           .fix = "run it again once the brokers answer"}};
  }
}

} // namespace penstock
