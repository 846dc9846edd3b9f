#pragma once

#include "tests/simulation/pair/process.hpp"

namespace penstock::simulation {

/// An application. It tries either side, and writes only where the table of owners lets it.
class client {
public:
  struct habits {
    milliseconds longest_rest{};
    time_point until;
    bool moves_keys = false;
    /// It writes only paused buckets, and only before they are sealed.
    bool is_rogue = false;
  };

  client(model_pair& pair, habits ways)
      : pair_{&pair}, ways_{ways}, self_{pair, [this] { run(); }, true} {}

  [[nodiscard]] process& self() { return self_; }

private:
  void run();
  /// A long query that only reads, and holds up whoever writes the bucket there.
  void lock_bucket(const model_side& on, std::size_t number);
  [[nodiscard]] bool may_write(const model_side& on, std::size_t number);
  /// Returns false if the table's keys forbid the change that it drew.
  [[nodiscard]] bool change_row(const model_side& on, std::size_t id);

  model_pair* pair_;
  habits ways_;
  process self_;
};

/// Few, so that rows fight over them; and each bucket has its own, since no protocol could keep
/// two sides from granting the same one.
[[nodiscard]] std::string any_email(scheduler& clock, std::size_t id);

} // namespace penstock::simulation
