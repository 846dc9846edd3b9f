#pragma once

#include "connectors/elasticsearch/search_records.hpp"
#include "connectors/store/document.hpp"
#include "connectors/store/store.hpp"

namespace penstock {

/// Elasticsearch or OpenSearch. A table that has its index to itself gives each document the row's
/// version. Tables that share documents rewrite them, unless another has done so since the read.
class search_store final : public store {
public:
  explicit search_store(const endpoint& address) : client_{address} {}

  std::vector<write_answer> write(const table& target, std::span<const row_write> writes) override;
  std::vector<stored_row> read(const table& target, std::span<const row_key> keys) override;

  record_store& records() override { return records_; }
  [[nodiscard]] bool ignores_case() const override { return true; }
  std::vector<diagnostic> check(const table& of) override;
  bool has_room(const table& of) override;
  void make_room(const table& of) override;
  seq_no sample_versions(const std::string& home) override;
  std::unique_ptr<key_cursor> list_keys(const table& of) override;

  [[nodiscard]] search_client& client() { return client_; }

private:
  /// Writes of one document, by their places.
  using write_groups = std::map<std::string, std::vector<std::size_t>>;

  /// Returns the writes that are to be tried again.
  [[nodiscard]] write_groups merge(const table& target, std::span<const row_write> writes,
                                   const write_groups& groups, std::span<write_answer> answers);
  void write_joined(const table& target, std::span<const row_write> writes, write_groups groups,
                    std::span<write_answer> answers);
  [[nodiscard]] document parse(const found_document& found);

  search_client client_;
  search_records records_{client_};
  json_parser parser_;
};

[[nodiscard]] std::unique_ptr<target> open_elasticsearch_target(const endpoint& address,
                                                                const std::string& job_name);

} // namespace penstock
