#pragma once

#include "core/catalog.hpp"
#include "core/event.hpp"
#include <map>
#include <vector>

namespace penstock {

/// Works out a rule's formulas for the rows of one source table. Calls throw `failure`.
class placer {
public:
  /// Which image of a change counts. The other one gives the columns that it lacks.
  enum class image : std::uint8_t { before, after };
  /// What has been looked up, for the tables whose rows go to the same shards.
  using shard_map = std::map<const sharding::place*, const table*>;

  placer(const catalog& tables, table_name source, const catalog::route& path, shard_map& known)
      : catalog_{&tables}, source_{std::move(source)}, path_{path}, shards_{&known} {}

  /// Null if the row is filtered, or belongs on other targets.
  [[nodiscard]] const table* find_table(const event& given, image which, decoder& format);
  /// Requires the rule's `sync`.
  [[nodiscard]] bucket find_bucket(const event& given, image which, decoder& format);

  [[nodiscard]] const table_name& source() const { return source_; }

private:
  template <class Use>
  auto work_out(const char* key, const expression& formula, const event& given, image which,
                decoder& format, Use use);
  [[nodiscard]] value read(const std::string& name, const event& given, image which,
                           decoder& format, std::string& scratch) const;

  const catalog* catalog_;
  table_name source_;
  catalog::route path_;
  shard_map* shards_;
  std::vector<value> inputs_;
  std::vector<std::string> scratch_;
};

} // namespace penstock
