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
  /// `type` to `check` are in the engine's own words, and empty where it gave none.
  struct field {
    column_spec spec;
    std::string type;
    phrase generation;
    phrase default_words;
    std::string attributes;
    phrase check;
    /// Its default, if that is one, also where `spec` has none because two servers show it
    /// otherwise.
    std::optional<std::string> constant;
    bool defaults_to_now = false;
    /// The server sets it whenever the row changes.
    bool follows_updates = false;
    std::string comment;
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
    /// Of the rows that it covers. Empty for all.
    phrase condition;

    [[nodiscard]] bool is_unique() const { return sort <= kind::unique; }
  };

  /// Whether it has an engine's own words. Without them it has no plain indexes either.
  bool is_verbatim = false;
  /// Whose they are: `mysql`, `postgresql` or `oracle`.
  std::string engine;
  std::vector<field> fields;
  std::vector<index> indexes;
  std::vector<phrase> checks;
  std::string charset;
  std::string collation;
  std::string options;
  std::string comment;
  /// What the original has and this does not, each as a clause.
  std::vector<std::string> losses;
};

} // namespace penstock
