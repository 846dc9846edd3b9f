#include "connectors/partition_reader.hpp"

#include <fmt/core.h>

namespace penstock {
namespace {

constexpr std::chrono::seconds patience_for_messages{30};

} // namespace

void read_partition(source& input, reading wanted, const message_visitor& visit) {
  const claim_ptr owner = wanted.owner;
  input.read({std::move(wanted)});
  auto deadline = std::chrono::steady_clock::now() + patience_for_messages;
  for (bool goes_on = true; goes_on;) {
    if (std::chrono::steady_clock::now() > deadline)
      throw failure{{.where = to_string(owner->partition),
                     .what = fmt::format("no message came for {} s", patience_for_messages.count()),
                     .fix = "check the brokers"}};
    for (const parcel& arrival : input.poll(true, std::chrono::milliseconds{100}).parcels) {
      for (const parcel::message& entry : arrival.messages)
        goes_on = goes_on && visit(entry.at, entry.payload);
      if (goes_on && arrival.problem)
        throw failure{*arrival.problem};
      goes_on = goes_on && !arrival.at_end;
      deadline = std::chrono::steady_clock::now() + patience_for_messages;
    }
  }
  input.stop_reading(owner);
}

} // namespace penstock
