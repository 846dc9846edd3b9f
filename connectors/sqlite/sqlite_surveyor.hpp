#pragma once

#include "connectors/sql/sql_surveyor.hpp"

namespace penstock {

class sqlite_surveyor final : public sql_surveyor {
public:
  using sql_surveyor::sql_surveyor;

  std::vector<reference> list_references() override;
  inventory take_inventory() override;
  std::vector<std::string> weigh(const column& of, const key_part& part,
                                 std::span<const std::string_view> texts) override;
};

} // namespace penstock
