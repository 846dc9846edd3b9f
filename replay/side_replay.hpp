#pragma once

#include "migration/pace.hpp"
#include "replay/itinerary.hpp"
#include "replay/round_terms.hpp"
#include "replay/session_pool.hpp"
#include "replay/shard_view.hpp"
#include "replay/sql_template.hpp"

namespace penstock {

/// What both sides of a round go by.
struct round_ground {
  const round_terms* terms = nullptr;
  const itinerary* route = nullptr;
  round_tally* figures = nullptr;
  /// Whether the round's writes may leave the two sides' tables unlike at any one statement.
  bool do_writes_race = false;
};

struct side_server {
  replay_server server;
  shard_view view;
};

/// Sends a capture to the old servers, or to the new. Each call throws `failure`.
class side_replay {
public:
  /// Each shard has a server of its name, or there is only one.
  side_replay(const round_ground& ground, sync_side side, std::vector<side_server> servers);

  /// It keeps the capture's pace from `start`.
  void run(departure::moment start, const std::stop_token& stop);
  /// Fills in the plans of the slowest samples.
  void explain_all(std::span<round_tally::entry* const> entries, const std::stop_token& stop);

  /// Also after `run` has thrown.
  [[nodiscard]] const side_record& record() const { return record_; }

private:
  void send_all(session_pool& sessions, departure::moment start, const pace& time);
  /// Nothing for a statement that is not to be sent.
  [[nodiscard]] std::optional<turn> prepare(std::int64_t number, const logged_statement& given);
  [[nodiscard]] side_server& server_of(const std::string& shard);
  [[nodiscard]] sql_outcome::result_use
  comparison_of(side_server& on, const logged_statement& given, std::span<const table_use> uses);

  round_ground ground_;
  sync_side side_;
  std::vector<side_server> servers_;
  side_record record_;
  sql_terms terms_;
  sql_template shape_;
};

} // namespace penstock
