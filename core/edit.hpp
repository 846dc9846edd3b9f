#pragma once

#include "core/row.hpp"

#include <memory>
#include <string>
#include <tuple>
#include <utility>

namespace penstock {

/// What should happen to one row: a removal, a write, a removal and then a write, or nothing.
struct edit {
  /// Always has the row key. Where it is unknown, an existing row keeps its value.
  row image;
  bool removes = false;
  bool writes = false;
  /// The image has every column of the source, so it may create the row. A partial one may not:
  /// that would invent defaults.
  bool complete = false;
  /// Why a filter could not make the row. It is held until an edit comes that needs nothing of it.
  std::shared_ptr<const std::string> fault;

  /// Whether it decides the row whatever came before.
  [[nodiscard]] bool stands_alone() const {
    return removes || complete || (writes && !image.has_unknown());
  }

  /// Becomes the one edit that does what this and then `newer` would.
  /// An insert never cancels against a removal: a replay may already have written the row.
  void absorb(edit newer) {
    if (!newer.removes && !newer.writes)
      return;
    if (newer.removes) {
      *this = std::move(newer);
      return;
    }
    if (newer.fault || (fault && newer.stands_alone()))
      fault = newer.fault;
    image = writes && newer.image.has_unknown() ? newer.image.over(image) : std::move(newer.image);
    writes = true;
    complete = complete || newer.complete;
  }

  bool operator==(const edit& other) const {
    return std::tie(image, removes, writes, complete) ==
               std::tie(other.image, other.removes, other.writes, other.complete) &&
           !fault == !other.fault;
  }
};

} // namespace penstock
