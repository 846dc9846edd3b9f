#pragma once

#include "config/job.hpp"
#include "connectors/target.hpp"
#include "migration/pace.hpp"

#include <memory>
#include <mutex>
#include <vector>

namespace penstock {

/// Keeps comparisons from harming the servers. Threads may share it.
class throttle {
public:
  throttle(const job& plan, const endpoint& destination);

  /// Waits while a server is too busy or a replica is too far behind.
  void await_calm(const pace& time);
  /// Waits until these rows, which have been read, are within the rate.
  void pay(std::int64_t rows, const pace& time);

private:
  using link = std::pair<endpoint, std::unique_ptr<target>>;

  /// Empty if there is none.
  [[nodiscard]] std::string find_strain();

  verify_config limits_;
  std::vector<link> servers_;
  std::vector<link> replicas_;

  std::timed_mutex looking_;
  pace::clock::time_point next_look_;
  std::mutex paying_;
  pace::clock::time_point paid_until_ = pace::clock::now();
};

} // namespace penstock
