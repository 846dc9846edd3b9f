#pragma once

#include "connectors/sql/sql_surveyor.hpp"

#include <map>

namespace penstock {

class mysql_surveyor final : public sql_surveyor {
public:
  explicit mysql_surveyor(engine& server) : sql_surveyor{server}, server_{&server} {}

  blueprint read_blueprint(const table_schema& of) override;
  void adapt(blueprint& plan) override;
  std::vector<std::string> creation(const blueprint& plan, const table_name& name) override;
  std::vector<std::string> indexing(std::span<const blueprint::index> added,
                                    const table_name& name) override;
  std::vector<reference> list_references() override;
  inventory take_inventory() override;
  std::vector<std::string> weigh(const column& of, const key_part& part,
                                 std::span<const std::string_view> texts) override;

private:
  [[nodiscard]] row ask(std::string query);
  void adapt_collation(const std::string& charset, std::string& collation, blueprint& plan);
  /// Empty if the collation minds trailing spaces.
  [[nodiscard]] const std::string& padding_weight(const wrapping& around);

  engine* server_;
  /// Each is filled when it is first needed.
  std::set<std::string> collations_;
  std::map<std::string, std::string> padding_weights_;
};

} // namespace penstock
