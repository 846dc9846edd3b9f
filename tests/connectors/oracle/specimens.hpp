#pragma once

#include "connectors/oracle/oracle_types.hpp"
#include "connectors/sql/connection.hpp"
#include "core/mysql_type.hpp"

#include <deque>
#include <initializer_list>
#include <string>
#include <vector>

/// No server has run these statements. The tests pin them, and claim nothing more.
namespace penstock::test {

using texts = std::vector<std::string>;

[[nodiscard]] inline column of_oracle(std::string name, const oracle_type& type) {
  column made = oracle_column(type);
  made.name = std::move(name);
  return made;
}

[[nodiscard]] inline column of_mysql(std::string name, std::string_view type,
                                     const texts& arguments = {}) {
  column made = mysql_type(type, arguments).value();
  made.name = std::move(name);
  return made;
}

/// SHOP.ORDERS, keyed by its first column.
[[nodiscard]] inline table orders_with(std::vector<column> columns) {
  return {{.name = {"SHOP", "ORDERS"},
           .columns = std::move(columns),
           .unique_keys = {{.name = "PK", .parts = {{.column = 0}}, .primary = true}}},
          0};
}

/// A null pointer gives NULL.
[[nodiscard]] inline row row_of(std::initializer_list<const char*> given) {
  std::vector<value> cells;
  for (const char* text : given)
    cells.push_back(text == nullptr ? value::null() : value{text});
  return row{cells};
}

/// Notes what it is sent, and gives the `answers` in turn.
class recorder final : public connection {
public:
  struct request {
    std::string text;
    /// For each placeholder, its values with commas. Those of a large object are in braces.
    texts bound;
  };

  std::vector<request> sent;
  std::deque<std::vector<row>> answers;

  std::vector<row> run(const statement& sql) override {
    texts& bound = sent.emplace_back(request{sql.text}).bound;
    const auto note = [&](const std::string& values, bool is_lob) {
      bound.push_back(is_lob ? "{" + values + "}" : values);
    };
    for (const statement::array& each : sql.arrays) {
      statement values;
      separator comma{","};
      for (const value cell : each.cells)
        values << comma() << (cell.is_null() ? "NULL" : cell.bytes());
      note(values.text, each.is_lob);
    }
    for (const statement::parameter& each : sql.parameters)
      note(each.bytes, each.is_lob);

    if (answers.empty())
      return {};
    std::vector<row> answer = std::move(answers.front());
    answers.pop_front();
    return answer;
  }

  void begin(std::span<const table* const> /*turns*/) override {}
  void commit() override {}
  void rollback() noexcept override {}
};

} // namespace penstock::test
