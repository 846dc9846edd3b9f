#pragma once

#include "connectors/hbase/hbase_client.hpp"
#include "connectors/store/record_store.hpp"

namespace penstock {

/// Each record is a row of the table `records_name`, with one cell.
class hbase_records final : public record_store {
public:
  explicit hbase_records(hbase_client& client) : client_{&client} {}

  void make() override { client_->create(records_name, {"d"}); }
  std::vector<record> read(std::span<const std::string> ids) override;
  std::vector<record> list(const std::string& prefix, const std::string& after, std::size_t limit,
                           bool wants_texts) override;
  std::vector<bool> swap(std::span<const record> records) override;

private:
  [[nodiscard]] bool swap_one(const record& given);

  hbase_client* client_;
};

} // namespace penstock
