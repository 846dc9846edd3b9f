#pragma once

#include "core/expression.hpp"
#include "core/row_key.hpp"
#include "core/schema.hpp"

#include <optional>
#include <string>
#include <vector>

namespace penstock {

/// Spells a row key as a document's id, or as HBase's row key: `{shop}:{id:010}`. Two keys never
/// get one spelling, and the spelling is UTF-8 and can be read back.
class key_template {
public:
  /// The values, with colons between them.
  key_template() = default;
  /// Throws `failure`, whose `what` continues "the template ...".
  key_template(std::string_view text, const lookup_tables& lookups);

  /// In the order in which they first stand alone in a placeholder. Empty for the default.
  [[nodiscard]] const std::vector<std::string>& columns() const { return columns_; }
  [[nodiscard]] bool pads(std::size_t column) const;

  /// `of` and `parts` go by `columns`. Throws `failure` if a formula does.
  [[nodiscard]] std::string spell(std::span<const column* const> of,
                                  std::span<const value> parts) const;
  /// Nothing unless `spell` gives that text.
  [[nodiscard]] std::optional<std::vector<std::string>> read(std::span<const column* const> of,
                                                             std::string_view text) const;

private:
  struct piece {
    /// Nothing for a column by itself.
    std::optional<expression> formula;
    /// Among the template's columns.
    std::vector<std::size_t> inputs;
    std::size_t width = 0;
    std::string then;
  };

  void add_piece(std::string_view inner, std::string then, const lookup_tables& lookups);
  void bind_formulas();
  [[nodiscard]] const piece& piece_at(std::size_t place, std::size_t count) const;

  std::string start_;
  std::vector<piece> pieces_;
  std::vector<std::string> columns_;
};

} // namespace penstock
