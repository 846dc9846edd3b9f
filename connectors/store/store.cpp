#include "connectors/store/store.hpp"

#include <fmt/format.h>

namespace penstock {

std::vector<std::optional<row>> store::look(const table& of, std::span<const row_key> keys) {
  std::vector<std::optional<row>> seen;
  for (stored_row& each : read(of, keys))
    seen.push_back(each.is_hidden ? std::nullopt : std::move(each.image));
  return seen;
}

row_key key_spelled(const table& of, std::string_view id, std::string_view name) {
  if (auto key = of.layout->find_key(of, id, name))
    return std::move(*key);
  throw failure{
      {.what = fmt::format("{} has a row whose id no key of the table gives", to_string(of.name)),
       .effect = "it cannot be compared",
       .fix = "give the job an index or table of its own, or correct `row_key`"}};
}

} // namespace penstock
