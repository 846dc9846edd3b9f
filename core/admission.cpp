#include "core/admission.hpp"

#include <algorithm>
#include <ranges>
#include <utility>

namespace penstock {

admission::verdict admission::judge(std::set<std::string> members,
                                    std::span<const std::vector<heartbeat>> by_target) {
  steady_looks_ = std::exchange(members_, members) == members ? steady_looks_ + 1 : 1;
  std::map<std::string, std::set<target_id>> beating;
  for (target_id on = 0; on < by_target.size(); ++on) {
    for (const auto& [said, at, age] : by_target[on]) {
      // A static member stays listed. So does this node's predecessor, whose state folder it has.
      if (said.doing == activity::stopped || said.node == node_)
        members.erase(said.member);
      const bool has_moved = first_seen_.try_emplace({on, said.node}, at).first->second != at;
      if (!has_moved || !members.contains(said.member))
        continue;
      if (said.target_count != by_target.size())
        return verdict::refused;
      beating[said.node].insert(on);
    }
  }
  const auto is_on_all = [&](const auto& targets) { return targets.size() == by_target.size(); };
  return members.empty() || std::ranges::any_of(std::views::values(beating), is_on_all)
             ? verdict::admitted
             : verdict::undecided;
}

} // namespace penstock
