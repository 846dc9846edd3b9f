#pragma once

#include "core/row.hpp"

#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace penstock {

using lookup_table = std::map<std::string, std::string, std::less<>>;
using lookup_tables = std::map<std::string, std::shared_ptr<const lookup_table>>;

struct expression_node;

/// A formula over a row's columns, as `shard`, `where` and `bucket` give it. Copies share it.
class expression {
public:
  /// Throws `failure`, whose `what` continues "the expression ...".
  expression(std::string_view text, const lookup_tables& lookups);

  /// Those that it names, each once.
  [[nodiscard]] const std::vector<std::string>& columns() const { return columns_; }
  /// The same for two formulas that differ only in spacing and letter case, with equal lookups.
  [[nodiscard]] const std::string& identity() const { return identity_; }

  /// Whether it is only a column's name.
  [[nodiscard]] bool is_column() const;

  /// N, if it ends in `% N`.
  [[nodiscard]] std::optional<std::int64_t> modulus() const;
  /// Null unless it is a lookup.
  [[nodiscard]] const lookup_table* table_of_results() const;

  /// Each takes a known value for each of the `columns`, and throws `failure`, which quotes none.
  /// Nothing for NULL.
  [[nodiscard]] std::optional<std::string> evaluate(std::span<const value> inputs) const;
  [[nodiscard]] bool is_true(std::span<const value> inputs) const;

private:
  std::vector<std::string> columns_;
  std::string identity_;
  std::shared_ptr<const expression_node> root_;
};

} // namespace penstock
