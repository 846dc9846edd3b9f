#include "connectors/start_places.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace penstock {
namespace {

checkpoint_map at_edge(const extent_map& extents, std::int64_t extent::* edge) {
  checkpoint_map places;
  for (const auto& [partition, offsets] : extents)
    places[partition].resume_at.offset = offsets.*edge;
  return places;
}

checkpoint_map at_offsets(const start_point& wanted, const extent_map& among) {
  const auto refuse = [&](std::string what, std::string fix) {
    throw failure{{wanted.location, std::move(what), "nothing was changed", std::move(fix)}};
  };
  checkpoint_map places;
  for (const auto& given : wanted.offsets) {
    const auto found = std::ranges::find(among, given.first,
                                         [](const auto& entry) { return to_string(entry.first); });
    if (found == among.end())
      refuse(fmt::format("the job reads no partition {}", given.first),
             "write it as `penstock status` does: TOPIC:NUMBER, or a file's name");
    const auto [first, end] = found->second;
    if (given.second < first || given.second > end)
      refuse(fmt::format("{} has no offset {}", given.first, given.second),
             fmt::format("give one from {} to {}", first, end));
    places[found->first].resume_at.offset = given.second;
  }
  return places;
}

} // namespace

checkpoint_map find_places(const start_point& wanted, source& input, const extent_map& among) {
  switch (wanted.sort) {
  case start_point::kind::earliest:
    return at_edge(among, &extent::first);
  case start_point::kind::latest:
    return at_edge(among, &extent::end);
  case start_point::kind::offsets:
    return at_offsets(wanted, among);
  default:
    if (wanted.time > std::chrono::floor<std::chrono::milliseconds>(
                          std::chrono::system_clock::now().time_since_epoch()))
      throw failure{{wanted.location, "that time is in the future", "nothing was changed",
                     "check its date and its zone"}};
    extent_map since = input.extents_since(wanted.time);
    std::erase_if(since, [&](const auto& entry) { return !among.contains(entry.first); });
    return at_edge(since, &extent::first);
  }
}

} // namespace penstock
