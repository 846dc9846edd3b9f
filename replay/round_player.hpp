#pragma once

#include "replay/side_replay.hpp"

namespace penstock {

/// One round: the capture, on the old side and on the new at once.
class round_player {
public:
  /// Checks the terms and the whole capture, and reaches no server. Throws `failure`.
  round_player(const job& plan, round_terms terms);
  round_player(const round_player&) = delete;
  round_player& operator=(const round_player&) = delete;
  ~round_player() = default;

  /// Throws `failure`.
  void reach_servers();
  /// What ends it early goes to `problems`, and leaves the round incomplete.
  [[nodiscard]] replay_round play(const std::stop_token& stop, std::vector<diagnostic>& problems);

private:
  void check_writes() const;
  void check_neighbours(const endpoint& written) const;
  [[nodiscard]] bool takes_writes(const endpoint& server) const;

  const job* plan_;
  round_terms terms_;
  /// By side.
  std::array<std::vector<endpoint>, 2> chosen_;
  itinerary route_;
  round_tally figures_;
  std::array<std::optional<side_replay>, 2> sides_;
};

} // namespace penstock
