#include "app/stock_display.hpp"

#include "core/text.hpp"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <algorithm>
#include <array>
#include <ranges>

namespace penstock {
namespace {

constexpr std::size_t tables_in_text = 20;

std::string in_units(std::int64_t bytes) {
  constexpr std::array units{"kB", "MB", "GB", "TB"};
  double amount = static_cast<double>(bytes) / 1000;
  std::size_t unit = 0;
  for (; amount >= 1000 && unit + 1 < units.size(); ++unit)
    amount /= 1000;
  return fmt::format("{:.1f} {}", amount, units.at(unit));
}

std::string sizes_text(const stock& found) {
  std::vector<std::pair<std::int64_t, std::string>> largest;
  std::int64_t bytes = 0;
  for (const auto& [name, size] : found.tables) {
    largest.emplace_back(-size.bytes, name);
    bytes += size.bytes;
  }
  if (bytes == 0)
    return {};
  std::ranges::sort(largest);
  std::vector<std::vector<std::string>> lines{{"FROM", "ESTIMATED ROWS", "SIZE"}};
  for (const std::string& name : largest | std::views::take(tables_in_text) | std::views::values)
    lines.push_back(
        {name, std::to_string(found.tables.at(name).rows), in_units(found.tables.at(name).bytes)});
  return fmt::format("{}{} in {}\n\n", tabulate(lines), in_units(bytes),
                     count_of(std::ssize(found.tables), "source table"));
}

} // namespace

json stock_json(const stock& found) {
  json all{{"tables", json::array()}, {"unconverted", json::array()}, {"losses", json::array()}};
  for (const auto& [name, size] : found.tables)
    all["tables"].push_back({{"table", name}, {"rows", size.rows}, {"bytes", size.bytes}});
  for (const auto& [name, kind] : found.unconverted)
    all["unconverted"].push_back({{"kind", kind}, {"name", name}});
  for (const auto& [name, losses] : found.losses)
    for (const std::string& loss : losses)
      all["losses"].push_back({{"table", name}, {"what", loss}});
  return all;
}

std::string stock_text(const stock& found) {
  std::string text = sizes_text(found);
  if (!found.unconverted.empty())
    text += "not converted; make these by hand:\n";
  for (const auto& [name, kind] : found.unconverted)
    text += printable(fmt::format("  {} {}", kind, name)) + "\n";
  if (!found.losses.empty())
    text += fmt::format("{} would not arrive whole; `penstock schema create` says how\n",
                        count_of(std::ssize(found.losses), "table definition"));
  return found.unconverted.empty() && found.losses.empty() ? text : text + "\n";
}

} // namespace penstock
