#pragma once

#include "connectors/hbase/hbase_records.hpp"
#include "connectors/store/store.hpp"

namespace penstock {

/// HBase takes a put under any timestamp, and shows the highest. So a write that has not read its
/// row is read back, and one that has is made only if the marker is unchanged.
class hbase_store final : public store {
public:
  /// `repeats_rows` is as for `cells_of`.
  hbase_store(const endpoint& address, bool repeats_rows)
      : client_{address}, repeats_rows_{repeats_rows} {}

  std::vector<write_answer> write(const table& target, std::span<const row_write> writes) override;
  /// It also finishes the deletes that it finds unfinished.
  std::vector<stored_row> read(const table& target, std::span<const row_key> keys) override;

  record_store& records() override { return records_; }
  std::vector<diagnostic> check(const table& of) override;
  bool has_room(const table& of) override { return client_.has(of.layout->home()); }
  void make_room(const table& of) override;
  seq_no sample_versions(const std::string& home) override;
  std::vector<std::optional<row>> look(const table& of, std::span<const row_key> keys) override;
  std::unique_ptr<key_cursor> list_keys(const table& of) override;

  [[nodiscard]] hbase_client& client() { return client_; }

private:
  [[nodiscard]] std::vector<stored_row> read_rows(const table& of, std::span<const row_key> keys,
                                                  bool finishes_deletes);
  void finish_delete(const table& of, hbase_row& stored);

  hbase_client client_;
  hbase_records records_{client_};
  bool repeats_rows_;
};

} // namespace penstock
