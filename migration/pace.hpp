#pragma once

#include "core/backoff.hpp"
#include "core/diagnostic.hpp"

#include <chrono>
#include <optional>
#include <stop_token>

namespace penstock {

/// The work was stopped, or ran out of time.
class interrupted : public failure {
public:
  using failure::failure;
};

/// What to say when work ends early.
struct unfinished_work {
  const char* effect = "not every row was compared";
  const char* fix = "run it again; a full comparison goes on with --resume";
  /// What its deadline is called.
  const char* limit = "--timeout";
};

/// How long work may go on. Each call throws `interrupted` once it may not.
class pace {
public:
  using clock = std::chrono::steady_clock;

  explicit pace(std::stop_token stop, std::optional<clock::time_point> deadline = {},
                unfinished_work words = {})
      : stop_{std::move(stop)}, deadline_{deadline}, words_{words} {}

  /// For a thread that is stopped by whoever minds this one.
  [[nodiscard]] pace under(std::stop_token stop) const { return pace{std::move(stop), {}, words_}; }

  void check() const;
  void rest_until(clock::time_point until) const;
  void rest(clock::duration length) const { rest_until(clock::now() + length); }

  /// Repeats the work through a short outage: servers drop connections that have been idle.
  template <class Work>
  auto persist(const Work& work) const { // NOLINT(modernize-use-nodiscard): it may be void.
    backoff waits{std::chrono::milliseconds{1}, std::chrono::seconds{2}};
    for (std::optional<clock::time_point> first_failure;;) {
      check();
      try {
        return work();
      } catch (const outage& trouble) {
        first_failure = first_failure.value_or(clock::now());
        give_up_if_lasting(trouble, *first_failure);
        rest(waits.next());
      }
    }
  }

private:
  void give_up_if_lasting(const outage& trouble, clock::time_point since) const;

  std::stop_token stop_;
  std::optional<clock::time_point> deadline_;
  unfinished_work words_;
};

} // namespace penstock
