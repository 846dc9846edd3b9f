#include "migration/mending.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>

namespace penstock {
namespace {

using finding_list = std::vector<const finding*>;

/// Extra rows come first, since they may have the unique values that others need.
std::map<const table_pair*, finding_list> by_table(const inquiry& asked,
                                                   std::span<const finding> differences) {
  std::map<const table_pair*, finding_list> grouped;
  for (const verdict kind : {verdict::misplaced, verdict::extra, verdict::different,
                             verdict::missing, verdict::duplicated})
    for (const finding& each : differences)
      if (each.kind == kind)
        grouped[asked.find_pair(each.table)].push_back(&each);
  return grouped;
}

template <class Visit>
void for_each_page(const finding_list& all, std::size_t page_rows, Visit visit) {
  for (std::size_t first = 0; first < all.size(); first += page_rows) {
    std::vector<row_key> keys;
    for (std::size_t index = first; index < std::min(first + page_rows, all.size()); ++index)
      keys.push_back(all[index]->key);
    visit(keys);
  }
}

std::string plan_page(both_sides& sides, const table_pair& pair, std::span<const row_key> keys) {
  const table& destination = pair.destination();
  const row_script& script = sides.link().script();
  const origin::rows source = sides.sources().find(destination, keys);
  std::string removals;
  std::string sql;
  for (const mismatch& each : sides.judge(pair, source, sides.read_target(destination, keys))) {
    if (each.kind == verdict::extra || each.kind == verdict::misplaced)
      removals += script.removal(destination, each.key);
    else if (source.find(each.key)->second.fault)
      sql += "-- A filter fails on a source row, which is left as it is.\n";
    else if (each.kind == verdict::missing)
      sql += script.insertion(destination, source.find(each.key)->second.image);
    else if (each.kind == verdict::different)
      sql += script.update(destination, source.find(each.key)->second.image, each.columns);
    else
      sql += "-- Several source rows have one key, and are left as they are.\n";
  }
  return removals + sql;
}

class undo_notes {
public:
  undo_notes(const row_script& script, undo_file& file) : script_{&script}, file_{&file} {}

  /// A row that is noted again keeps its first state: that commit may have been made.
  void note(const table& of, std::span<const row_key> keys, std::span<const row> former) {
    std::string insertions;
    for (const row& stored : former)
      if (!noted_.contains({&of, {of.key(), stored}}))
        insertions += script_->insertion(of, stored);
    std::string removals;
    for (const row_key& key : keys)
      if (noted_.emplace(&of, key).second)
        removals += script_->removal(of, key);
    if (!removals.empty())
      file_->add(removals, insertions);
  }

private:
  const row_script* script_;
  undo_file* file_;
  std::set<changed_key> noted_;
};

/// Returns why rows could not be written.
std::map<row_key, std::string> write_pages(inquiry& asked, const table_pair& pair,
                                           const finding_list& wanted, std::size_t page_rows,
                                           const repair_care& care) {
  any_source source{asked.sides.sources()};
  std::map<row_key, std::string> obstacles;
  for_each_page(wanted, page_rows, [&](const std::vector<row_key>& keys) {
    std::vector<doubt> doubts;
    doubts.reserve(keys.size());
    for (const row_key& key : keys)
      doubts.push_back({&pair.destination(), key});
    asked.brake.await_calm(asked.time);
    obstacles.merge(asked.time.persist([&] {
      return asked.sides.link().rows().repair(source, pair.destination(), doubts, &care).obstacles;
    }));
    asked.brake.pay(std::ssize(keys), asked.time);
  });
  return obstacles;
}

} // namespace

std::string plan_repair(inquiry& asked, std::span<const finding> differences) {
  std::string sql;
  for (const auto& entry : by_table(asked, differences))
    for_each_page(entry.second, entry.first->page_rows, [&](const std::vector<row_key>& keys) {
      sql += asked.time.persist([&] { return plan_page(asked.sides, *entry.first, keys); });
    });
  const row_script& script = asked.sides.link().script();
  return sql.empty() ? sql : script.opening() + sql + script.closing();
}

std::vector<unrepaired_row> apply_repair(inquiry& asked, std::span<const finding> differences,
                                         undo_file& undo) {
  std::vector<unrepaired_row> unrepaired;
  undo_notes notes{asked.sides.link().script(), undo};
  for (auto& entry : by_table(asked, differences)) {
    const table_pair& pair = *entry.first;
    finding_list& wanted = entry.second;
    const repair_care care{pair.ignored, [&](auto keys, auto former) {
                             notes.note(pair.destination(), keys, former);
                           }};
    std::map<row_key, std::string> obstacles;
    // Rows that have each other's unique values can only be written together.
    for (const std::size_t page_rows : {pair.page_rows, wanted.size()}) {
      obstacles = write_pages(asked, pair, wanted, page_rows, care);
      std::erase_if(wanted, [&](const finding* each) { return !obstacles.contains(each->key); });
    }
    for (const finding* each : wanted)
      unrepaired.push_back({*each, obstacles.at(each->key)});
  }
  return unrepaired;
}

} // namespace penstock
