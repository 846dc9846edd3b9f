#include "connectors/kafka/client_log.hpp"

#include <spdlog/spdlog.h>
#include <syslog.h>

#include <algorithm>
#include <functional>

namespace penstock::kafka {
namespace {

constexpr std::chrono::seconds repeat_interval{30};
/// A value such as "1" is no secret, and replacing it would garble addresses and offsets.
constexpr std::size_t shortest_secret = 4;

/// ERROR repeats FAIL, and a commit that a rebalance refused is made up for by the next.
bool is_noise(int level, std::string_view facility) {
  return level > LOG_WARNING || facility == "ERROR" || facility == "COMMITFAIL";
}

} // namespace

client_log::client_log(const std::map<std::string, std::string>& properties) {
  for (const auto& [name, value] : properties)
    if (value.size() >= shortest_secret)
      secrets_.emplace_back(value, '<' + name + '>');
  std::ranges::sort(secrets_, std::greater{}, [](const auto& entry) { return entry.first.size(); });
}

std::string client_log::redacted(std::string_view text) const {
  std::string clean;
  while (!text.empty()) {
    const auto secret = std::ranges::find_if(
        secrets_, [&](const auto& entry) { return text.starts_with(entry.first); });
    const bool found = secret != secrets_.end();
    clean += found ? std::string_view{secret->second} : text.substr(0, 1);
    text.remove_prefix(found ? secret->first.size() : 1);
  }
  return clean;
}

void client_log::write(int level, std::string_view facility, std::string_view text) {
  const std::scoped_lock lock{mutex_};
  if (phase_ == phase::closed)
    return;
  if (is_noise(level, facility)) {
    spdlog::debug("Kafka: {}", redacted(text));
  } else if (facility != "FAIL") {
    warn_locked(facility, text);
  } else {
    last_failure_ = text;
    has_failed_ = true;
    if (phase_ == phase::running)
      warn_locked(facility, last_failure_ + "; trying again");
  }
}

void client_log::warn(std::string_view kind, std::string_view text) {
  const std::scoped_lock lock{mutex_};
  warn_locked(kind, text);
}

void client_log::warn_locked(std::string_view kind, std::string_view text) {
  const auto now = std::chrono::steady_clock::now();
  auto& quiet_until = quiet_until_[std::string{kind}];
  const bool is_due = now >= quiet_until;
  if (is_due)
    quiet_until = now + repeat_interval;
  spdlog::log(is_due ? spdlog::level::warn : spdlog::level::debug, "Kafka: {}", redacted(text));
}

void client_log::report_outages() {
  const std::scoped_lock lock{mutex_};
  phase_ = phase::running;
}

std::string client_log::last_failure() const {
  const std::scoped_lock lock{mutex_};
  return redacted(last_failure_);
}

void client_log::close() {
  const std::scoped_lock lock{mutex_};
  phase_ = phase::closed;
}

} // namespace penstock::kafka
