#pragma once

#include "core/change.hpp"
#include "core/crew.hpp"
#include "core/fencing.hpp"
#include "core/held_row.hpp"
#include "core/unpacker.hpp"

#include <vector>

/// What actors send each other, besides the types of `core/`. interfaces.hpp says who takes which.
namespace penstock::message {

struct tick {};
struct stop {};

struct poll {
  bool has_credit = false;
};

struct read {
  std::vector<reading> readings;
};

struct stop_reading {
  claim_ptr owner;
};

struct hand_back {};

struct find_ends {};

struct ends {
  std::optional<extent_map> found;
};

struct publish {
  checkpoint_map reached;
};

struct lane_free {
  std::size_t lane = 0;
};

struct write {
  std::vector<batch> batches;
};

struct written {
  std::vector<batch> batches;
  std::vector<outcomes> results;
};

struct take_claims {
  std::vector<claim_ptr> claims;
};

struct claimed {
  target_id target = 0;
  std::vector<claimed_progress> starts;
};

struct save {
  std::vector<claimed_progress> progress;
};

struct saved {
  target_id target = 0;
  save_report report;
};

struct announced {
  target_id target = 0;
};

struct retried {
  target_id target = 0;
  retry_report report;
};

struct recovered {
  target_id target = 0;
  std::size_t sink = 0;
};

} // namespace penstock::message
