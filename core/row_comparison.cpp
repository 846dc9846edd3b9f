#include "core/row_comparison.hpp"

#include "core/canonical.hpp"
#include "core/json_form.hpp"
#include "core/text.hpp"

#include <cmath>

namespace penstock {
namespace {

/// Whether its values have spare zeros, which a producer writes and a text column keeps.
bool has_fraction(const column& slot) {
  return slot.type == column_type::decimal || slot.type == column_type::real ||
         slot.type >= column_type::time;
}

bool is_same(const column& from, const column& to, value source, value target, double tolerance) {
  if (source == target || !source.is_known())
    return true;
  if (!source.is_present() || !target.is_present())
    return false;
  if (from.type == column_type::json || to.type == column_type::json) {
    const auto document = json_form(source.bytes());
    return document && document == json_form(target.bytes());
  }
  if (tolerance > 0 && (from.type == column_type::real || to.type == column_type::real)) {
    const auto one = parse_number<double>(source.bytes());
    const auto other = parse_number<double>(target.bytes());
    return one && other && std::abs(*one - *other) <= tolerance;
  }
  std::string scratch;
  return to.type == column_type::text && has_fraction(from) &&
         canonical(from, target, scratch) == source;
}

void mix(std::size_t& digest, value cell) {
  digest = (digest * 31) + (cell.is_present() ? text_hash{}(cell.bytes()) : 1);
}

mismatch compare_images(const row_comparison& terms, const row& source, const row& target) {
  mismatch found;
  for (const auto& [index, origin] : terms.columns) {
    if (is_same(origin, terms.destination->columns[index], source[index], target[index],
                terms.float_tolerance))
      continue;
    found.columns.push_back(index);
    mix(found.digest, source[index]);
    mix(found.digest, target[index]);
  }
  return found;
}

} // namespace

std::vector<mismatch> row_comparison::compare(const origin::rows& source,
                                              const origin::rows& target) const {
  std::vector<mismatch> found;
  auto ours = source.begin();
  auto theirs = target.begin();
  while (ours != source.end() || theirs != target.end()) {
    const bool source_first =
        theirs == target.end() || (ours != source.end() && ours->first < theirs->first);
    const row_key& key = source_first ? ours->first : theirs->first;
    const auto take = [&](auto& next, const origin::rows& all) {
      int count = 0;
      for (; next != all.end() && next->first == key; ++next)
        ++count;
      return count;
    };
    const int in_source = take(ours, source);
    const int in_target = take(theirs, target);

    if (in_source > 1 || in_target > 1) {
      found.push_back({key, verdict::duplicated});
    } else if (in_source != in_target) {
      if (in_source == 1 ? operations.inserts : operations.deletes)
        found.push_back({key, in_source == 1 ? verdict::missing : verdict::extra});
    } else if (operations.updates) {
      mismatch both =
          compare_images(*this, std::prev(ours)->second.image, std::prev(theirs)->second.image);
      if (!both.columns.empty() || std::prev(ours)->second.fault)
        found.emplace_back(std::move(both)).key = key;
    }
  }
  for (mismatch& each : found)
    each.destination = destination;
  return found;
}

} // namespace penstock
