#pragma once

#include "core/diagnostic.hpp"
#include "core/held_row.hpp"
#include "core/node_report.hpp"
#include "core/reading.hpp"

#include <cstdint>
#include <string>
#include <vector>

namespace penstock {

/// An order to the target met an outage.
struct setback {
  enum class task : std::uint8_t {
    lane,     ///< It tries again by itself.
    progress, ///< In place of the answer to `claim`, `save` or `announce`.
    retry     ///< In place of the answer to `retry`.
  };

  target_id target = 0;
  /// Among those of that target.
  std::size_t sink = 0;
  task during = task::lane;
  outage::kind cause = outage::kind::busy;
  std::string what;
};

/// Those who do what a `coordinator` decides. No call waits: answers come back as its events.
class crew {
public:
  virtual ~crew() = default;

  /// Answered by `arrivals`.
  virtual void poll(bool has_credit) = 0;
  virtual void read(std::vector<reading> readings) = 0;
  virtual void stop_reading(claim_ptr owner) = 0;
  /// The partitions that were recalled may go to other nodes now.
  virtual void hand_back() = 0;
  /// Answered by the extents of all partitions, or by nothing if they cannot be had now.
  virtual void find_ends() = 0;
  /// Answered by a `manifest`, and then by a `receipt` for each of its changes.
  virtual void unpack(parcel arrival) = 0;

  /// Answered by where each partition resumes.
  virtual void claim(target_id on, std::vector<claim_ptr> claims) = 0;
  /// Answered by a `save_report`.
  virtual void save(target_id on, std::vector<claimed_progress> progress) = 0;
  /// Answered once the report's target has it.
  virtual void announce(node_report report) = 0;
  /// Answered by a `retry_report`.
  virtual void retry(target_id on, retry_scope scope) = 0;
  /// These checkpoints are saved, and may be copied elsewhere.
  virtual void publish(checkpoint_map reached) = 0;

  virtual void inform(const std::string& news) = 0;
  virtual void alert(const diagnostic& problem) = 0;
};

} // namespace penstock
