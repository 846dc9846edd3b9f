#pragma once

#include "connectors/target.hpp"
#include "core/catalog.hpp"

#include <deque>
#include <map>
#include <mutex>
#include <optional>
#include <set>
#include <span>
#include <string>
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
  /// Whether a unique index at least starts with the key's columns.
  bool has_index = false;
  std::vector<std::string> primary_columns;
  /// For each part of the destination's key: its value, if that is this table's `origin`.
  std::vector<std::optional<std::string>> origins;

  /// The parts of the destination's key that are no origin.
  [[nodiscard]] std::vector<key_part> carried_parts(const table& destination) const;
  /// Whether a row with this key of the destination has this table's origin.
  [[nodiscard]] bool is_origin_of(const row_key& key) const;
  /// The table's own key for it. Nothing if no row of the table can have that.
  [[nodiscard]] std::optional<row_key> own_key(const row_key& key) const;
};

using feeder_list = std::span<const feeder* const>;

/// Which tables of the sources go to which of a catalog's. Once it is built, threads share it.
class feeder_map {
public:
  /// Takes the sources' names, and connections to them.
  feeder_map(std::span<const std::string> names, std::span<const std::unique_ptr<target>> servers,
             const catalog& tables);

  /// Destinations that have the same ones get the same list, at the same address.
  [[nodiscard]] feeder_list of(const table& destination) const;
  /// Those whose destination the catalog lacks.
  [[nodiscard]] feeder_list strays() const { return strays_; }
  /// The copies of global tables that are not applied, each with the one that is.
  [[nodiscard]] const std::vector<std::pair<const feeder*, const feeder*>>& spares() const {
    return spares_;
  }

  /// With shards, most tables have no row for most destinations. These remember which do.
  void note_rows(const table& destination, const feeder& from);
  [[nodiscard]] std::vector<const feeder*> likely(const table& destination) const;

private:
  /// Tables that have the same destinations.
  using families = std::map<std::pair<const rule*, table_name>, std::vector<const feeder*>>;

  void add(feeder from, const table_schema& definition, const catalog& tables, families& found);
  void add_spare(feeder from, const table_schema& definition, const catalog& tables);

  void index(const families& found, const catalog& tables);

  std::deque<feeder> all_;

  std::set<std::vector<const feeder*>> lists_;
  std::map<const table*, feeder_list> by_destination_;
  std::vector<const feeder*> strays_;
  std::vector<std::pair<const feeder*, const feeder*>> spares_;

  mutable std::mutex noting_;
  std::map<const table*, std::vector<const feeder*>> seen_;
};

/// A key as this table spells it. Nothing if no row of the table can have it.
[[nodiscard]] std::optional<row_key> respell(const row_key& key, const table& in);

} // namespace penstock
