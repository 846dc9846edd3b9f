#pragma once

#include "migration/docket.hpp"

/// Rows that differ while both sides are live may only be on their way. A round tells which:
///
///  1. Note the checkpoints, and read the key on both sides. If the rows match, it is cleared.
///  2. Go on looking for the time that a change takes to reach the stream.
///  3. The key has rested if nothing that differs has changed, and no message from those
///  checkpoints
///     to the stream's end names it. The target then had all of its changes in step 1.
namespace penstock {

/// How many rounds in a row decide.
struct patience {
  /// That a key differs.
  int calm_rounds = 1;
  /// That it cannot be checked.
  int restless_rounds = 5;
};

/// One round for each key that is open. Saves the docket.
void hear(inquiry& asked, docket& cases, patience needed);

/// Waits until the checkpoints have passed these ends. Returns false if no node brings them nearer.
bool await_stream(inquiry& asked, const extent_map& ends);

/// Rounds until no key is open.
void settle(inquiry& asked, docket& cases);

} // namespace penstock
