#pragma once

#include "core/row.hpp"
#include "core/schema.hpp"

#include <string>
#include <string_view>
#include <vector>

namespace penstock {

/// SQL text, and the values of its placeholders where the dialect uses any.
struct statement {
  struct parameter {
    column_type type = column_type::text;
    std::string bytes;
    bool is_lob = false;
  };

  /// One placeholder's values for many rows. They view the rows.
  struct array {
    column_type type = column_type::text;
    bool is_lob = false;
    std::vector<value> cells;
  };

  std::string text;
  std::vector<parameter> parameters;
  /// In place of `parameters`, and all of one length.
  std::vector<array> arrays;
  /// Its transaction is to go on if it is refused, which some engines must prepare for.
  bool may_be_refused = false;
  /// It may be silent for hours, as when it builds an index.
  bool may_take_long = false;

  statement& operator<<(std::string_view more) {
    text += more;
    return *this;
  }

  /// Time to send it: longer statements are no faster, and servers limit both measures.
  [[nodiscard]] bool is_full() const {
    return text.size() >= (std::size_t{1} << 20U) || parameters.size() >= 10'000;
  }
};

/// Gives nothing the first time, and its text from then on.
class separator {
public:
  explicit separator(std::string_view text) : text_{text} {}

  std::string_view operator()() {
    const std::string_view now = used_ ? text_ : "";
    used_ = true;
    return now;
  }

private:
  std::string_view text_;
  bool used_ = false;
};

} // namespace penstock
