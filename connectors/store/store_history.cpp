#include "connectors/store/store_history.hpp"

#include "connectors/records/job_codec.hpp"

namespace penstock {
namespace {

using nlohmann::json;
using std::chrono::milliseconds;

milliseconds now() {
  return std::chrono::floor<milliseconds>(std::chrono::system_clock::now().time_since_epoch());
}

std::optional<job_history> history_in(job_record& job) {
  const json& entries = job.entries();
  return entries.contains("history") ? std::optional{decode_history(entries["history"])}
                                     : std::nullopt;
}

} // namespace

std::optional<job_history> store_history::read_history() {
  return history_in(*own_);
}

std::optional<job_history> store_history::read_history(const std::string& job_name) {
  job_record other{*records_, job_name};
  return history_in(other);
}

void store_history::write_history(const job_history& history) {
  own_->update([&] { own_->take("history") = encode(history); });
}

void store_history::announce(const node_report& report) {
  json contents = encode(report);
  contents["at"] = now().count();
  records_->overwrite({{node_prefix_ + report.node, to_text(contents)}});
}

std::vector<heartbeat> store_history::list_heartbeats() {
  std::vector<heartbeat> all;
  const milliseconds asked_at = now();
  for (const record& stored : records_->list_all(node_prefix_)) {
    all.push_back(decoded(stored, [&](const json& contents) {
      const milliseconds at{contents.at("at").get<std::int64_t>()};
      return heartbeat{decode_report(stored.id.substr(node_prefix_.size()), contents), at,
                       std::max(asked_at - at, {})};
    }));
  }
  return all;
}

} // namespace penstock
