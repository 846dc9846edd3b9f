#include "core/filter.hpp"

#include "core/text.hpp"

#include <algorithm>

namespace penstock {
namespace {

template <class Cells>
auto find_cell(Cells& cells, std::string_view name) {
  return std::ranges::find_if(
      cells, [&](const auto& each) { return equal_ignoring_case(each.name, name); });
}

} // namespace

value draft_row::cell::get() const {
  if (bytes)
    return value{*bytes};
  return is_known ? value::null() : value{};
}

value draft_row::operator[](std::string_view name) const {
  const auto found = find_cell(cells, name);
  return found == cells.end() ? value{} : found->get();
}

void draft_row::set(std::string_view name, value given) {
  cell made{std::string{name},
            given.is_present() ? std::optional<std::string>{given.bytes()} : std::nullopt,
            given.is_known()};
  if (const auto found = find_cell(cells, name); found != cells.end())
    *found = std::move(made);
  else
    cells.push_back(std::move(made));
}

std::optional<draft_row::cell> draft_row::take(std::string_view name) {
  const auto found = find_cell(cells, name);
  if (found == cells.end())
    return std::nullopt;
  cell taken = std::move(*found);
  cells.erase(found);
  return taken;
}

column_fate follow(std::span<const filter> filters, std::string_view source_column) {
  column_fate fate{source_column};
  for (const filter& step : filters) {
    const std::string_view name = *fate.name;
    fate.is_replaced = fate.is_replaced || find_cell(step.products, name) != step.products.end();
    for (const auto& [old_name, new_name] : step.renames)
      if (equal_ignoring_case(old_name, name))
        fate.name = new_name;
    if (!fate.name)
      break;
  }
  return fate;
}

std::vector<column> products_of(std::span<const filter> filters) {
  std::vector<column> all;
  for (std::size_t index = 0; index < filters.size(); ++index) {
    for (column made : filters[index].products) {
      // One that a later filter replaces is that filter's.
      if (const column_fate fate = follow(filters.subspan(index + 1), made.name);
          fate.name && !fate.is_replaced) {
        made.name = std::string{*fate.name};
        all.push_back(std::move(made));
      }
    }
  }
  return all;
}

} // namespace penstock
