#include "migration/marker_probe.hpp"

#include "connectors/formats/formats.hpp"
#include "connectors/registry.hpp"
#include "core/gatekeeper.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <ranges>

namespace penstock {
namespace {

constexpr std::chrono::milliseconds poll_patience{100};

struct awaited {
  std::int64_t nonce = 0;
  std::unique_ptr<decoder> format;

  /// What a bad message means is for `run` to say.
  [[nodiscard]] bool is_in(std::string_view message, const sync_role& role) const {
    try {
      return std::ranges::any_of(format->decode(message), [&](const event& given) {
        return read_marker(given, *format, role).value_or(marker{}).nonce == nonce;
      });
    } catch (const failure&) {
      return false;
    }
  }
};

diagnostic too_many_partitions(const endpoint& source, std::size_t count) {
  return {source.location,
          fmt::format("source {} has {} partitions, and colouring needs one", source.name, count),
          "rows would not come between the markers of their transaction, and would echo",
          "publish its tables and `_penstock.markers` to one partition, or remove `echoes`"};
}

diagnostic unanswered(const job& plan, const std::vector<std::string>& partitions) {
  return {plan.streams.front().location,
          fmt::format("a test marker did not come back on {}", fmt::join(partitions, ", ")),
          "the job could not tell its own writes from the users'",
          "have the producer publish `_penstock.markers` of each source to every topic that has "
          "its rows; if it is only behind, wait, or raise `patience` under [sync]"};
}

} // namespace

std::vector<diagnostic> probe_markers(const job& plan) {
  const sync_config& terms = plan.sync.value();
  const auto input = open_source(plan);
  std::ignore = input->check();
  const extent_map before = input->extents();

  std::map<claim_ptr, awaited> open;
  std::vector<reading> readings;
  for (const endpoint& each : plan.sources) {
    extent_map own = before;
    std::erase_if(own, [&](const auto& entry) { return plan.source_of(entry.first) != each.name; });
    if (terms.role.colours && own.size() != 1)
      return {too_many_partitions(each, own.size())};
    const auto link = open_target(each, plan.name);
    link->prepare();
    const std::int64_t nonce =
        link->sync().publish(std::nullopt, plan.buckets(), own.size(), {}).value();
    for (const auto& [partition, offsets] : own) {
      const stream_config& stream = plan.stream_of(partition);
      readings.push_back({std::make_shared<const claim>(claim{partition}),
                          position{offsets.end},
                          {},
                          stream.max_message_bytes});
      open[readings.back().owner] = {nonce, make_decoder(stream)};
    }
  }

  input->read(std::move(readings));
  const auto deadline = std::chrono::steady_clock::now() + terms.patience;
  while (!open.empty() && std::chrono::steady_clock::now() < deadline) {
    for (const parcel& arrival : input->poll(true, poll_patience).parcels) {
      const auto found = open.find(arrival.owner);
      if (found != open.end() &&
          std::ranges::any_of(arrival.messages, [&](const parcel::message& entry) {
            return found->second.is_in(entry.payload, terms.role);
          })) {
        input->stop_reading(arrival.owner);
        open.erase(found);
      }
    }
  }

  std::vector<std::string> silent;
  for (const claim_ptr& owner : std::views::keys(open))
    silent.push_back(to_string(owner->partition));
  std::ranges::sort(silent);
  return silent.empty() ? std::vector<diagnostic>{} : std::vector{unanswered(plan, silent)};
}

} // namespace penstock
