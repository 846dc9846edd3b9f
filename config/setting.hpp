#pragma once

#include "config/job_document.hpp"
#include "config/vocabulary.hpp"

#include <chrono>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <map>
#include <string>
#include <string_view>
#include <vector>

namespace penstock {

/// One value of a job file. Asking it for what it is not throws `failure`. `read` reports that at
/// the value's place and goes on, so one pass finds every problem. Any value may hold a secret, so
/// problems name keys and never quote values.
class setting {
public:
  using reader = std::function<void(const setting&)>;

  setting(job_document& file, std::string_view key, const toml::node& node)
      : file_{&file}, key_{key}, node_{&node} {}

  [[nodiscard]] job_document& file() const { return *file_; }
  [[nodiscard]] const std::string& key() const { return key_; }
  [[nodiscard]] const toml::node& node() const { return *node_; }
  [[nodiscard]] std::string location() const { return file_->location(node_->source().begin); }

  void read(const reader& use) const;
  /// `what` continues a sentence that starts with the key.
  [[noreturn]] void refuse(std::string_view what, std::string fix) const;

  /// Never empty. Like all text, it has its variables expanded.
  [[nodiscard]] std::string text() const;
  /// Text that may also name a Kafka group or a folder.
  [[nodiscard]] std::string name() const;
  [[nodiscard]] std::string url() const;
  /// Absolute.
  [[nodiscard]] std::filesystem::path path() const;
  /// One of `words`, which are in lower case, however it was typed.
  [[nodiscard]] std::string one_of(const std::vector<std::string_view>& words) const;
  /// Text, which may be empty, or the spelling of an integer or a boolean.
  [[nodiscard]] std::string scalar() const;
  [[nodiscard]] std::int64_t integer(std::int64_t least, std::int64_t most) const;
  /// Finite, and not negative.
  [[nodiscard]] double amount() const;
  [[nodiscard]] std::chrono::milliseconds duration() const;
  [[nodiscard]] bool boolean() const;

  /// Refuses an empty list.
  void require_items(std::string fix) const;
  /// Reads each item of a list.
  void read_items(const reader& use) const;
  /// Reads each member of a table, in the order of the file.
  void read_members(const reader& use) const;

private:
  [[noreturn]] void refuse_type(std::string_view wanted, std::string_view example) const;
  [[nodiscard]] const std::string& unexpanded() const;

  job_document* file_;
  std::string key_;
  const toml::node* node_;
};

/// A table whose keys are fixed.
class section {
public:
  /// Reports the keys that do not belong. Throws `failure` unless `whole` is a table.
  section(const setting& whole, section_kind kind);

  /// Has it take an outer section's setting for a key of its own.
  void inherit(std::string key, const setting& outer) { inherited_.emplace(std::move(key), outer); }

  [[nodiscard]] bool has(std::string_view key) const {
    return table_->contains(key) || inherited_.contains(key);
  }
  /// Does nothing if the key is absent. An inherited setting comes before the section's own.
  void read(std::string_view key, const setting::reader& use) const;
  /// Reports an absent key, and advises to add `example`.
  void require(std::string_view key, std::string_view example, const setting::reader& use) const;

private:
  job_document* file_;
  const toml::table* table_;
  section_kind kind_;
  std::map<std::string, setting, std::less<>> inherited_;
};

} // namespace penstock
