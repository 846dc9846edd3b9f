#include "core/misplacement.hpp"

#include "core/diagnostic.hpp"
#include "core/text.hpp"

namespace penstock {

bool is_misplaced(const rule& by, const table_schema& in, const row& stored) {
  const auto columns = by.shards ? by.columns_for(by.shards->formula, in) : std::nullopt;
  if (!columns)
    return false;
  std::vector<value> inputs;
  for (const std::size_t index : *columns)
    inputs.push_back(stored[index]);
  try {
    const auto place = by.destination(by.from, by.shards->find(inputs));
    // Not every target has databases, or minds letter case.
    return !place || !glob_matches({in.name.database.empty() ? "" : ascii_lower(place->database),
                                    ascii_lower(place->table)},
                                   {ascii_lower(in.name.database), ascii_lower(in.name.table)});
  } catch (const failure&) {
    return true;
  }
}

} // namespace penstock
