#pragma once

#include "app/preflight.hpp"
#include "app/stop_signals.hpp"
#include "core/node_report.hpp"

namespace penstock {

/// A node's way into its job, and out of it.

/// Waits until the running group, if there is one, is seen to have the job's targets. If not, it
/// adds a problem. Returns false if a signal came first.
[[nodiscard]] bool await_admission(preflight& job, const node_report& self, stop_signals& signals);

/// Where the job's `start` has a target with no checkpoints begin. Warns of what that passes over.
[[nodiscard]] checkpoint_map first_places(preflight& job, const job_target& each);

/// The stream's ends instead, for a target that gets all before them in another way.
[[nodiscard]] checkpoint_map present_ends(preflight& job, const job_target& each);

/// Prepares the target, and records the routing, and these checkpoints unless it has any.
void record_start(const preflight& job, job_target& each, const checkpoint_map& first);

/// Prepares the targets, and records the node, the routing and any first checkpoints in them.
void enrol(preflight& job, const node_report& self);

/// For when no pipeline does it. It gives up on a target that does not answer within moments.
void announce_everywhere(const preflight& job, const node_report& report);

} // namespace penstock
