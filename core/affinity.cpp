#include "core/affinity.hpp"

#include "core/text.hpp"

#include <absl/hash/hash.h>

#include <algorithm>

namespace penstock {
namespace {

std::uint32_t hint(const unique_key& index, std::size_t slot, std::span<const value> cells) {
  std::size_t hash = slot;
  for (const key_part& part : index.parts) {
    if (!cells[part.column].is_present())
      return 0;
    std::string_view bytes = cells[part.column].bytes();
    if (part.prefix > 0)
      bytes = bytes.substr(0, part.prefix);
    hash = part.collation.empty() ? absl::HashOf(hash, text_hash{}(bytes))
                                  : absl::HashOf(hash, ascii_lower(without_trailing(' ', bytes)));
  }
  return static_cast<std::uint32_t>(hash) | 1U;
}

} // namespace

unique_hints hint_unique_values(const table& destination, std::span<const value> cells) {
  unique_hints hints{};
  const auto& contested = destination.contested();
  for (std::size_t slot = 0; slot < std::min(hints.size(), contested.size()); ++slot)
    hints.at(slot) = hint(destination.unique_keys[contested[slot]], slot, cells);
  // Any two changes may collide on it, so all keep their order, in one lane at a time.
  if (destination.has_opaque_key())
    hints.back() = 1;
  return hints;
}

void key_set::add(const change& entry) {
  hashes_.insert(absl::HashOf(entry.key.bytes()));
  add_values(entry);
}

void key_set::add_values(const change& entry) {
  for (const unique_hints& hints : {entry.released, entry.taken})
    for (const std::uint32_t hash : hints)
      if (hash != 0)
        hashes_.insert(hash);
}

bool key_set::has_row_of(const change& entry) const {
  return hashes_.contains(absl::HashOf(entry.key.bytes()));
}

bool key_set::overlaps(const change& entry) const {
  if (hashes_.empty())
    return false;
  const auto is_member = [&](std::uint32_t hash) { return hash != 0 && hashes_.contains(hash); };
  return has_row_of(entry) || std::ranges::any_of(entry.released, is_member) ||
         std::ranges::any_of(entry.taken, is_member);
}

} // namespace penstock
