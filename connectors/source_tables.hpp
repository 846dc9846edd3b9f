#pragma once

#include "config/job.hpp"
#include "connectors/feeders.hpp"
#include "core/loading.hpp"
#include "core/recheck.hpp"
#include "core/router.hpp"

#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

namespace penstock {

using keys_by_table = std::map<const table*, std::vector<row_key>>;

/// Where to look for a row of a rule with shards.
enum class search : std::uint8_t {
  everywhere,
  likely_first, ///< It may overlook that a second table has the key.
  likely_only   ///< Requires `expect_rows` for every table that may have the key.
};

/// Reads rows from a job's `[sources]`, and sends them through the same rules as the stream's.
/// It sees the sources' tables as they were when it was made. Any call may throw `outage`, whose
/// kind is then `busy`, or `failure`.
class source_tables final : public origin {
public:
  source_tables(std::span<const endpoint> sources, std::string job_name, const catalog& tables);
  /// The same feeders over new connections, for another thread.
  source_tables(const source_tables& other);
  source_tables& operator=(const source_tables&) = delete;

  /// Refuses a table with an `obstacle`, since that would be slow, and under the target's locks.
  /// It also refuses a replica.
  rows read(const table& destination, std::span<const row_key> keys) override;
  [[nodiscard]] bool deletes(const table& destination) const override;
  std::vector<std::string> name_holders(const table& destination, const row_key& key) override;

  /// Why the table's rows cannot be read through an index, if they cannot.
  [[nodiscard]] std::optional<std::string> obstacle(const table& destination) const;
  /// A source that may be behind its primary, so that nothing may be written from it.
  [[nodiscard]] std::optional<diagnostic> find_replica();

  /// As `read`, with or without an index. Requires each feeder's `definition`.
  [[nodiscard]] rows find(const table& destination, std::span<const row_key> keys);
  [[nodiscard]] rows_by_table find(keys_by_table wanted, search how);
  /// Makes the source's table a likely one for the destination.
  void expect_rows(const table& destination, const table_name& source);
  /// Adds rows that were read from the feeder, or from a table that is defined as `like` is.
  void route(const feeder& from, std::span<const row> stored, rows_by_table& found,
             const table* like = nullptr);

  [[nodiscard]] const feeder_map& feeders() const { return *feeders_; }
  [[nodiscard]] feeder_list feeders_of(const table& destination) const {
    return feeders_->of(destination);
  }
  [[nodiscard]] target& server_of(const feeder& from) { return *servers_.at(from.server); }
  /// Its source's `replica`, or else the same.
  [[nodiscard]] target& replica_of(const feeder& from);

private:
  void connect();
  void fetch(const feeder& from, std::span<const row_key> keys, rows_by_table& found);

  std::vector<endpoint> addresses_;
  std::string job_name_;
  const catalog* tables_;
  /// Each by source.
  std::vector<router> routers_;
  std::vector<std::unique_ptr<target>> servers_;
  std::map<std::size_t, std::unique_ptr<target>> replicas_;
  std::shared_ptr<feeder_map> feeders_;
  bool has_only_primaries_ = false;
};

/// `east:shop.orders`.
[[nodiscard]] std::string describe(const feeder& from);

} // namespace penstock
