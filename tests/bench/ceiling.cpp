#include "tests/bench/ceiling.hpp"

#include "connectors/mysql/mysql_connection.hpp"
#include "connectors/postgresql/postgresql_connection.hpp"
#include "core/merge_buffer.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <future>
#include <tuple>

namespace penstock::test {
namespace {

// Penstock's own, so that both pay for as many commits.
constexpr std::size_t most_rows = batch_limits{}.changes;
constexpr auto most_bytes = static_cast<std::size_t>(batch_limits{}.bytes);

statement write_tuples(const std::string& table, std::span<const order> rows,
                       std::size_t note_bytes) {
  statement writes{fmt::format("INSERT INTO {} VALUES ", table)};
  separator comma{","};
  for (const order& each : rows)
    order_values{each, note_bytes}.append_tuple((writes << comma()).text);
  return writes;
}

std::unique_ptr<connection> connect(const scenario& terms, const endpoint& server,
                                    const std::string& database) {
  std::unique_ptr<connection> session;
  if (terms.is_postgresql())
    session = std::make_unique<postgresql_connection>(server);
  else
    session = std::make_unique<mysql_connection>(server);
  session->run({(terms.is_postgresql() ? "SET search_path = " : "USE ") + database});
  return session;
}

/// MySQL's upserts lock gaps, so connections deadlock even though they share no row.
bool try_to_commit(connection& session, const ready_transaction& statements) {
  try {
    for (const statement& sql : statements)
      session.run(sql);
    return true;
  } catch (const outage& trouble) {
    if (trouble.cause() != outage::kind::busy)
      throw;
    return false;
  }
}

} // namespace

ready_sql::ready_sql(std::span<const step> steps, const scenario& terms, int connections)
    : terms_{terms}, shares_(static_cast<std::size_t>(connections)) {
  const std::size_t rows = std::min(most_rows, most_bytes / terms.note_bytes);
  std::map<std::pair<std::size_t, std::string>, std::vector<step>> gathered;
  for (const step& change : steps) {
    // Runs of ids, so that a row keeps to one connection, and inserts stay in order.
    const std::int32_t id = change.newest().id;
    const std::size_t connection = static_cast<std::size_t>(id) / rows % shares_.size();
    std::vector<step>& waiting = gathered[{connection, terms.table_of(id)}];
    waiting.push_back(change);
    if (waiting.size() == rows)
      add_transaction(waiting, connection);
  }
  for (auto& [place, waiting] : gathered)
    add_transaction(waiting, place.first);
}

/// In key order. No id comes back after its delete, so deletes may go last.
void ready_sql::add_transaction(std::vector<step>& steps, std::size_t connection) {
  if (steps.empty())
    return;
  std::ranges::sort(steps, {}, [](const step& change) {
    return std::tuple{change.newest().id, change.newest().version, !change.after};
  });
  const std::string table = terms_.table_of(steps.front().newest().id);
  std::vector<order> written;
  std::vector<std::int32_t> deleted;
  for (const step& change : steps) {
    if (terms_.is_postgresql() && !written.empty() && written.back().id == change.newest().id)
      written.pop_back();
    if (change.after)
      written.push_back(*change.after);
    else
      deleted.push_back(change.newest().id);
  }
  statement writes = terms_.is_postgresql() ? write_arrays(table, written)
                                            : write_tuples(table, written, terms_.note_bytes);
  if (std::ranges::any_of(steps, [](const step& change) { return change.before && change.after; }))
    writes << (terms_.is_postgresql()
                   ? " ON CONFLICT (id) DO UPDATE SET k = excluded.k, c = excluded.c"
                   : " ON DUPLICATE KEY UPDATE k = VALUES(k), c = VALUES(c)");
  ready_transaction& into = shares_[connection].emplace_back();
  if (!deleted.empty())
    into.push_back({"BEGIN"});
  if (!written.empty())
    into.push_back(std::move(writes));
  if (!deleted.empty())
    into.insert(into.end(),
                {{fmt::format("DELETE FROM {} WHERE id IN ({})", table, fmt::join(deleted, ","))},
                 {"COMMIT"}});
  steps.clear();
}

/// An array for each column, as Penstock binds them, which spares the server parsing the rows.
statement ready_sql::write_arrays(const std::string& table, std::span<const order> rows) {
  constexpr std::size_t columns = 5;
  statement writes{fmt::format(
      "INSERT INTO {} SELECT unnest($1)::int, unnest($2)::int, unnest($3), unnest($4), unnest($5)",
      table)};
  writes.arrays.resize(columns);
  for (const order& each : rows) {
    const order_values values{each, terms_.note_bytes};
    const row& kept = bound_.emplace_back(std::array<value, columns>{
        value{std::to_string(values.id)}, value{std::to_string(values.k)}, value{values.order_no},
        value{values.c}, value{values.pad}});
    for (std::size_t index = 0; index < columns; ++index)
      writes.arrays[index].cells.push_back(kept[index]);
  }
  return writes;
}

void ready_sql::send(const endpoint& server, const std::string& database) const {
  std::vector<std::future<void>> senders;
  senders.reserve(shares_.size());
  for (const std::vector<ready_transaction>& share : shares_) {
    senders.push_back(std::async(std::launch::async, [&] {
      const auto session = connect(terms_, server, database);
      for (const ready_transaction& statements : share)
        while (!try_to_commit(*session, statements))
          session->rollback();
    }));
  }
  for (auto& sender : senders)
    sender.get();
}

} // namespace penstock::test
