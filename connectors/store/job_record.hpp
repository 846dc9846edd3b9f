#pragma once

#include "connectors/store/record_store.hpp"
#include "core/diagnostic.hpp"
#include "core/job_store.hpp"

#include <nlohmann/json.hpp>

#include <set>

namespace penstock {

/// Of all that Penstock keeps in a store's records, documents and cells.
constexpr int store_format = 1;

/// Parses one of Penstock's records, and gives it to `use`. Throws `failure` if it is damaged.
template <class Use>
auto decoded(const record& stored, Use use) {
  try {
    return use(nlohmann::json::parse(stored.text));
  } catch (const nlohmann::json::exception&) { // Its message may quote a row.
    throw failure{{.where = records_name,
                   .what = "record " + stored.id + " is not as Penstock wrote it",
                   .effect = "nothing more is written",
                   .fix = "restore it, or delete it"}};
  }
}

/// Throws `failure` if a later release wrote the record.
void require_known_format(const record& stored, const nlohmann::json& contents);

/// The one record with all that must change together in a job: its epoch, claims, checkpoints,
/// marks and rules. Each is an entry of a JSON object. A transaction works on a copy, and commits
/// unless another has changed an entry that it took.
class job_record {
public:
  job_record(record_store& records, const std::string& job_name)
      : records_{&records}, id_{"job|" + job_name} {}

  void begin();
  void commit();
  void rollback() noexcept { is_open_ = false; }

  /// Outside a transaction, as they are now. Valid until the next call.
  [[nodiscard]] const nlohmann::json& entries();
  /// Requires a transaction. Null if there is no such entry yet.
  nlohmann::json& take(const std::string& name);

  /// In the open transaction, or else in one of its own.
  template <class Work>
  void update(Work work) {
    if (is_open_)
      return work();
    despite_rivals([&] {
      begin();
      try {
        work();
      } catch (...) {
        rollback();
        throw;
      }
      commit();
    });
  }

private:
  void load();

  record_store* records_;
  std::string id_;
  std::string tag_;
  nlohmann::json entries_;
  /// As they were when they were taken.
  std::map<std::string, nlohmann::json> taken_;
  bool is_open_ = false;
};

} // namespace penstock
