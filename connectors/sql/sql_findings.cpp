#include "connectors/sql/sql_findings.hpp"

#include "connectors/records/held_record.hpp"
#include "connectors/records/job_codec.hpp"
#include "connectors/sql/own_rows.hpp"
#include "core/text.hpp"

#include <fmt/core.h>

#include <array>

namespace penstock {
namespace {

constexpr std::size_t rows_in_a_transaction = 1000;

enum difference_column : std::uint8_t {
  schema_at = 1,
  table_at,
  id_at,
  kind_at,
  stamp_at,
  record_at
};
enum mark_column : std::uint8_t {
  topic_at = 2,
  number_at,
  offset_at,
  fingerprint_at,
  gap_at,
  basis_at
};

/// A later release, in a rolling upgrade, may know more kinds.
verdict verdict_in(value cell) {
  return parse_verdict(cell.bytes()).value_or(verdict::pending);
}

finding from_row(const row& stored) {

  finding entry{
      .table = {std::string{stored[schema_at].bytes()}, std::string{stored[table_at].bytes()}},
      .kind = verdict_in(stored[kind_at]),
      .stamp = number_in(stored[stamp_at])};
  decode_details(stored[record_at].bytes(), entry);
  return entry;
}

template <class Visit>
void for_each_page(std::span<const finding> rest, Visit visit) {
  while (!rest.empty()) {
    const auto page = rest.first(std::min(rest.size(), rows_in_a_transaction));
    visit(page);
    rest = rest.subspan(page.size());
  }
}

} // namespace

sql_findings::sql_findings(engine& server, transaction& store, const own_tables& own,
                           std::string job, std::function<bool()> are_there)
    : server_{&server}, store_{&store}, own_{&own}, job_{std::move(job)},
      are_there_{std::move(are_there)}, rows_{server.session(), server.speech()} {}

bool sql_findings::is_writable() {
  const std::array written{&own_->differences, &own_->verified};
  return are_there_() && server_->check(written, {}).empty();
}

std::vector<finding> sql_findings::list() {
  std::vector<finding> all;
  if (!are_there_())
    return all;
  const table& own = own_->differences;
  for (const row& stored : rows_.fetch(own, rows_.select_job(own, job_))) {
    try {
      all.push_back(from_row(stored));
    } catch (const std::exception&) { // Its message may quote the key.
      throw failure{{.where = to_string(own.name),
                     .what = fmt::format("record {} is damaged", stored[id_at].bytes()),
                     .effect = "there is no verdict",
                     .fix = "delete that record, and run a full `penstock verify`"}};
    }
  }
  return all;
}

verdict_counts sql_findings::count() {
  verdict_counts counts;
  if (!are_there_())
    return counts;
  const table& own = own_->differences;
  const std::string kind = server_->speech().quote(own.columns[kind_at].name);
  statement query{
      fmt::format("SELECT {}, COUNT(*) FROM {} WHERE ", kind, server_->speech().name_of(own.name))};
  rows_.append_condition(query, own.columns.front(), " = ", job_);
  for (const row& found : server_->session().run(query << " GROUP BY " << kind))
    counts[verdict_in(found[0])] += number_in(found[1]);
  return counts;
}

void sql_findings::write(std::span<const finding> findings) {
  for_each_page(findings, [&](std::span<const finding> page) {
    std::vector<row> images;
    for (const finding& entry : page)
      images.push_back(to_row(entry));
    rows_.write(own_->differences, images);
  });
}

void sql_findings::erase(std::span<const finding> findings) {
  const table& own = own_->differences;
  for_each_page(findings, [&](std::span<const finding> page) {
    std::vector<row_key> keys;
    std::map<row_key, std::int64_t> stamps;
    for (const finding& entry : page)
      stamps[keys.emplace_back(own.key(), to_row(entry))] = entry.stamp;
    transaction_scope scope{*store_};
    std::vector<row_key> unchanged;
    for (const row& stored : rows_.read(own, keys, lock_mode::exclusive))
      if (row_key key{own.key(), stored}; stamps.at(key) == number_in(stored[stamp_at]))
        unchanged.push_back(std::move(key));
    rows_.remove(own, unchanged);
    scope.commit();
  });
}

mark_map sql_findings::read_marks() {
  return are_there_() ? fetch_marks(lock_mode::none) : mark_map{};
}

void sql_findings::write_marks(const mark_map& marks) {
  std::vector<row> images;
  for (const auto& [partition, mark] : marks)
    images.emplace_back(std::array{
        value{job_}, value{""}, value{partition.topic}, value{std::to_string(partition.number)},
        value{std::to_string(mark.at.offset)}, value{std::to_string(mark.at.fingerprint)},
        value{std::to_string(mark.gap)}, value{std::to_string(mark.basis)}});
  rows_.write(own_->verified, images);
}

void sql_findings::advance_marks(const mark_map& seen, const mark_map& reached) {
  transaction_scope scope{*store_};
  const mark_map stored = fetch_marks(lock_mode::exclusive);
  write_marks(marks_to_advance(seen, reached, stored, store_->read_checkpoints()));
  scope.commit();
}

row sql_findings::to_row(const finding& entry) const {
  return row{std::array{value{job_}, value{entry.table.database}, value{entry.table.table},
                        value{held_id(shelf::rows, entry.key)}, value{to_string(entry.kind)},
                        value{std::to_string(entry.stamp)}, value{encode_details(entry)}}};
}

mark_map sql_findings::fetch_marks(lock_mode lock) {
  const table& own = own_->verified;
  statement query = rows_.select_job(own, job_);
  mark_map marks;
  for (const row& stored : rows_.fetch(own, query << server_->speech().locking(lock)))
    marks[{std::string{stored[topic_at].bytes()},
           static_cast<std::int32_t>(number_in(stored[number_at]))}] = {
        .at = {number_in(stored[offset_at]), number_in(stored[fingerprint_at])},
        .gap = number_in(stored[gap_at]),
        .basis = number_in(stored[basis_at])};
  return marks;
}

} // namespace penstock
