#include "core/fencing.hpp"

#include <ranges>

namespace penstock {
namespace {

void fence_owners(job_store& store, const checkpoint_map& places, const token_source& new_token) {
  std::vector<claim_ptr> claims;
  for (const auto& [partition, place] : places)
    claims.push_back(std::make_shared<const claim>(claim{partition, new_token()}));
  store.write_tokens(claims);
}

/// A partition that is added after a cut-over never has its markers.
std::optional<checkpoint> inherit_gate(const checkpoint_map& stored) {
  gate newest;
  for (const checkpoint& point : std::views::values(stored))
    if (point.passage.epoch() > newest.epoch())
      newest.said = point.passage.said;
  return newest.said ? std::optional{checkpoint{.resume_at = newcomer_start, .passage = newest}}
                     : std::nullopt;
}

} // namespace

std::set<claim_ptr> lock_claims(job_store& store, const std::set<claim_ptr>& claims) {
  std::set<partition_id> distinct;
  for (const claim_ptr& owner : claims)
    distinct.insert(owner->partition);
  const auto tokens = store.lock_tokens(std::vector(distinct.begin(), distinct.end()));

  std::set<claim_ptr> replaced;
  for (const claim_ptr& owner : claims) {
    const auto current = tokens.find(owner->partition);
    if (current == tokens.end() || current->second != owner->token)
      replaced.insert(owner);
  }
  return replaced;
}

std::vector<claimed_progress> take_claims(job_store& store, std::span<const claim_ptr> claims) {
  transaction_scope scope{store};
  store.write_tokens(claims);
  // Only now: until the tokens were replaced, an earlier owner could still move a checkpoint.
  const checkpoint_map stored = store.read_checkpoints();

  std::vector<claimed_progress> starts;
  checkpoint_map restarted;
  for (const claim_ptr& owner : claims) {
    claimed_progress& start = starts.emplace_back(claimed_progress{.owner = owner});
    const auto found = stored.find(owner->partition);
    if (found == stored.end()) {
      start.reached = inherit_gate(stored);
      continue;
    }
    start.reached = {.resume_at = found->second.resume_at, .passage = found->second.passage};
    if (!found->second.stopped.empty())
      restarted[owner->partition] = *start.reached;
  }
  store.write_checkpoints(restarted);
  scope.commit();
  return starts;
}

save_report save_progress(job_store& store, std::span<const claimed_progress> progress) {
  std::set<claim_ptr> claims;
  for (const claimed_progress& entry : progress)
    claims.insert(entry.owner);

  transaction_scope scope{store};
  save_report report{.fenced = lock_claims(store, claims), .stored = store.read_checkpoints()};
  checkpoint_map changed;
  for (const auto& [owner, reached, known_offset] : progress) {
    const auto found = report.stored.find(owner->partition);
    if ((found == report.stored.end() ? 0 : found->second.resume_at.offset) < known_offset)
      report.fenced.insert(owner);
    if (!reached || report.fenced.contains(owner))
      continue;
    const auto [stored, is_new] = report.stored.try_emplace(owner->partition, *reached);
    if (is_new || stored->second != *reached)
      changed[owner->partition] = stored->second = *reached;
  }
  store.write_checkpoints(changed);
  scope.commit();
  return report;
}

void move_checkpoints(job_store& store, const checkpoint_map& places,
                      const token_source& new_token) {
  checkpoint_map all = store.read_checkpoints();
  all.insert(places.begin(), places.end());
  fence_owners(store, all, new_token);
  store.begin_epoch();
  store.write_checkpoints(places);
}

bool set_first_checkpoints(job_store& store, const checkpoint_map& places,
                           const token_source& new_token) {
  transaction_scope scope{store};
  fence_owners(store, places, new_token); // For the locks. A rollback gives the tokens back.
  if (!store.read_checkpoints().empty())
    return false;
  store.write_checkpoints(places);
  scope.commit();
  return true;
}

} // namespace penstock
