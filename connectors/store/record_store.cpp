#include "connectors/store/record_store.hpp"

#include <algorithm>
#include <ranges>
#include <utility>

namespace penstock {
namespace {

constexpr std::size_t page_records = 2000;

} // namespace

std::vector<record> record_store::list_all(const std::string& prefix, bool wants_texts) {
  std::vector<record> all;
  for (bool has_more = true; has_more;) {
    std::vector<record> page =
        list(prefix, all.empty() ? "" : all.back().id, page_records, wants_texts);
    has_more = page.size() == page_records;
    std::ranges::move(page, std::back_inserter(all));
  }
  return all;
}

void record_store::overwrite(std::vector<record> records) {
  while (!records.empty()) {
    const auto ids = records | std::views::transform(&record::id);
    const std::vector<record> present = read(std::vector(ids.begin(), ids.end()));
    for (std::size_t index = 0; index < records.size(); ++index)
      records[index].tag = present[index].tag;
    const std::vector<bool> done = swap(records);
    std::vector<record> left;
    for (std::size_t index = 0; index < records.size(); ++index)
      if (!done[index])
        left.push_back(std::move(records[index]));
    records = std::move(left);
  }
}

} // namespace penstock
