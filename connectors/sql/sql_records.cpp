#include "connectors/sql/sql_records.hpp"

#include "connectors/records/job_codec.hpp"
#include "core/text.hpp"

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include <array>

namespace penstock {
namespace {

using nlohmann::json;
using std::chrono::milliseconds;

enum node_column : std::uint8_t { job_at, node_at, seen_at, record_at };

template <class Read>
auto decoded(const table& own, value text, Read read) {
  try {
    return read(json::parse(text.bytes()));
  } catch (const json::exception&) {
    throw failure{{.where = to_string(own.name),
                   .what = "this job's record is not as Penstock wrote it",
                   .effect = "nothing more is written",
                   .fix = "delete the job's rows from this table; the next run writes them anew"}};
  }
}

} // namespace

sql_records::sql_records(engine& server, const own_tables& own, std::string job,
                         std::function<bool()> are_there)
    : server_{&server}, own_{&own}, job_{std::move(job)}, are_there_{std::move(are_there)},
      rows_{server.session(), server.speech()} {}

std::optional<job_history> sql_records::read_history(const std::string& job_name) {
  const std::vector<row> found = rows_of(own_->jobs, job_name);
  if (found.empty())
    return std::nullopt;
  return decoded(own_->jobs, found[0][1], decode_history);
}

void sql_records::write_history(const job_history& history) {
  rows_.write(own_->jobs,
              std::array{row{std::array{value{job_}, value{to_text(encode(history))}}}});
}

void sql_records::announce(const node_report& report) {
  rows_.write(own_->nodes, std::array{row{std::array{value{job_}, value{report.node},
                                                     value{std::to_string(now().count())},
                                                     value{to_text(encode(report))}}}});
}

std::vector<heartbeat> sql_records::list_heartbeats() {
  const std::vector<row> found = rows_of(own_->nodes, job_);
  const milliseconds read_at = now();
  std::vector<heartbeat> all;
  for (const row& stored : found) {
    const milliseconds at{parse_number<std::int64_t>(stored[seen_at].bytes()).value()};
    all.push_back({decoded(own_->nodes, stored[record_at],
                           [&](const json& record) {
                             return decode_report(stored[node_at].bytes(), record);
                           }),
                   at, read_at - at});
  }
  return all;
}

void sql_records::forget(const std::string& node) {
  rows_.remove(own_->nodes, std::array{row_key{std::array{value{job_}, value{node}}}});
}

milliseconds sql_records::now() {
  const auto answer = server_->session().run({std::string{server_->speech().clock()}});
  return milliseconds{parse_number<std::int64_t>(answer.at(0)[0].bytes()).value()};
}

std::vector<row> sql_records::rows_of(const table& own, const std::string& job_name) {
  if (!are_there_())
    return {};
  return rows_.fetch(own, rows_.select_job(own, job_name));
}

} // namespace penstock
