#pragma once

#include <atomic>
#include <chrono>
#include <cstdint>
#include <map>
#include <mutex>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace penstock::kafka {

/// Passes on what librdkafka says, from any thread, without property values and without repeats.
class client_log {
public:
  explicit client_log(const std::map<std::string, std::string>& properties);

  /// Puts a property's name where its value was.
  [[nodiscard]] std::string redacted(std::string_view text) const;

  /// Takes a line of librdkafka's, whose levels are syslog's.
  void write(int level, std::string_view facility, std::string_view text);
  /// Warns at most every half minute for each kind.
  void warn(std::string_view kind, std::string_view text);

  /// Until this is called, failed connections are only remembered: a diagnostic will name them.
  void report_outages();
  /// Why a connection last failed; empty if none has.
  [[nodiscard]] std::string last_failure() const;
  /// Whether one has failed since the last call.
  [[nodiscard]] bool take_failure() { return has_failed_.exchange(false); }

  /// For a client that may outlive the logger.
  void close();

private:
  enum class phase : std::uint8_t { starting, running, closed };

  void warn_locked(std::string_view kind, std::string_view text);

  /// Values and what replaces them, the longest first, since one may contain another.
  std::vector<std::pair<std::string, std::string>> secrets_;

  mutable std::mutex mutex_;
  phase phase_ = phase::starting;
  std::string last_failure_;
  std::atomic<bool> has_failed_ = false;
  std::map<std::string, std::chrono::steady_clock::time_point> quiet_until_;
};

} // namespace penstock::kafka
