#pragma once

#include "core/edit.hpp"
#include "core/parcel.hpp"
#include "core/partition.hpp"
#include "core/row_key.hpp"
#include "core/schema.hpp"

#include <array>
#include <cstdint>
#include <vector>

namespace penstock {

/// Hashes of a row's first few unique values; zero for none. Only a hint, for keeping related
/// changes in order: the write protocol is right without it.
using unique_hints = std::array<std::uint32_t, 4>;

/// An edit on its way to the target.
struct change {
  row_key key;
  edit wanted;
  unique_hints released{};
  unique_hints taken{};

  /// The stream cannot vouch for the result, so the source is to be asked later.
  bool needs_recheck = false;
  /// For that recheck's record: what was to be written, and is not.
  row overtaken;

  /// Null for a repair.
  claim_ptr owner;
  /// Stays unsettled until this change is. After merging, it is that of the earliest message.
  parcel_id parcel = 0;
  /// That of the latest message.
  std::int64_t offset = 0;
  /// That of the latest message whose edit `stands_alone`, if there is one.
  std::int64_t whole_offset = no_offset;

  /// Includes an allowance for the allocator and for the merge buffer's links and index.
  [[nodiscard]] std::int64_t cost_bytes() const {
    constexpr std::size_t overhead_bytes = 96;
    return static_cast<std::int64_t>(sizeof(change) + overhead_bytes + key.bytes().size() +
                                     wanted.image.size_bytes() + overtaken.size_bytes());
  }
};

/// Changes to one table. Those of one row are in order of arrival.
struct batch {
  /// Owned by the catalog, which outlives every batch.
  const table* destination = nullptr;
  std::vector<change> changes;
};

enum class outcome : std::uint8_t {
  written,
  stale, ///< The target had it already, or something newer.
  held,  ///< Kept aside in the target, durably. That settles the change too.
  fenced ///< Its partition has been claimed anew, and it will be read again.
};

/// One outcome for each change of a batch.
using outcomes = std::vector<outcome>;

} // namespace penstock
