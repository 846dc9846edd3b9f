#pragma once

#include "migration/inquiry.hpp"
#include "state/verify_journal.hpp"

#include <map>
#include <vector>

namespace penstock {

/// The keys of a target that have not been found equal. They are stored in the target if it can
/// keep them, and otherwise in the journal.
class docket {
public:
  struct entry {
    finding facts;
    /// Whether this comparison has yet to judge it.
    bool is_open = true;
    bool is_saved = true;
  };
  using entries = std::map<row_key, entry>;

  /// The journal may be null if the inquiry `is_writable`.
  docket(inquiry& asked, verify_journal* journal) : asked_{&asked}, journal_{journal} {}

  /// Adds the stored findings, all open.
  void load();
  /// Opens those that it does not have.
  void add(std::span<const mismatch> seen);
  /// The key was found equal.
  void clear(const table_pair& pair, const row_key& key);
  /// Stores all that has changed.
  void save();

  /// Stored for a table or a key that the job no longer has, so they cannot be compared again.
  [[nodiscard]] std::size_t count_stale() const { return stale_.size(); }
  void clear_stale();

  [[nodiscard]] std::map<const table_pair*, entries>& tables() { return tables_; }
  [[nodiscard]] std::int64_t count(bool open) const;
  /// One that is still open counts as unchecked.
  [[nodiscard]] std::vector<finding> findings() const;

private:
  inquiry* asked_;
  verify_journal* journal_;
  std::map<const table_pair*, entries> tables_;
  std::vector<finding> cleared_;
  std::vector<finding> stale_;
};

} // namespace penstock
