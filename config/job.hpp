#pragma once

#include "config/start_point.hpp"
#include "core/catalog.hpp"
#include "core/diagnostic.hpp"
#include "core/ownership.hpp"
#include "core/parcel.hpp"
#include "core/rule.hpp"

#include <chrono>
#include <cstdint>
#include <filesystem>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <tuple>
#include <vector>

/// A job file, checked and typed. Each `location` is `file:line:column`, for diagnostics.
namespace penstock {

/// A `[sources.*]` or `[targets.*]` entry.
struct endpoint {
  std::string name;
  std::string location;
  /// Lower case. The registry of connectors decides whether it is known.
  std::string scheme;

  /// For a URL with no host, such as `sqlite:FILE`. Absolute.
  std::filesystem::path file;

  std::string host;
  std::optional<std::uint16_t> port;
  /// PostgreSQL's database, or Oracle's service. The rules then name its schemas.
  std::string database;
  /// The ODBC driver's name, where one is to be used.
  std::string driver;
  std::string user;
  std::string password;
  /// Whether the server's certificate and name are checked. If not, the connection is clear text.
  bool tls = false;
  /// Empty for the system's authorities.
  std::filesystem::path ca_file;

  /// The most connections that write rows at once.
  std::size_t lanes = 4;
  /// For its connector, which checks them. The values may be secret.
  std::map<std::string, std::string> options;
  /// Of a target: the store that is to get its documents too. Null for none.
  std::shared_ptr<const endpoint> search;

  /// Of a source: where `copy` reads its chunks. Null for the server itself.
  std::shared_ptr<const endpoint> replica;
  /// Of a source: it takes the users' writes, although it also replicates.
  bool is_primary = false;
  /// Nothing unless the job syncs both ways.
  std::optional<sync_role> sync;
  /// Where Penstock keeps its own tables, if not in the usual place: a trial leaves nothing there.
  std::string scratch_database;

  [[nodiscard]] std::string authorities() const {
    return ca_file.empty() ? "/etc/ssl/certs/ca-certificates.crt" : ca_file.string();
  }

  [[nodiscard]] bool is_at(const endpoint& other) const {
    return std::tie(file, host, port, database) ==
           std::tie(other.file, other.host, other.port, other.database);
  }
};

struct stream_file {
  /// As the job file has it. It names the partition in checkpoints.
  std::string name;
  /// Absolute.
  std::filesystem::path path;
};

/// How a producer spells DECIMAL values, for messages that do not say.
enum class decimal_mode : std::uint8_t { undeclared, precise, string };
/// Debezium's `binary.handling.mode`.
enum class binary_mode : std::uint8_t { undeclared, bytes, base64, base64_url_safe, hex };
/// Debezium's `time.precision.mode`, as far as it decides the unit of a number.
enum class time_mode : std::uint8_t { adaptive, milliseconds, microseconds, nanoseconds };
/// Debezium's `bigint.unsigned.handling.mode`.
enum class unsigned_mode : std::uint8_t { undeclared, wrapping, precise };
/// What null means in a JSON column, where a producer sends NULL and the document `null` alike.
enum class null_meaning : std::uint8_t { undeclared, sql, json };

/// `[stream]` or `[streams.*]`. It has either brokers and topics, or files.
struct stream_config {
  /// Empty for `[stream]`.
  std::string name;
  std::string location;
  std::string group;
  /// By a glob over its topics or files: the source that they come from. Empty if nothing tells.
  std::map<std::string, std::string> sources;
  std::string brokers;
  /// Names and patterns.
  std::vector<std::string> topics;
  /// For librdkafka. The values may be secret.
  std::map<std::string, std::string> properties;
  std::vector<stream_file> files;
  start_point start;

  /// Lower case. The registry of formats decides whether it is known.
  std::string format;
  partitioning spread = partitioning::by_key;
  /// Of TIMESTAMP text that carries none, as `absl::LoadTimeZone` takes it.
  std::optional<std::string> time_zone;
  /// Whether every update has every column, where the messages cannot tell.
  bool full_images = false;
  decimal_mode decimals = decimal_mode::undeclared;
  binary_mode binaries = binary_mode::undeclared;
  time_mode times = time_mode::adaptive;
  unsigned_mode unsigned_bigints = unsigned_mode::undeclared;
  /// The bytes that Debezium sends in place of a value that was not logged.
  std::string unavailable_value = "__debezium_unavailable_value";
  null_meaning json_null = null_meaning::undeclared;
  std::size_t max_message_bytes = default_message_limit;

