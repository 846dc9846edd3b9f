#pragma once

#include "connectors/source_tables.hpp"
#include "migration/layout.hpp"
#include "migration/table_pages.hpp"
#include "migration/throttle.hpp"

namespace penstock {

/// A layout's tables under the job's router, for reading rows. Calls throw `failure`.
class bound_layout {
public:
  /// Takes the layout's `existing` for its own, since there can be thousands.
  bound_layout(const job& plan, layout& on);

  /// Null unless the job can write every destination of its family.
  [[nodiscard]] const feeder* find_feeder(const family& kin, const source_table& from);
  /// Visits every page, within the job's throttles.
  void read(table_pages pages, const std::function<void(std::span<const row>)>& visit);

  const catalog tables;
  const std::unique_ptr<source_tables> sources;

private:
  throttle brake_;
  pace time_;
  std::map<const family*, bool> is_bound_;
};

} // namespace penstock
