#pragma once

#include "connectors/sql/sql_surveyor.hpp"

namespace penstock {

class oracle_surveyor final : public sql_surveyor {
public:
  explicit oracle_surveyor(engine& server) : sql_surveyor{server}, server_{&server} {}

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
  engine* server_;
};

} // namespace penstock
