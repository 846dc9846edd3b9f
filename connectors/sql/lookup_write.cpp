#include "connectors/sql/lookup_write.hpp"

#include "connectors/sql/conditions.hpp"

#include <algorithm>
#include <set>

namespace penstock {
namespace {

/// Each row passes by the cases of those before it.
constexpr std::size_t rows_in_an_update = 50;
constexpr std::size_t bytes_in_an_update = std::size_t{1} << 20U;

/// Returns how many of the images it took.
std::size_t append_update(statement& sql, const dialect& speech, const table& target,
                          std::span<const std::size_t> changed,
                          std::span<const row* const> images) {
  std::vector<row_key> keys;
  for (std::size_t bytes = 0;
       keys.size() < std::min(images.size(), rows_in_an_update) && bytes < bytes_in_an_update;) {
    const row& image = *images[keys.size()];
    keys.emplace_back(target.key(), image);
    bytes += image.size_bytes();
  }
  const auto append_key = [&](const row_key& key) {
    std::ignore = append_key_condition(sql, speech, target, {&key, 1});
  };

  sql << "UPDATE " << speech.keyed(target) << " SET ";
  separator comma{", "};
  for (const std::size_t index : changed) {
    sql << comma() << speech.quote(target.columns[index].name) << " = CASE";
    for (std::size_t at = 0; at < keys.size(); ++at) {
      sql << " WHEN ";
      append_key(keys[at]);
      speech.append_cell(sql << " THEN ", target.columns[index], (*images[at])[index]);
    }
    sql << " END";
  }
  sql << " WHERE ";
  separator either{" OR "};
  for (const row_key& key : keys) {
    sql << either();
    append_key(key);
  }
  return keys.size();
}

} // namespace

void write_by_lookup(row_store& rows, const table& target, std::span<const std::size_t> columns,
                     std::span<const row* const> images) {
  std::vector<row_key> keys;
  keys.reserve(images.size());
  for (const row* image : images)
    keys.emplace_back(target.key(), *image);
  std::set<row_key> stored;
  for (const row& found : rows.read(target, keys, lock_mode::exclusive))
    stored.emplace(target.key(), found);

  std::vector<const row*> updated;
  std::vector<const row*> inserted;
  for (std::size_t at = 0; at < images.size(); ++at)
    (stored.contains(keys[at]) ? updated : inserted).push_back(images[at]);
  std::vector<std::size_t> changed;
  std::ranges::copy_if(columns, std::back_inserter(changed),
                       [&](std::size_t index) { return !target.key().has_column(index); });

  // Only an update gives up a unique value, so those come first.
  for (std::span<const row* const> rest{updated}; !rest.empty() && !changed.empty();) {
    statement sql{.may_be_refused = true};
    rest = rest.subspan(append_update(sql, rows.speech(), target, changed, rest));
    rows.session().run(sql);
  }
  for (std::span<const row* const> rest{inserted}; !rest.empty();) {
    statement sql{.text = "INSERT INTO " + rows.speech().name_of(target.name),
                  .may_be_refused = true};
    rest = rest.subspan(rows.speech().append_rows(sql, target, columns, rest));
    rows.session().run(sql);
  }
}

} // namespace penstock
