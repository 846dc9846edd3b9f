#pragma once

#include "migration/audit_report.hpp"
#include "migration/collision_log.hpp"
#include "migration/layout.hpp"

namespace penstock {

/// A source row as the target would get it.
struct placed_row {
  const table* destination = nullptr;
  row image;
};

/// Finds the source rows that would collide on a unique key of one target. Calls throw `failure`.
class duplicate_finder {
public:
  duplicate_finder(const layout& on, const std::filesystem::path& state_dir, audit_report& report)
      : on_{&on}, log_{state_dir}, report_{&report} {}

  /// The rows' tables must outlive it.
  void add(const source_table& from, std::span<const placed_row> rows);
  void finish();

private:
  struct scope {
    const table* in = nullptr;
    const unique_key* key = nullptr;
    const rule* by = nullptr;
  };

  /// The rows' tables are all defined alike.
  void add_key(const source_table& from, std::vector<const placed_row*> rows, std::size_t place);
  /// For each row, bytes that are equal where the target takes that part for equal.
  [[nodiscard]] std::vector<std::string> weigh(std::span<const placed_row* const> rows,
                                               const key_part& part) const;
  [[nodiscard]] std::uint32_t scope_of(const scope& wanted);
  void report(const scope& where, std::int64_t count, std::span<const std::string> notes);
  [[nodiscard]] std::vector<std::string> suggest_origin(const scope& where) const;

  const layout* on_;
  collision_log log_;
  audit_report* report_;
  std::vector<scope> scopes_;
  std::map<const unique_key*, std::uint32_t> scope_numbers_;
  std::uint64_t entries_ = 0;
};

/// What a `collision_log` keeps of a row: some labels, and then the values of a key.
[[nodiscard]] std::string note_of(std::initializer_list<std::string_view> labels,
                                  const unique_key& key, const row& image);

} // namespace penstock