  /// What stands before its topics in the job's partitions.
  [[nodiscard]] std::string prefix() const { return name.empty() ? "" : name + "/"; }
};

/// How long a producer may take to publish on every partition.
constexpr std::chrono::seconds kafka_grace{10};

/// `[verify]`.
struct verify_config {
  std::size_t workers = 4;
  std::size_t chunk_rows = 4000;
  std::int64_t max_differences = 100'000;
  /// How long a change may take from the source to the stream, or without one, to the target.
  std::optional<std::chrono::milliseconds> settle;

  /// Zero for no limit.
  std::int64_t rows_per_second = 0;
  std::optional<std::int64_t> max_threads_running;
  std::chrono::milliseconds max_replica_lag = std::chrono::seconds{10};
  std::vector<endpoint> replicas;

  /// Nothing unless `run` is to keep checking.
  std::optional<std::chrono::milliseconds> every;
  std::chrono::milliseconds delay = std::chrono::minutes{10};
  int rounds = 3;
  /// A URL, which may be secret. Empty for none.
  std::string webhook;
};

/// `[sync]` and `[cutover]`.
struct sync_config {
  /// That of the job's sources.
  sync_role role;
  /// Absolute. Empty in the reverse job.
  std::filesystem::path reverse;
  int buckets = 100;
  /// For a marker to come back.
  std::chrono::milliseconds patience = std::chrono::seconds{30};
  /// For how long a cut-over may stop writes.
  std::chrono::milliseconds budget = std::chrono::seconds{10};
  /// By their keys: a program and its arguments.
  std::map<std::string, std::vector<std::string>> hooks;
};

/// `[replay]`.
struct replay_config {
  /// The names of the sources and targets that a replay may write to.
  std::set<std::string> disposable;
  /// By server, in the order of the file: a glob over a session's database, and its name there.
  std::map<std::string, std::vector<std::pair<std::string, std::string>>> databases;
  /// For the tables whose rules have no `shard`. Empty for none.
  std::string shard_column;
  /// Absolute, or empty.
  std::filesystem::path owners;
  /// Each is a program and its arguments, or empty.
  std::vector<std::string> before;
  std::vector<std::string> after;
};

/// `http`, and the keys that go with it.
struct http_config {
  std::string location;
  /// To listen on. Port zero is any that is free.
  std::string host;
  std::uint16_t port = 0;
  /// A secret. Empty if one is to be generated.
  std::string token;
  /// In lower case: what else a browser may call this machine.
  std::vector<std::string> names;
};

struct job {
  std::string name;
  /// Absolute.
  std::filesystem::path state_dir;
  /// With more rows held than this, the job stops.
  std::int64_t max_held = 100'000;

  std::vector<stream_config> streams;
  std::vector<endpoint> sources;
  /// At least one.
  std::vector<endpoint> targets;
  std::vector<rule> rules;
  verify_config verify;
  /// The same limits, for `copy`.
  verify_config copy;
  std::optional<sync_config> sync;
  std::optional<http_config> http;
  replay_config replay;

  [[nodiscard]] bool reads_kafka() const {
    return !streams.empty() && streams.front().files.empty();
  }
  /// The weakest order that any stream keeps.
  [[nodiscard]] partitioning spread() const;
  /// Those that rows are known to come from. Empty if the streams do not tell.
  [[nodiscard]] std::vector<std::string> source_names() const;
  [[nodiscard]] const stream_config& stream_of(const partition_id& partition) const;
  /// Empty if its stream does not tell. Throws `failure` if that has no source for its topic.
  [[nodiscard]] std::string source_of(const partition_id& partition) const;
  /// All that can change sides.
  [[nodiscard]] bucket_set buckets() const;

  [[nodiscard]] std::vector<rule> rules_of(target_id on) const {
    return rules_for_target(rules, targets.at(on).name);
  }
};

} // namespace penstock
