#pragma once

#include "core/row.hpp"
#include "core/schema.hpp"

#include <functional>
#include <memory>
#include <optional>
#include <stdexcept>
#include <string>
#include <vector>

namespace penstock {

/// A row on its way through a rule's filters. Names ignore letter case.
class draft_row {
public:
  struct cell {
    std::string name;
    /// Nothing for NULL, and where it is not known.
    std::optional<std::string> bytes;
    bool is_known = true;

    [[nodiscard]] value get() const;
  };

  /// Unknown if the row lacks the column.
  [[nodiscard]] value operator[](std::string_view name) const;
  void set(std::string_view name, value given);
  /// Returns the cell, if the row had it.
  std::optional<cell> take(std::string_view name);

  std::vector<cell> cells;
  /// Whether it has every column of the source.
  bool is_complete = false;
};

/// A filter failed on one row, which is held. The text may quote row values.
class filter_fault : public std::runtime_error {
public:
  using std::runtime_error::runtime_error;
};

/// One step of a pipeline.
struct filter {
  /// Returns whether the row goes on. Throws `filter_fault`, or `failure` if the row lacks what it
  /// needs. It serves one thread at a time.
  using action = std::function<bool(draft_row&)>;

  /// The key that names it in the job file.
  std::string kind;
  std::string location;
  /// Any thread may call it.
  std::function<action()> start;

  /// By old name. Nothing for a column that it drops.
  std::vector<std::pair<std::string, std::optional<std::string>>> renames;
  /// The columns whose values it gives, as a target is to define them.
  std::vector<column> products;
  /// The columns that the row must have.
  std::vector<std::string> inputs;
  bool may_refuse = false;
};

/// What a list of filters does to a column of the source.
struct column_fate {
  /// Nothing if it is dropped.
  std::optional<std::string_view> name;
  bool is_replaced = false;
};

[[nodiscard]] column_fate follow(std::span<const filter> filters, std::string_view source_column);

/// The columns that they give, by their last names.
[[nodiscard]] std::vector<column> products_of(std::span<const filter> filters);

} // namespace penstock
