#include "connectors/sink.hpp"
#include "core/fit.hpp"

namespace penstock {
namespace {

class dry_sink final : public sink {
public:
  explicit dry_sink(checkpoint_map stored) : stored_{std::move(stored)} {}

  std::vector<outcomes> apply(std::span<const batch> batches) override {
    std::vector<outcomes> results;
    for (const batch& given : batches) {
      outcomes& result = results.emplace_back();
      for (const change& entry : given.changes) {
        const bool refused = entry.wanted.fault || (entry.wanted.writes &&
                                                    misfit(*given.destination, entry.wanted.image));
        result.push_back(refused ? outcome::held : outcome::written);
      }
    }
    return results;
  }

  retry_report retry(const retry_scope&) override { return {}; }

  std::vector<claimed_progress> claim(std::span<const claim_ptr> claims) override {
    std::vector<claimed_progress> starts;
    for (const claim_ptr& owner : claims) {
      starts.push_back({.owner = owner});
      if (const auto found = stored_.find(owner->partition); found != stored_.end())
        starts.back().reached = found->second;
    }
    return starts;
  }

  save_report save(std::span<const claimed_progress>) override { return {}; }
  void announce(const node_report&) override {}
  void keep_alive() override {}
  void check_tables() override {}

private:
  checkpoint_map stored_;
};

} // namespace

std::unique_ptr<sink> make_dry_sink(checkpoint_map stored) {
  return std::make_unique<dry_sink>(std::move(stored));
}

} // namespace penstock
