#pragma once

#include "connectors/job_records.hpp"
#include "connectors/store/job_record.hpp"

namespace penstock {

/// A job's rules and heartbeats, among a store's records. Times are each node's own.
class store_history final : public job_records {
public:
  store_history(record_store& records, job_record& own, const std::string& job_name)
      : records_{&records}, own_{&own}, node_prefix_{"node|" + job_name + "|"} {}

  std::optional<job_history> read_history() override;
  std::optional<job_history> read_history(const std::string& job_name) override;
  void write_history(const job_history& history) override;

  void announce(const node_report& report) override;
  std::vector<heartbeat> list_heartbeats() override;
  void forget(const std::string& node) override { records_->overwrite({{node_prefix_ + node}}); }

private:
  record_store* records_;
  job_record* own_;
  std::string node_prefix_;
};

} // namespace penstock
