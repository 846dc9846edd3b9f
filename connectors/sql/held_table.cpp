#include "connectors/sql/held_table.hpp"

#include "connectors/records/held_record.hpp"
#include "core/text.hpp"

#include <algorithm>
#include <array>

namespace penstock {
namespace {

constexpr std::size_t page_bytes = std::size_t{4} << 20U;

enum held_column : std::uint8_t { job_at, database_at, table_at, id_at, reason_at, record_at };

table_name name_from(value database, value table) {
  return {.database = std::string{database.bytes()}, .table = std::string{table.bytes()}};
}

std::vector<held_entry> decode(const std::vector<row>& stored) {
  std::vector<held_entry> entries;
  entries.reserve(stored.size());
  for (const row& found : stored)
    entries.push_back(decode_record(name_from(found[database_at], found[table_at]),
                                    std::string{found[id_at].bytes()}, found[record_at].bytes()));
  return entries;
}

} // namespace

held_table::held_table(engine& server, const table& definition, std::string job)
    : server_{&server}, definition_{&definition}, rows_{server.session(), server.speech()},
      job_{std::move(job)} {}

std::map<table_name, std::int64_t> held_table::count() {
  const std::string tables = name_of(database_at) + ", " + name_of(table_at);
  statement query = select(tables + ", COUNT(*)");
  append_condition(query, job_at, " = ", job_);
  query << " GROUP BY " << tables;

  std::map<table_name, std::int64_t> counts;
  for (const row& found : server_->session().run(query))
    counts[name_from(found[0], found[1])] = parse_number<std::int64_t>(found[2].bytes()).value();
  return counts;
}

std::int64_t held_table::count_rechecks() {
  statement query = select("COUNT(*)");
  append_condition(query, job_at, " = ", job_);
  append_shelf_condition(query, shelf::rechecks);
  return parse_number<std::int64_t>(server_->session().run(query).at(0)[0].bytes()).value();
}

bool held_table::has_any() {
  statement query = select("1");
  append_condition(query, job_at, " = ", job_);
  return !server_->session().run(query << server_->speech().limit(1, 0)).empty();
}

std::optional<std::set<std::string>> held_table::list_ids(const table_name& of, shelf among,
                                                          std::size_t most) {
  statement query = select(name_of(id_at));
  append_table_condition(query, of);
  append_shelf_condition(query, among);
  std::set<std::string> ids;
  for (const row& found : server_->session().run(query << server_->speech().limit(most + 1, 0)))
    ids.emplace(found[0].bytes());
  return ids.size() > most ? std::nullopt : std::optional{std::move(ids)};
}

std::vector<held_entry> held_table::page(const table_name& of, std::optional<shelf> among,
                                         std::optional<hold_reason> only,
                                         const std::string& after_id, std::size_t limit) {
  statement query = select(name_of(id_at) + ", LENGTH(" + name_of(record_at) + ")");
  append_table_condition(query, of);
  append_condition(query << " AND ", id_at, " > ", after_id);
  if (among)
    append_shelf_condition(query, *among);
  if (only)
    append_condition(query << " AND ", reason_at, " = ", to_string(*only));
  query << " ORDER BY " << name_of(id_at) << server_->speech().limit(limit, 0);

  for (;;) {
    std::vector<std::string> ids;
    std::size_t bytes = 0;
    for (const row& found : server_->session().run(query)) {
      ids.emplace_back(found[0].bytes());
      bytes += parse_number<std::size_t>(found[1].bytes()).value();
      if (bytes >= page_bytes)
        break;
    }
    auto entries = decode(rows_.read(*definition_, keys(of, ids), lock_mode::none));
    std::ranges::sort(entries, {}, &held_entry::id);
    // An empty page means the end, so look again if these have all been written meanwhile.
    if (ids.empty() || !entries.empty())
      return entries;
  }
}

std::vector<held_entry> held_table::lock(const table_name& of, std::span<const std::string> ids) {
  return decode(rows_.read(*definition_, keys(of, ids), lock_mode::exclusive));
}

void held_table::write(std::span<const held_entry> entries) {
  std::vector<row> images;
  images.reserve(entries.size());
  for (const held_entry& entry : entries)
    images.emplace_back(std::array{value{job_}, value{entry.table.database},
                                   value{entry.table.table}, value{entry.id},
                                   value{to_string(entry.reason)}, value{encode_record(entry)}});
  rows_.write(*definition_, images);
}

void held_table::erase(const table_name& of, std::span<const std::string> ids) {
  rows_.remove(*definition_, keys(of, ids));
}

std::string held_table::name_of(std::size_t column) const {
  return server_->speech().quote(definition_->columns[column].name);
}

statement held_table::select(const std::string& what) const {
  return {"SELECT " + what + " FROM " + server_->speech().keyed(*definition_) + " WHERE "};
}

void held_table::append_condition(statement& sql, std::size_t column, std::string_view comparison,
                                  std::string_view bytes) const {
  rows_.append_condition(sql, definition_->columns[column], comparison, bytes);
}

void held_table::append_table_condition(statement& sql, const table_name& of) const {
  append_condition(sql, job_at, " = ", job_);
  append_condition(sql << " AND ", database_at, " = ", of.database);
  append_condition(sql << " AND ", table_at, " = ", of.table);
}

void held_table::append_shelf_condition(statement& sql, shelf among) const {
  append_condition(sql << " AND ", id_at, among == shelf::rows ? " < " : " > ", recheck_mark);
}

std::vector<row_key> held_table::keys(const table_name& of,
                                      std::span<const std::string> ids) const {
  std::vector<row_key> all;
  all.reserve(ids.size());
  for (const std::string& id : ids)
    all.emplace_back(std::array{value{job_}, value{of.database}, value{of.table}, value{id}});
  return all;
}

} // namespace penstock
