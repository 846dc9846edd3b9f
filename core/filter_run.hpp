#pragma once

#include "core/event.hpp"
#include "core/rule.hpp"
#include "core/text.hpp"

namespace penstock {

/// Is shown a row after each filter, or null where the filter has stopped it.
using filter_watcher =
    std::function<void(const rule& by, const filter& step, const draft_row* result)>;

/// Sends rows through one rule's filters. It serves one thread at a time.
class filter_run {
public:
  explicit filter_run(const rule& by);

  /// The new image, as the filters leave it. Null if one stops it. Valid until the next call.
  /// Throws `filter_fault`, or `failure`.
  [[nodiscard]] const draft_row* apply(const event& given, decoder& format,
                                       const table& destination, const filter_watcher& watch);

  /// False only if the old image shows that the filters stopped the row.
  [[nodiscard]] bool may_have_passed(const event& given, decoder& format, const table& destination);

private:
  void decode(std::span<const field> image, decoder& format, const table& destination);
  [[nodiscard]] bool run(const filter_watcher& watch);

  const rule* by_;
  std::vector<filter::action> actions_;
  /// By source column: the type that its values are read as.
  text_map<column> types_;
  draft_row row_;
  std::string scratch_;
};

} // namespace penstock
