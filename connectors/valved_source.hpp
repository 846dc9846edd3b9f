#pragma once

#include "connectors/source.hpp"
#include "core/intake_valve.hpp"

#include <deque>
#include <memory>
#include <mutex>

namespace penstock {

/// Passes on another source's messages as far as its valve allows. The node stays in its group, and
/// finishes what it has taken in.
class valved_source final : public source {
public:
  explicit valved_source(std::shared_ptr<source> inner) : inner_{std::move(inner)} {}

  /// Any thread may call these three.
  void set_valve(intake_valve::setting wanted);
  [[nodiscard]] intake_valve::setting valve() const;
  /// As the last poll had it.
  [[nodiscard]] std::string trouble() const;

  /// Lets go of the other source. After this, only the three above may be called.
  void retire() { inner_.reset(); }

  std::vector<diagnostic> check() override { return inner_->check(); }
  extent_map extents() override { return inner_->extents(); }
  extent_map extents_since(std::chrono::milliseconds time) override {
    return inner_->extents_since(time);
  }
  std::vector<diagnostic> check_retention(const checkpoint_map& stored) override {
    return inner_->check_retention(stored);
  }
  std::optional<roster> find_roster() override { return inner_->find_roster(); }
  void hand_back() override { inner_->hand_back(); }
  [[nodiscard]] bool is_shared() const override { return inner_->is_shared(); }
  void mirror(const checkpoint_map& reached) override { inner_->mirror(reached); }

  void join() override;
  void read(std::vector<reading> readings) override;
  void stop_reading(const claim_ptr& owner) override;
  arrivals poll(bool has_credit, std::chrono::milliseconds patience) override;

private:
  [[nodiscard]] std::vector<parcel> release();

  std::shared_ptr<source> inner_;
  /// Of at most one poll.
  std::deque<parcel> waiting_;
  mutable std::mutex mutex_;
  intake_valve valve_;
  std::string trouble_;
};

} // namespace penstock
