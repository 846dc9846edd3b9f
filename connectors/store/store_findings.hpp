#pragma once

#include "connectors/finding_records.hpp"
#include "connectors/store/store_job.hpp"

namespace penstock {

/// What a job's comparisons have found, among a store's records.
class store_findings final : public finding_records {
public:
  store_findings(record_store& records, job_record& own, store_job& job,
                 const std::string& job_name)
      : records_{&records}, own_{&own}, job_{&job}, prefix_{"finding|" + job_name + "|"} {}

  bool is_writable() override { return job_->has_epoch(); }

  std::vector<finding> list() override;
  verdict_counts count() override;
  void write(std::span<const finding> findings) override;
  void erase(std::span<const finding> findings) override;

  mark_map read_marks() override;
  void write_marks(const mark_map& marks) override;
  void advance_marks(const mark_map& seen, const mark_map& reached) override;

private:
  [[nodiscard]] std::string id_of(const finding& entry) const;

  record_store* records_;
  job_record* own_;
  store_job* job_;
  std::string prefix_;
};

} // namespace penstock
