#include "connectors/hbase/layered_store.hpp"

#include "connectors/elasticsearch/search_store.hpp"
#include "connectors/hbase/hbase_cells.hpp"
#include "connectors/hbase/hbase_store.hpp"

#include <fmt/format.h>

#include <ranges>

namespace penstock {
namespace {

constexpr int most_rounds = 16;

seq_no counter_in(const hbase_row& stored, const std::string& column) {
  std::uint64_t count = 0;
  if (const auto cell = stored.cells.find(column); cell != stored.cells.end())
    for (const char byte : cell->second.bytes)
      count = (count << 8U) | static_cast<unsigned char>(byte);
  return static_cast<seq_no>(count);
}

/// Where the layers disagree, the value is unknown, and so equals nothing that a source has.
std::optional<row> common_part(const table& of, const row_key& key, const std::optional<row>& one,
                               const std::optional<row>& other) {
  if (!one || !other)
    return one || other ? std::optional{key_image(of, key)} : std::nullopt;
  std::vector<value> cells(one->size());
  for (std::size_t index = 0; index < cells.size(); ++index)
    if ((*one)[index] == (*other)[index])
      cells[index] = (*one)[index];
  return row{cells};
}

/// The keys that only the index has, and then HBase's. In the other order, a row that the caller
/// has just removed would come again.
class keys_of_both final : public key_cursor {
public:
  keys_of_both(const endpoint& address, const table& of, std::unique_ptr<key_cursor> indexed)
      : cells_{address, true}, of_{&of}, stored_{cells_.list_keys(of)},
        indexed_{std::move(indexed)} {}

  std::vector<row_key> next(std::size_t count) override {
    while (indexed_) {
      if (unsifted_.empty())
        unsifted_ = indexed_->next(count);
      if (unsifted_.empty())
        indexed_.reset();
      std::vector<row_key> keys;
      const std::vector<std::optional<row>> stored = cells_.look(*of_, unsifted_);
      for (std::size_t index = 0; index < stored.size(); ++index)
        if (!stored[index])
          keys.push_back(std::move(unsifted_[index]));
      unsifted_.clear();
      if (!keys.empty())
        return keys;
    }
    return stored_->next(count);
  }

private:
  hbase_store cells_;
  const table* of_;
  std::unique_ptr<key_cursor> stored_;
  std::unique_ptr<key_cursor> indexed_;
  std::vector<row_key> unsifted_;
};

class layered_store final : public store {
public:
  explicit layered_store(const endpoint& address)
      : address_{address}, cells_{address, true}, index_{*address.search} {}

  std::vector<write_answer> write(const table& target, std::span<const row_write> writes) override {
    return cells_.write(target, writes);
  }
  std::vector<stored_row> read(const table& target, std::span<const row_key> keys) override {
    return cells_.read(target, keys);
  }

  std::vector<write_answer> publish(const table& target,
                                    std::span<const row_key* const> keys) override {
    std::vector<std::string> ids;
    std::map<std::string, write_answer> answers;
    std::map<std::string, std::int64_t> steps;
    for (const row_key* key : keys) {
      if (const std::string& id = ids.emplace_back(target.layout->id_of(target, *key));
          id.size() <= max_id_bytes)
        steps[id] = 1;
      else
        answers[id] = {write_answer::kind::rejected,
                       fmt::format("the document's id is longer than {} bytes", max_id_bytes)};
    }
    for (int round = 0; !steps.empty(); ++round) {
      if (round == most_rounds)
        throw outage{outage::kind::busy, "other writers keep changing the same documents"};
      steps = index_documents(target, steps, answers);
    }
    std::vector<write_answer> in_order;
    in_order.reserve(ids.size());
    for (const std::string& id : ids)
      in_order.push_back(answers.at(id));
    return in_order;
  }

  record_store& records() override { return cells_.records(); }
  [[nodiscard]] bool ignores_case() const override { return true; }

