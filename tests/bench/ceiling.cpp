#include "tests/bench/ceiling.hpp"

#include "connectors/mysql/mysql_connection.hpp"
#include "core/merge_buffer.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <future>

namespace penstock::test {
namespace {

// Penstock's own, so that both pay for as many commits.
constexpr std::size_t most_rows = batch_limits{}.changes;
constexpr auto most_bytes = static_cast<std::size_t>(batch_limits{}.bytes);

/// One transaction, in key order. No id comes back after its delete, so deletes may go last.
void add_transaction(std::vector<step>& steps, const scenario& terms,
                     std::vector<ready_transaction>& share) {
  if (steps.empty())
    return;
  std::ranges::sort(steps, {}, [](const step& change) {
    return std::pair{change.newest().id, change.newest().version};
  });
  const std::string table = terms.table_of(steps.front().newest().id);
  statement writes{fmt::format("INSERT INTO {} VALUES ", table)};
  std::vector<std::int32_t> deleted;
  separator comma{","};
  for (const step& change : steps) {
    if (change.after)
      order_values{*change.after, terms.note_bytes}.append_tuple((writes << comma()).text);
    else
      deleted.push_back(change.newest().id);
  }
  if (std::ranges::any_of(steps, [](const step& change) { return change.before && change.after; }))
    writes << " ON DUPLICATE KEY UPDATE k = VALUES(k), c = VALUES(c)";
  ready_transaction& into = share.emplace_back();
  if (!deleted.empty())
    into.push_back({"BEGIN"});
  if (deleted.size() < steps.size())
    into.push_back(std::move(writes));
  if (!deleted.empty())
    into.insert(into.end(),
                {{fmt::format("DELETE FROM {} WHERE id IN ({})", table, fmt::join(deleted, ","))},
                 {"COMMIT"}});
  steps.clear();
}

/// Upserts lock gaps, so connections deadlock even though they share no row.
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
    : shares_(static_cast<std::size_t>(connections)) {
  const std::size_t rows = std::min(most_rows, most_bytes / terms.note_bytes);
  std::map<std::pair<std::size_t, std::string>, std::vector<step>> gathered;
  for (const step& change : steps) {
    // Runs of ids, so that a row keeps to one connection, and inserts stay in order.
    const std::int32_t id = change.newest().id;
    const std::size_t connection = static_cast<std::size_t>(id) / rows % shares_.size();
    std::vector<step>& waiting = gathered[{connection, terms.table_of(id)}];
    waiting.push_back(change);
    if (waiting.size() == rows)
      add_transaction(waiting, terms, shares_[connection]);
  }
  for (auto& [place, waiting] : gathered)
    add_transaction(waiting, terms, shares_[place.first]);
}

void ready_sql::send(const endpoint& server, const std::string& database) const {
  std::vector<std::future<void>> senders;
  senders.reserve(shares_.size());
  for (const std::vector<ready_transaction>& share : shares_) {
    senders.push_back(std::async(std::launch::async, [&] {
      mysql_connection session{server};
      session.run({"USE " + database});
      for (const ready_transaction& statements : share)
        while (!try_to_commit(session, statements))
          session.rollback();
    }));
  }
  for (auto& sender : senders)
    sender.get();
}

} // namespace penstock::test
