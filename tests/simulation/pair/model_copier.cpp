#include "tests/simulation/pair/model_copier.hpp"

namespace penstock::simulation {

void model_copier::run() {
  scheduler& clock = *pair_->clock;
  self_.persist([&] { from_->record_start(store()); });
  is_careful_ = !from_->nodes.empty() && !clock.one_in(4); // Heartbeats may be late.
  pair_->note(is_careful_ ? "copiers beside nodes" : "copiers that take the claims",
              to_string(from_->side));
  if (!is_careful_)
    claim_all();

  for (std::size_t next = journal_->reached; next < (journal_->replaces ? 2 : 1) * id_count;) {
    const bool sweeps = next >= id_count;
    std::vector<row_key> keys;
    do
      keys.push_back(key_at(next++ % id_count));
    while (keys.size() < journal_->chunk_rows && next % id_count != 0);
    self_.persist([&] { sweeps ? sweep(keys) : load(keys); });
    if (clock.one_in(2))
      journal_->reached = next;
  }
  self_.persist([&] { settle_held_rows(); });
  journal_->is_finished = true;
  pair_->note("copies finished", to_string(from_->side));
}

void model_copier::claim_all() {
  std::vector<claim_ptr> claims;
  for (const auto& [partition, offsets] : from_->topic.extents())
    claims.push_back(std::make_shared<const claim>(claim{partition, pair_->clock->new_token()}));
  self_.persist([&] { std::ignore = take_claims(store(), claims); });
  terms_.claims = {claims.begin(), claims.end()};
}

void model_copier::load(std::span<const row_key> keys) {
  const table& users = from_->destination();
  rows_by_table rows{{&users, self_.rows_of(*from_).read(users, keys)}};
  self_.rest(pair_->clock->up_to(journal_->longest_chunk));
  if (auto rest = is_careful_ ? std::nullopt : load_rows(store(), rows, terms_))
    rows = std::move(*rest);
  else if (!std::exchange(is_careful_, true))
    pair_->note("copiers that a node fences", to_string(from_->side));
  reload(rows[&users]);
}

void model_copier::sweep(std::span<const row_key> keys) {
  const table& users = from_->destination();
  origin::rows extra = self_.rows_of(*from_->other).read(users, keys);
  std::erase_if(extra, [&](const auto& entry) { return from_->find(entry.first).has_value(); });
  reload(extra);
}

void model_copier::reload(const origin::rows& rows) {
  live_origin source = self_.rows_of(*from_);
  writer to{store()};
  reload_rows(to, source, from_->destination(), rows, terms_.label);
}

void model_copier::settle_held_rows() {
  const table& users = from_->destination();
  if (journal_->replaces) {
    std::vector<doubt> doubts;
    for (const held_row& record : store().list_held(users, {}, {}, id_count))
      doubts.push_back({&users, record.key});
    live_origin source = self_.rows_of(*from_);
    std::ignore = repair_rows(store(), source, users, doubts);
  }
  for (writer rows{store()}; rows.retry(from_->tables, {}).released > 0;) {
  }
}

} // namespace penstock::simulation
