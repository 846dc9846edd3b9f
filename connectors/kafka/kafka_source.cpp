#include "connectors/kafka/kafka_source.hpp"

#include "connectors/kafka/fetcher.hpp"
#include "connectors/kafka/membership.hpp"
#include "connectors/kafka/properties.hpp"
#include "connectors/kafka/retention.hpp"
#include "connectors/kafka/security.hpp"
#include "connectors/kafka/survey.hpp"

#include <algorithm>
#include <thread>
#include <utility>

namespace penstock {
namespace {

using namespace std::chrono_literals;
using std::chrono::milliseconds;
using std::chrono::steady_clock;

/// The longest that a rebalance goes unnoticed while `poll` waits for messages.
constexpr auto group_check_interval = 100ms;
constexpr auto probe_interval = 2s;
constexpr int probe_patience_ms = 500;

/// Two clients: one is in the group and reads nothing, the other reads and is in no group.
class kafka_source final : public source {
public:
  kafka_source(stream_config stream, std::string group)
      : stream_{std::move(stream)}, group_{std::move(group)},
        log_{std::make_shared<kafka::client_log>(stream_.properties)}, reader_{stream_, "", log_},
        fetcher_{reader_} {}

  std::vector<diagnostic> check() override {
    std::vector<diagnostic> problems = kafka::check_security(stream_);
    try {
      kafka::topic_list topics = kafka::list_topics(reader_, stream_);
      retention_ = kafka::read_retention(reader_, stream_, topics);
      problems.insert(problems.end(), topics.problems.begin(), topics.problems.end());
    } catch (const failure& silence) {
      problems.push_back(silence.problem());
    }
    return problems;
  }

  extent_map extents() override { return kafka::find_extents(reader_, stream_); }

  extent_map extents_since(milliseconds time) override {
    return kafka::narrow_extents(reader_, stream_, extents(), time);
  }

  std::vector<diagnostic> check_retention(const checkpoint_map& stored) override {
    return kafka::warn_of_expiry(reader_, stream_, retention_, stored);
  }

  std::optional<roster> find_roster() override {
    if (!inquirer_)
      inquirer_.emplace(stream_, "", log_);
    return kafka::find_roster(*inquirer_, stream_, group_);
  }

  void join() override {
    log_->report_outages();
    inquirer_.reset();
    owes_assignment_ = membership_.has_value();
    if (!membership_)
      membership_.emplace(stream_, group_, log_);
    hand_back();
  }

  void hand_back() override {
    if (membership_)
      membership_->hand_back();
  }

  [[nodiscard]] bool is_shared() const override { return true; }

  void read(std::vector<reading> readings) override {
    log_->report_outages();
    for (const reading& wanted : readings) {
      const partition_id& partition = wanted.owner->partition;
      // A claim takes time.
      if (membership_ && (membership_->is_recalled() || !membership_->has(partition)))
        continue;
      const auto kept = retention_.find(partition.topic);
      fetcher_.read(wanted, kept == retention_.end() || kept->second.is_compacted);
    }
  }

  void stop_reading(const claim_ptr& owner) override { fetcher_.stop_reading(owner); }

  arrivals poll(bool has_credit, milliseconds patience) override {
    const auto deadline = steady_clock::now() + patience;
    const bool wants_messages = has_credit && !fetcher_.is_idle();
    arrivals found{.trouble = trouble_};
    do {
      const auto wait = std::clamp(std::chrono::ceil<milliseconds>(deadline - steady_clock::now()),
                                   0ms, group_check_interval);
      watch_connections();
      if (auto change = poll_group(wants_messages ? 0ms : wait))
        return std::move(*change);
      if (wants_messages)
        found.parcels = fetcher_.take(wait);
      else if (!membership_)
        std::this_thread::sleep_for(wait);
    } while (found.parcels.empty() && steady_clock::now() < deadline);
    return found;
  }

  void mirror(const checkpoint_map& reached) override {
    if (membership_)
      membership_->commit(reached);
  }

private:
  std::optional<arrivals> poll_group(milliseconds patience) {
    using news = kafka::membership::news;
    if (!membership_)
      return std::nullopt;
    const news heard =
        std::exchange(owes_assignment_, false) ? news::replaced : membership_->poll(patience);
    if (heard == news::none)
      return std::nullopt;
    fetcher_.clear();
    if (heard == news::recalled)
      return arrivals{.recalled = true, .trouble = trouble_};
    return arrivals{
        .assignment = membership_->share(), .member = membership_->name(), .trouble = trouble_};
  }

  /// librdkafka says when a connection fails, but not when it is back.
  void watch_connections() {
    rd_kafka_poll(reader_.get(), 0); // Connection errors would pile up.
    fetcher_.stay_alert();
    if (log_->take_failure())
      probe_due_ = probe_due_.value_or(steady_clock::now());
    if (!probe_due_ || steady_clock::now() < *probe_due_)
      return;
    const rd_kafka_metadata_t* answer = nullptr;
    const bool answers = rd_kafka_metadata(reader_.get(), 0, nullptr, &answer, probe_patience_ms) ==
                         RD_KAFKA_RESP_ERR_NO_ERROR;
    const kafka::metadata_ptr unused{answer};
    trouble_ = answers ? "" : "the brokers do not answer: " + log_->last_failure();
    probe_due_ = answers ? std::nullopt : std::optional{steady_clock::now() + probe_interval};
  }

  stream_config stream_;
  std::string group_;
  std::shared_ptr<kafka::client_log> log_;
  kafka::client reader_;
  kafka::fetcher fetcher_;
  std::optional<kafka::membership> membership_;
  /// A client of its own: librdkafka 2.0 is left hanging if a broker cannot describe groups.
  std::optional<kafka::client> inquirer_;
  bool owes_assignment_ = false;
  /// As `check` found it.
  kafka::retention_map retention_;
  std::string trouble_;
  std::optional<steady_clock::time_point> probe_due_;
};

} // namespace

std::unique_ptr<source> open_kafka_source(const stream_config& stream, const std::string& group) {
  // Before any connection is made. A property that is unknown is the likelier mistake.
  std::ignore = kafka::configure(stream, group);
  for (const diagnostic& problem : kafka::check_security(stream))
    if (problem.level == severity::error)
      throw failure{problem};
  return std::make_unique<kafka_source>(stream, group);
}

} // namespace penstock
