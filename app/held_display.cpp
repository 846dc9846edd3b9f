#include "app/held_display.hpp"

#include "connectors/held_json.hpp"
#include "core/text.hpp"

#include <fmt/core.h>
#include <nlohmann/json.hpp>

namespace penstock {

json held_json(const std::string& target, const held_entry& held, const named_values& blocker) {
  return {{"id", held.id},
          {"table", to_string(held.table)},
          {"key", encode_values(held.key)},
          {"action", held.writes ? "write" : "delete"},
          {"row", encode_values(held.image)},
          {"reason", to_string(held.reason)},
          {"detail", held.detail},
          {"origin", held.origin},
          {"blocker", blocker.empty() ? json() : encode_values(blocker)},
          {"target", target}};
}

std::string held_text(const std::string& prefix, const held_entry& held,
                      const named_values& blocker) {
  std::string text =
      fmt::format("{:.12}  {}  {}\n  {:<9} {}\n  {:<9} {}\n", held.id,
                  printable(prefix + to_string(held.table)), to_text(encode_values(held.key)),
                  fmt::format("{}:", to_string(held.reason)), printable(held.detail),
                  held.writes ? "row:" : "delete:", to_text(encode_values(held.image)));
  if (!blocker.empty())
    text += fmt::format("  blocker:  {}\n", to_text(encode_values(blocker)));
  return text + fmt::format("  from:     {}\n", printable(held.origin));
}

} // namespace penstock
