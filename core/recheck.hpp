#pragma once

#include "core/change.hpp"
#include "core/held_row.hpp"
#include "core/transaction.hpp"

#include <functional>
#include <map>
#include <set>
#include <span>

/// Where the stream cannot tell a row's last state, the source is asked:
///
///  1. The change is applied at once, and a `recheck` record is held in the same transaction.
///  2. `recheck_schedule` waits until every partition is past what could still be on its way.
///  3. The row is repaired, and the record cleared unless it was renewed meanwhile.
namespace penstock {

/// The databases that the stream comes from, as they are now.
class origin {
public:
  /// More than one for a key if merged tables collide.
  using rows = std::multimap<row_key, edit>;

  virtual ~origin() = default;

  /// The rows that belong under these keys. Throws `unfit_target` if it cannot tell.
  [[nodiscard]] virtual rows read(const table& destination, std::span<const row_key> keys) = 0;
  /// Whether a row that the source lacks should leave the target.
  [[nodiscard]] virtual bool deletes(const table& destination) const = 0;
  /// The names of the tables that have a row for this key.
  [[nodiscard]] virtual std::vector<std::string> name_holders(const table& /*destination*/,
                                                              const row_key& /*key*/) {
    return {};
  }
};

/// Fills in what a recheck's record says of the change that asks for it.
void note_doubt(held_row& record, const change& entry);

/// What a repair does to a key, given what the source has. If nothing, `obstacle` says why.
[[nodiscard]] std::optional<edit> choose_repair(origin& source, const table& target,
                                                const origin::rows& found, const row_key& key,
                                                std::string& obstacle);

/// Step 1, for those of the changes that need it. Call it before they are written.
void hold_rechecks(transaction& store, const table& target, std::span<const change* const> changes);

/// For a repair that a person has asked for.
struct repair_care {
  /// Columns that an existing row keeps, as it does those that the source lacks.
  std::vector<std::size_t> spared;
  /// Is given the keys that are written or displaced, and the rows that they had.
  std::function<void(std::span<const row_key>, std::span<const row>)> before_commit;
};

struct repair_result {
  /// How many held records are gone.
  std::int64_t settled = 0;
  /// Why keys could not be repaired. It may quote row values.
  std::map<row_key, std::string> obstacles;
  /// Among those: the target's side owns the row.
  std::set<row_key> guarded;
  /// The source changed them meanwhile, or changed others too often.
  std::vector<row_key> restless;
};

/// Step 3, in transactions of its own. It leaves out a key whose source row changes meanwhile.
[[nodiscard]] repair_result repair_rows(transaction& store, origin& source, const table& target,
                                        std::span<const doubt> doubts,
                                        const repair_care* care = nullptr);

} // namespace penstock
