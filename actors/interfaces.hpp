#pragma once

#include "actors/messages.hpp"

#include <caf/allowed_unsafe_message_type.hpp>
#include <caf/typed_actor.hpp>

#include <map>
#include <memory>
#include <vector>

/// Every actor's messages. None is a request: each answer is a message of its own.
///
///   consumer -> coordinator -> partition -> table -> mailbox -> sink
///                   ^-----------------------------------'
namespace penstock {

template <class... Messages>
using actor_of = caf::typed_actor<caf::reacts_to<Messages>...>;

/// Owns the source, on a thread of its own.
using consumer_actor = actor_of<message::poll,         // Answered by `arrivals`.
                                message::read,         // Under new claims.
                                message::stop_reading, // Its claim has ended, or it is stuck.
                                message::hand_back,    // What was recalled is settled.
                                message::find_ends,    // Answered by `ends`.
                                message::publish>;     // For lag monitors.

/// Decodes, routes, and records shadow keys. One for each partition, so a partition's order is
/// kept.
using partition_actor = actor_of<parcel>;

/// Merges a table's changes, and deals them out by key affinity.
using table_actor = actor_of<batch,              // From a partition.
                             message::lane_free, // What it gave that lane is settled.
                             message::tick>;     // Its own, while changes wait.

/// Queues one lane's batches, and joins those of several tables into a transaction.
using mailbox_actor = actor_of<batch,             // At most one from each table.
                               message::written>; // The sink is free again.

/// Owns one connection, on a thread of its own.
using sink_actor = actor_of<message::write,       // Tried until it succeeds.
                            message::take_claims, // Answered by `claimed` or a `setback`.
                            message::save,        // Answered by `saved` or a `setback`.
                            node_report,          // Answered by `announced` or a `setback`.
                            retry_scope,          // Answered by `retried` or a `setback`.
                            message::tick>;       // Time to keep the connection alive.

/// Keeps the node's offsets in RocksDB, on a thread of its own.
using recorder_actor = actor_of<message::publish>;

/// Compares a target's changed rows with the source, on a thread of its own.
using checker_actor = actor_of<message::publish, // Says which partitions are this node's.
                               message::tick>;   // Its own: time for a round.

/// Runs a `coordinator`, and watches all other actors.
using coordinator_actor = actor_of<arrivals, manifest, receipt, message::ends, // The flow.
                                   message::claimed, message::saved,           // The targets.
                                   message::announced, message::retried,       // The same.
                                   setback, message::recovered,                // Their health.
                                   message::tick, message::stop,
                                   diagnostic>; // An actor has failed.

struct target_addresses {
  std::vector<mailbox_actor> mailboxes;
  /// One for each lane, and then any others.
  std::vector<sink_actor> sinks;
  /// Two of those.
  sink_actor retries;
  sink_actor progress;
};

/// Filled in before any message is sent, and then only read.
struct address_book {
  coordinator_actor coordinator;
  consumer_actor consumer;
  recorder_actor recorder;
  std::vector<checker_actor> checkers;
  std::map<const table*, table_actor> tables;
  std::vector<target_addresses> targets;
};
using addresses = std::shared_ptr<const address_book>;

} // namespace penstock

// Messages never leave the process, so CAF need not know how to serialise them.
CAF_ALLOW_UNSAFE_MESSAGE_TYPE(penstock::arrivals)
CAF_ALLOW_UNSAFE_MESSAGE_TYPE(penstock::batch)
CAF_ALLOW_UNSAFE_MESSAGE_TYPE(penstock::diagnostic)
CAF_ALLOW_UNSAFE_MESSAGE_TYPE(penstock::manifest)
CAF_ALLOW_UNSAFE_MESSAGE_TYPE(penstock::node_report)
CAF_ALLOW_UNSAFE_MESSAGE_TYPE(penstock::parcel)
CAF_ALLOW_UNSAFE_MESSAGE_TYPE(penstock::receipt)
CAF_ALLOW_UNSAFE_MESSAGE_TYPE(penstock::retry_scope)
CAF_ALLOW_UNSAFE_MESSAGE_TYPE(penstock::setback)
CAF_ALLOW_UNSAFE_MESSAGE_TYPE(penstock::message::announced)
CAF_ALLOW_UNSAFE_MESSAGE_TYPE(penstock::message::claimed)
CAF_ALLOW_UNSAFE_MESSAGE_TYPE(penstock::message::ends)
CAF_ALLOW_UNSAFE_MESSAGE_TYPE(penstock::message::find_ends)
CAF_ALLOW_UNSAFE_MESSAGE_TYPE(penstock::message::hand_back)
CAF_ALLOW_UNSAFE_MESSAGE_TYPE(penstock::message::lane_free)
CAF_ALLOW_UNSAFE_MESSAGE_TYPE(penstock::message::poll)
CAF_ALLOW_UNSAFE_MESSAGE_TYPE(penstock::message::publish)
CAF_ALLOW_UNSAFE_MESSAGE_TYPE(penstock::message::read)
CAF_ALLOW_UNSAFE_MESSAGE_TYPE(penstock::message::recovered)
CAF_ALLOW_UNSAFE_MESSAGE_TYPE(penstock::message::retried)
CAF_ALLOW_UNSAFE_MESSAGE_TYPE(penstock::message::save)
CAF_ALLOW_UNSAFE_MESSAGE_TYPE(penstock::message::saved)
CAF_ALLOW_UNSAFE_MESSAGE_TYPE(penstock::message::stop)
CAF_ALLOW_UNSAFE_MESSAGE_TYPE(penstock::message::stop_reading)
CAF_ALLOW_UNSAFE_MESSAGE_TYPE(penstock::message::take_claims)
CAF_ALLOW_UNSAFE_MESSAGE_TYPE(penstock::message::tick)
CAF_ALLOW_UNSAFE_MESSAGE_TYPE(penstock::message::write)
CAF_ALLOW_UNSAFE_MESSAGE_TYPE(penstock::message::written)