  std::vector<diagnostic> check(const table& of) override {
    std::vector<diagnostic> problems = cells_.check(of);
    std::ranges::move(index_.check(of), std::back_inserter(problems));
    return problems;
  }

  bool has_room(const table& of) override { return cells_.has_room(of) && index_.has_room(of); }

  void make_room(const table& of) override {
    cells_.make_room(of);
    index_.make_room(of);
  }

  seq_no sample_versions(const std::string& home) override { return cells_.sample_versions(home); }

  std::vector<std::optional<row>> look(const table& of, std::span<const row_key> keys) override {
    std::vector<std::optional<row>> seen = cells_.look(of, keys);
    const std::vector<std::optional<row>> indexed = index_.look(of, keys);
    for (std::size_t index = 0; index < keys.size(); ++index)
      seen[index] = common_part(of, keys[index], seen[index], indexed[index]);
    return seen;
  }

  std::unique_ptr<key_cursor> list_keys(const table& of) override {
    return std::make_unique<keys_of_both>(address_, of, index_.list_keys(of));
  }

private:
  /// Increments have the server's time, so another writer's delete of the row, up to a version,
  /// hides them. They show again once the counter is as new as a cell that shows.
  void raise_counter(const std::string& home, const hbase_row& stored, const std::string& counter) {
    std::optional<std::int64_t> newest;
    for (const hbase_cell& cell : std::views::values(stored.cells))
      newest = std::max(newest, cell.time);
    if (newest)
      std::ignore = cells_.client().put_if(
          home, {stored.key, {{counter, {std::string(sizeof(seq_no), '\0'), newest}}}}, counter,
          "");
  }

  /// Takes what to add to each document's counter, and returns the same for those to do again.
  std::map<std::string, std::int64_t>
  index_documents(const table& target, const std::map<std::string, std::int64_t>& steps,
                  std::map<std::string, write_answer>& answers) {
    const std::string& home = target.layout->home();
    const std::string counter = counter_column(target);
    std::vector<row_request> wanted;
    for (const auto& [id, step] : steps) {
      cells_.client().increment(home, id, counter, step);
      wanted.push_back({id});
    }
    std::map<std::string, hbase_row> found = cells_.client().get(home, wanted);
    std::map<std::string, std::int64_t> again;
    std::erase_if(wanted, [&](const row_request& request) {
      const hbase_row& stored = found[request.key];
      if (stored.cells.contains(counter))
        return false;
      raise_counter(home, stored, counter);
      again[request.key] = 1;
      return true;
    });
    bulk_body body;
    for (const auto& [id, columns] : wanted)
      body.index(id, counter_in(found[id], counter), "external_gte") +=
          document_in(found[id]).text();

    std::vector<std::string> outdated;
    auto request = wanted.begin();
    for (write_answer& answer : index_.client().bulk(home, body)) {
      if (answer.sort == write_answer::kind::outdated)
        outdated.push_back(request->key);
      answers[request++->key] = std::move(answer);
    }

    // Mostly another writer was faster. But the index may also be older than the counter. A
    // document that was deleted by hand keeps its version unseen for a while, so the steps grow.
    auto id = outdated.begin();
    for (const found_document& indexed : index_.client().get(home, outdated)) {
      again[*id] =
          indexed.source.empty()
              ? 4 * steps.at(*id)
              : std::max<std::int64_t>(indexed.version - counter_in(found[*id], counter), 1);
      ++id;
    }
    return again;
  }

  endpoint address_;
  hbase_store cells_;
  search_store index_;
};

} // namespace

std::unique_ptr<store> make_layered_store(const endpoint& address) {
  if (const endpoint& search = *address.search;
      (search.scheme != "elasticsearch" && search.scheme != "opensearch") || search.host.empty())
    throw failure{{search.location, "`search` names no search server", "nothing was written",
                   "write it as elasticsearch://HOST:PORT or opensearch://HOST:PORT"}};
  return std::make_unique<layered_store>(address);
}

} // namespace penstock
