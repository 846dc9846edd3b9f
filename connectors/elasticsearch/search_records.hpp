#pragma once

#include "connectors/elasticsearch/search_client.hpp"
#include "connectors/store/record_store.hpp"

namespace penstock {

/// Each record is a document of the index `records_name`.
class search_records final : public record_store {
public:
  explicit search_records(search_client& client) : client_{&client} {}

  void make() override;
  std::vector<record> read(std::span<const std::string> ids) override;
  std::vector<record> list(const std::string& prefix, const std::string& after, std::size_t limit,
                           bool wants_texts) override;
  std::vector<bool> swap(std::span<const record> records) override;

private:
  search_client* client_;
  json_parser parser_;
};

} // namespace penstock
