#pragma once

#include "tests/cutover/producer.hpp"
#include "tests/rig/process.hpp"
#include "tests/rig/relay.hpp"

#include <set>

namespace penstock::test {

/// Whether this machine has both MariaDB and MySQL. If not, the test is named as skipped.
[[nodiscard]] bool has_both_servers();

struct pair_terms {
  /// The other is the new side.
  std::string old_engine = "mariadb";
  /// Each side has them.
  lines definitions{"CREATE TABLE account (id INT PRIMARY KEY, user_id INT NOT NULL, n INT)"};
  /// For each table, the rest of its rule in both jobs.
  std::map<std::string, std::string> rules{{"account", "bucket = 'user_id % 4'"}};
  /// Those that are different in the reverse job.
  std::map<std::string, std::string> reverse_rules;
  bool colours = false;
  /// Of each side.
  int partitions = colours ? 1 : 3;
  /// Empty for files.
  std::string brokers;
  bool has_relay = false;
};

/// A side of a pair, with the job that reads it.
struct pair_side {
  pair_side(std::string role, const std::string& engine) : name{std::move(role)}, data{engine} {}

  /// A table, ordered by its first column.
  [[nodiscard]] lines rows(const std::string& table = "account");

  /// `old` or `new`.
  std::string name;
  database data;
  std::string job;
  std::optional<producer> feed;
  std::unique_ptr<process> node;
};

/// What `cutover --json` has said.
struct cutover_result : ending {
  std::string outcome;
  /// As `main:0,main:1`.
  std::string buckets;
  std::optional<std::int64_t> paused_ms;
  std::optional<pid_t> started;
  /// The sum over all partitions.
  std::int64_t last_safe = 0;
};

/// What `pair_trial::trail` gives after one move, and `pair_trial::owners` before any.
inline const std::string whole_move = "begun stopping draining sealing committed done";
inline const std::string all_old = "old old old old";

/// Two servers with a producer each, and the two jobs between them, in four buckets. Each command
/// writes the job files anew. Its hooks note their calls, and can be made to wait or to fail.
class pair_trial {
public:
  explicit pair_trial(pair_terms terms = {});
  pair_trial(const pair_trial&) = delete;
  pair_trial& operator=(const pair_trial&) = delete;
  /// Ends the jobs, also those that `cutover` has started, and removes the pair's records.
  ~pair_trial();

  /// Each of these takes the job that reads that side. `words` are split at spaces.
  [[nodiscard]] std::unique_ptr<process> start(const pair_side& of, const std::string& words);
  ending command(const pair_side& of, const std::string& words);
  void run(pair_side& of);
  /// Those that `verify` finds, each as `different {"id":"1"}`.
  [[nodiscard]] lines differences(const pair_side& of);
  /// Waits until that job has applied all that its producer can publish.
  [[nodiscard]] bool catches_up(pair_side& of);

  /// What a user does before a first cut-over: `check`, `run` and `verify`.
  void get_ready();
  [[nodiscard]] std::unique_ptr<process> start_cutover(const std::string& options = "");
  cutover_result finish(process& cutover);
  cutover_result cutover(const std::string& options = "");
  /// Requires that it moves something.
  cutover_result move(const std::string& options = "");
  /// With SIGKILL.
  void end_started_jobs();

  /// The steps of the audit trail, with spaces between.
  [[nodiscard]] std::string trail();
  [[nodiscard]] bool reaches(const std::string& step);
  /// What a side's table says of each bucket, as `new new old none`.
  [[nodiscard]] std::string owners(pair_side& on) const;
  /// A transaction that has begun as a writer's of that bucket does.
  [[nodiscard]] std::unique_ptr<connection> lock_bucket(const pair_side& on, int bucket) const;

  /// Each as `stop old new main:0`, since this was last asked.
  [[nodiscard]] lines take_hook_calls();
  /// The `PENSTOCK_EPOCH` of all calls so far, each followed by a line break.
  [[nodiscard]] std::string hook_epochs() const { return read_file(folder_.path() / "epochs"); }
  /// The hook waits until it is released, or fails until then.
  void hold(const std::string& hook) { folder_.write("hold-" + hook, ""); }
  void fail(const std::string& hook) { folder_.write("fail-" + hook, ""); }
  void release(const std::string& hook);
  [[nodiscard]] bool enters(const std::string& hook) const;

  pair_side old_side;
  pair_side new_side;
  /// In front of the new side, for Penstock alone.
  std::optional<relay> gate;
  std::string budget = "60s";
  std::string patience = "60s";

private:
  [[nodiscard]] pair_side& other_than(const pair_side& side);
  /// The processes that have announced themselves for the job that reads that side.
  [[nodiscard]] std::set<pid_t> list_nodes(const pair_side& of);
  void write_job_file(const pair_side& from, const pair_side& to);

  pair_terms terms_;
  scratch_folder folder_;
  std::set<pid_t> started_;
};

/// An application that minds `_penstock.ownership`. Each write adds a row for one of four users,
/// and counts it in that user's first row, so a write that is lost or applied twice shows.
class client {
public:
  explicit client(pair_trial& pair);

  /// Waits until that side has acknowledged another write of the user.
  [[nodiscard]] bool writes(const pair_side& on, int user);
  /// Ends the writes. Requires that both sides come to have exactly those that were acknowledged,
  /// and that no bucket was ever seen open on both.
  void stop_and_compare();

private:
  void work(const std::stop_token& stop);
  void write(const pair_side& on, connection& here, connection& there, int user);

  pair_trial* pair_;
  std::mutex mutex_;
  std::map<std::pair<std::string, int>, int> counts_;
  /// The user of each, in the order of their ids.
  std::vector<int> acknowledged_;
  lines faults_;
  std::jthread thread_;
};

} // namespace penstock::test
