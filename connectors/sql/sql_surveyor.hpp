#pragma once

#include "connectors/sql/engine.hpp"
#include "connectors/table_surveyor.hpp"

namespace penstock {

/// As much of a surveyor as every engine shares. Its blueprints have no engine's own words.
class sql_surveyor : public table_surveyor {
public:
  explicit sql_surveyor(engine& server) : server_{&server} {}

  blueprint read_blueprint(const table_schema& of) override;
  void adapt(blueprint& plan) override;
  std::vector<std::string> creation(const blueprint& plan, const table_name& name) override;
  [[nodiscard]] std::string script_settings() const override;
  [[nodiscard]] std::string spell(const column_spec& spec) const override;
  std::vector<row> read_page(const table& of, const std::optional<row_key>& after,
                             std::size_t count) override;
  std::int64_t count_keyless_rows(const table& of) override;

protected:
  /// The query gives the child's database, table and column, and then the parent's.
  [[nodiscard]] std::vector<reference> ask_references(std::string query);
  /// Each query gives a database and a name: one then rows and bytes, and the other a kind.
  [[nodiscard]] inventory ask_inventory(std::string sizes, std::string others);

private:
  engine* server_;
};

} // namespace penstock
