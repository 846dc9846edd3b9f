#include "core/gatekeeper.hpp"

#include "core/diagnostic.hpp"
#include "core/text.hpp"
#include <algorithm>
#include <fmt/format.h>

namespace penstock {
namespace {

std::string read_cell(const event& given, decoder& format, const column& slot) {
  for (const std::span<const field> image : {given.after, given.before}) {
    const auto sent = std::ranges::find_if(
        image, [&](const field& each) { return equal_ignoring_case(each.name, slot.name); });
    std::string scratch;
    if (sent != image.end())
      if (const value cell = format.read(*sent, slot, scratch); cell.is_present())
        return std::string{cell.bytes()};
  }
  bad_message(fmt::format("a marker lacks its column {}", slot.name),
              "have the producer send whole rows of _penstock.markers");
}

} // namespace

std::optional<marker> read_marker(const event& given, decoder& format, const sync_role& of) {
  if (!given.has_row() || given.database != own_database || given.table != "markers")
    return std::nullopt;
  const auto text = [&](const char* name) { return read_cell(given, format, {.name = name}); };
  const auto number = [&](const char* name) {
    const column slot{.name = name, .type = column_type::integer, .width = 64};
    const auto parsed = parse_number<std::int64_t>(read_cell(given, format, slot));
    if (!parsed)
      bad_message(fmt::format("a marker's {} is no whole number", name),
                  "check which producer wrote the message");
    return *parsed;
  };
  if (text("job") != of.pair || text("side") != to_string(of.side))
    return std::nullopt;
  marker found{.slot = number("slot"), .is_removed = given.action == event::kind::remove};
  if (found.slot >= 0 && !found.is_removed)
    found = {found.slot, false, number("epoch"), number("nonce"), text("record")};
  return found;
}

void gatekeeper::note(const event& given, decoder& format, std::int64_t offset) {
  const auto found = read_marker(given, format, source_);
  if (found && found->slot < 0)
    gate_.is_coloured = source_.colours && !found->is_removed;
  if (!found || found->epoch <= gate_.epoch())
    return;
  auto said = std::make_shared<const ownership>(decode_ownership(found->record));
  if (!said->is_like(gate_.state()))
    gate_ = {.since = offset + 1};
  gate_.said = std::move(said);
}

gatekeeper::ruling gatekeeper::judge(const bucketing& terms, const bucket& rows) {
  if (!terms.is_owned_by(source_.side, rows, gate_.state()))
    return ruling::foreign;
  if (terms.owner != tenure::by_bucket || !gate_.state().paused.contains(rows))
    return ruling::applies;
  gate_.has_strays = true;
  return ruling::stray;
}

} // namespace penstock
