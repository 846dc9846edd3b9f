#pragma once

#include "connectors/held_entry.hpp"

#include <cstdint>
#include <map>
#include <string>
#include <tuple>
#include <vector>

namespace penstock {

enum class audit_kind : std::uint8_t {
  keyless,
  nullable_key,
  unwritable,
  duplicate,
  not_disjoint,
  unroutable,
  misplaced,
  drift,
  child,
  unchecked
};

struct audit_example {
  std::string table;
  named_values key;
  /// The source's tables that have it, once for each row, where that matters.
  std::vector<std::string> holders;
};

/// Something that is the same for any number of a rule's tables.
struct audit_finding {
  audit_kind kind = audit_kind::keyless;
  /// The rule's place.
  std::string where;
  /// It names none of the tables, and no row's values.
  std::string what;
  std::string fix;
  /// For the first table that was found.
  std::vector<std::string> statements;
  /// It is worth knowing, and does not fail the audit.
  bool is_note = false;
  /// With how many rows it concerns, or zero.
  std::map<std::string, std::int64_t> tables;
  std::vector<audit_example> examples;

  [[nodiscard]] bool wants_examples() const { return examples.size() < 5; }
};

/// The rows that each destination of some source tables will get.
struct row_spread {
  std::string where;
  /// A glob.
  std::string pattern;
  /// By target and table.
  std::map<std::pair<std::string, std::string>, std::int64_t> rows;
};

struct audit_report {
  /// Returns the finding that says the same, which is this one if there was none.
  audit_finding& add(const audit_finding& found) {
    return findings.try_emplace({found.kind, found.where, found.what}, found).first->second;
  }

  std::map<std::tuple<audit_kind, std::string, std::string>, audit_finding> findings;
  /// By the first of those source tables.
  std::map<std::string, row_spread> spreads;
};

} // namespace penstock
