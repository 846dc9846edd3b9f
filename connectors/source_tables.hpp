#pragma once

#include "config/job.hpp"
#include "connectors/target.hpp"
#include "core/recheck.hpp"
#include "core/router.hpp"

#include <map>
#include <memory>
#include <vector>

namespace penstock {

/// A table of a source that a rule sends to the target.
struct feeder {
  /// Its place among the job's sources.
  std::size_t server = 0;
  const rule* by = nullptr;
  /// As the stream has it.
  table_name name;
  /// Keyed by the columns that go to the destination's key, in that order. Nothing if it lacks any.
  std::optional<table> definition;
  /// The same, with the key's parts in the order of its unique index. Nothing if it has none.
  std::optional<table> indexed;
};

/// Reads rows from a job's `[sources]`, and sends them through the same rules as the stream's.
/// It sees the sources' tables as they were when it was made. Any call may throw `outage`, whose
/// kind is then `busy`, or `failure`.
class source_tables final : public origin {
public:
  source_tables(std::span<const endpoint> sources, const std::string& job_name,
                const catalog& tables);
  /// The same feeders over new connections, for another thread.
  source_tables(const source_tables& other);
  source_tables& operator=(const source_tables&) = delete;

  /// Refuses a table with an `obstacle`, since that would be slow, and under the target's locks.
  rows read(const table& destination, std::span<const row_key> keys) override;
  [[nodiscard]] bool deletes(const table& destination) const override;

  /// Why the table's rows cannot be read through an index, if they cannot.
  [[nodiscard]] std::optional<std::string> obstacle(const table& destination) const;
  /// As `read`, with or without an index. Requires each feeder's `definition`.
  [[nodiscard]] rows find(const table& destination, std::span<const row_key> keys);
  /// Adds rows that were read from the feeder.
  void route(const feeder& from, std::span<const row> stored, rows& found);

  [[nodiscard]] std::span<const feeder> feeders_of(const table& destination) const;
  /// Those whose destination the catalog lacks.
  [[nodiscard]] std::span<const feeder> strays() const { return feeders_->at(nullptr); }
  [[nodiscard]] target& server_of(const feeder& from) { return *servers_.at(from.server); }

private:
  void add_feeders(std::size_t server);

  std::vector<endpoint> addresses_;
  std::string job_name_;
  router router_;
  std::vector<std::unique_ptr<target>> servers_;
  /// Not changed after construction.
  std::shared_ptr<std::map<const table*, std::vector<feeder>>> feeders_;
};

/// A key of the destination as this table spells it. Nothing if no row of the table can have it.
[[nodiscard]] std::optional<row_key> respell(const row_key& key, const table& in);

} // namespace penstock
