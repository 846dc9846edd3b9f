#pragma once

#include "replay/sql_terms.hpp"

namespace penstock {

/// A statement without its values, comments, spacing and letter case, and with its lists folded.
/// One object can read many, and keeps its memory.
class sql_template {
public:
  sql_template() = default;
  explicit sql_template(const sql_terms& terms) { read(terms); }

  void read(const sql_terms& terms);

  /// Captures and rounds store it, so no release may change how it is made.
  [[nodiscard]] std::uint64_t id() const;
  /// For people. A very long one ends in dots.
  [[nodiscard]] std::string text() const;

private:
  void add(const sql_term& term);

  /// Each term, and a zero byte after it.
  std::string folded_;
};

/// It starts with a letter, so that no spreadsheet takes it for a number.
[[nodiscard]] std::string spell_id(std::uint64_t id);

} // namespace penstock
