#pragma once

#include "core/alteration.hpp"

#include <cstdint>
#include <string>
#include <vector>

namespace penstock {

/// SQL in an engine's own words, cut so that the names of columns can be replaced.
struct phrase_piece {
  std::string text;
  /// Then `text` has no quotes.
  bool is_column = false;
};
using phrase = std::vector<phrase_piece>;

/// All that it takes to make a table again, which is more than it takes to write one.
struct blueprint {
  /// All but `spec` are in the engine's own words, and empty where it gave none.
  struct field {
    column_spec spec;
    std::string type;
    phrase generation;
    phrase default_words;
    std::string attributes;
    phrase check;
  };

  struct index {
    enum class kind : std::uint8_t { primary, unique, plain, fulltext, spatial };

    struct part {
      /// Empty if it has a `formula`.
      std::string column;
      std::size_t prefix = 0;
      bool descends = false;
      phrase formula;
    };

    kind sort = kind::plain;
    std::string name;
    std::vector<part> parts;
    std::string options;

    [[nodiscard]] bool is_unique() const { return sort <= kind::unique; }
  };

  /// Whether it has an engine's own words. Without them it has no plain indexes either.
  bool is_verbatim = false;
  std::vector<field> fields;
  std::vector<index> indexes;
  std::vector<phrase> checks;
  std::string charset;
  std::string collation;
  std::string options;
  /// What the original has and this does not, each as a clause.
  std::vector<std::string> losses;
};

} // namespace penstock
