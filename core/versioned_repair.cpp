#include "core/versioned_repair.hpp"

#include "core/versioned_write.hpp"

#include <algorithm>
#include <limits>
#include <ranges>
#include <utility>

namespace penstock {
namespace {

constexpr int max_attempts = 8;

class repair {
public:
  repair(versioned_rows& rows, versioned_job& job, origin& source, const table& target,
         const repair_care* care)
      : rows_{&rows}, job_{&job}, source_{&source}, target_{&target}, care_{care},
        floor_{job.read_epoch().at(no_offset)} {}

  repair_result run(std::span<const doubt> doubts) && {
    for (const doubt& entry : doubts)
      if (std::string& awaited = pending_[entry.key]; !entry.stamp.empty())
        awaited = entry.stamp;
    try {
      for (int attempt = 0; attempt < max_attempts && !pending_.empty(); ++attempt)
        try_all();
    } catch (const unfit_target& unknown) {
      for (const row_key& key : pending_keys())
        give_up(key, unknown.problem().what);
    }
    explain_obstacles();
    result_.restless = pending_keys();
    return std::move(result_);
  }

private:
  struct step {
    const row_key* key = nullptr;
    const row_state* state = nullptr;
    std::optional<row> image;
  };

  [[nodiscard]] std::vector<row_key> pending_keys() const {
    const auto keys = std::views::keys(pending_);
    return {keys.begin(), keys.end()};
  }

  void give_up(const row_key& key, const std::string& why) {
    result_.obstacles[key] = "it cannot be repaired yet: " + why;
    pending_.erase(key);
  }

  [[nodiscard]] row over_stored(const row& image, const stored_row& stored) const {
    if (!stored.image)
      return image;
    std::vector<value> spared(target_->columns.size());
    for (const std::size_t index :
         care_ == nullptr ? std::span<const std::size_t>{} : std::span{care_->spared})
      spared[index] = (*stored.image)[index];
    return row{spared}.over(image).over(*stored.image);
  }

  std::vector<step> plan(std::span<const row_key> keys, std::span<const row_state> states) {
    const origin::rows found = source_->read(*target_, keys);
    std::vector<step> steps;
    for (std::size_t index = 0; index < keys.size(); ++index) {
      std::string obstacle;
      const std::optional<edit> wanted =
          choose_repair(*source_, *target_, found, keys[index], obstacle);
      if (!wanted || wanted->fault)
        give_up(keys[index], wanted ? *wanted->fault : obstacle);
      else
        steps.push_back({&keys[index], &states[index],
                         wanted->writes
                             ? std::optional{over_stored(wanted->image, states[index].stored)}
                             : std::nullopt});
    }
    return steps;
  }

  void announce(std::span<const step> steps) const {
    std::vector<row_key> keys;
    std::vector<row> former;
    for (const step& each : steps) {
      keys.push_back(*each.key);
      if (const std::optional<row>& image = each.state->stored.image)
        former.push_back(*image);
    }
    care_->before_commit(keys, former);
  }

  /// Leaves only the steps that were written.
  void sift(std::vector<step>& steps, std::span<const write_answer> answers) {
    std::vector<step> written;
    for (std::size_t index = 0; index < steps.size(); ++index) {
      if (answers.empty() || answers[index].sort == write_answer::kind::written)
        written.push_back(std::move(steps[index]));
      else if (answers[index].sort == write_answer::kind::rejected)
        give_up(*steps[index].key, answers[index].detail);
      else if (answers[index].unseen != no_version)
        obstructing_[*steps[index].key] = answers[index].unseen;
    }
    steps = std::move(written);
  }

  /// A row that another writer has deleted may read as absent, and still keep its version.
  [[nodiscard]] seq_no floor_of(const row_key& key) const {
    const auto found = obstructing_.find(key);
    return found == obstructing_.end() || found->second == std::numeric_limits<seq_no>::max()
               ? floor_
               : std::max(floor_, found->second + 1);
  }

  void try_all() {
    const std::vector<row_key> keys = pending_keys();
    const std::vector<row_state> states = read_states(*rows_, *job_, *target_, keys);
    std::vector<step> steps = plan(keys, states);
    if (care_ != nullptr)
      announce(steps);

    // The stamp stays, so that what was stale is still stale.
    std::vector<row_write> writes;
    writes.reserve(steps.size());
    for (const auto& [key, state, image] : steps)
      writes.push_back({key, image ? &*image : nullptr, state->next_version(floor_of(*key)),
                        state->stored.by, &state->stored, state->stored.image.has_value()});
    sift(steps, rows_->write(*target_, writes));
    const auto written = steps | std::views::transform(&step::key);
    sift(steps, rows_->publish(*target_, std::vector(written.begin(), written.end())));
    if (rows_->is_feed())
      leave_out_changed(steps);
    clear_records(steps);
  }

  /// A feed takes even a write that has lost a race. So it gets another, until one stays true.
  void leave_out_changed(std::vector<step>& steps) {
    const origin::rows again = source_->read(*target_, pending_keys());
    std::erase_if(steps, [&](const step& each) {
      const auto now = again.find(*each.key);
      return each.image != (now == again.end() ? std::nullopt : std::optional{now->second.image});
    });
  }

  void clear_records(std::span<const step> steps) {
    std::vector<shelf_slot> held;
    std::vector<row_key> keys;
    for (const step& each : steps) {
      keys.push_back(*each.key);
      if (each.state->slot.record)
        held.push_back({.key = *each.key, .tag = each.state->slot.tag});
    }
    std::vector<shelf_slot> rechecks;
    for (const shelf_slot& slot : job_->read_slots(*target_, shelf::rechecks, keys))
      if (slot.record && slot.record->stamp() == pending_.at(slot.key))
        rechecks.push_back({.key = slot.key, .tag = slot.tag});
    for (const auto& [among, slots] :
         {std::pair{shelf::rows, &held}, {shelf::rechecks, &rechecks}}) {
      const std::vector<bool> done = job_->swap_slots(*target_, among, *slots);
      result_.settled += std::count(done.begin(), done.end(), true);
    }
    for (const row_key& key : keys)
      pending_.erase(key);
  }

  void explain_obstacles() {
    const auto keys = std::views::keys(result_.obstacles);
    std::vector<shelf_slot> changed;
    for (shelf_slot& slot :
         job_->read_slots(*target_, shelf::rechecks, std::vector(keys.begin(), keys.end()))) {
      const std::string& why = result_.obstacles.at(slot.key);
      if (slot.record && std::exchange(slot.record->cause.detail, why) != why)
        changed.push_back(std::move(slot));
    }
    std::ignore = job_->swap_slots(*target_, shelf::rechecks, changed);
  }

  versioned_rows* rows_;
  versioned_job* job_;
  origin* source_;
  const table* target_;
  const repair_care* care_;
  seq_no floor_;
  /// With the stamp of the recheck record that has been waited for, if there is one.
  std::map<row_key, std::string> pending_;
  /// The versions that turned earlier attempts down, where the store has named them.
  std::map<row_key, seq_no> obstructing_;
  repair_result result_;
};

} // namespace

repair_result repair_versioned(versioned_rows& rows, versioned_job& job, origin& source,
                               const table& target, std::span<const doubt> doubts,
                               const repair_care* care) {
  return repair{rows, job, source, target, care}.run(doubts);
}

} // namespace penstock
