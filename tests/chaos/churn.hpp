#pragma once

#include "tests/rig/database.hpp"
#include "tests/support/topic.hpp"

#include <atomic>
#include <future>
#include <random>

namespace penstock::test {

/// A source whose rows keep handing unique values to each other, published as Canal messages and
/// hashed by key. The rows in play move on, so a wrong write is soon one that nothing corrects.
class churn {
public:
  static constexpr int partitions = 8;
  static constexpr const char* definition =
      "CREATE TABLE churn (id INT PRIMARY KEY, code INT UNIQUE, version INT NOT NULL)";

  /// It publishes from a thread of its own, until `finish`.
  churn(topic& stream, unsigned seed);
  churn(const churn&) = delete;
  churn& operator=(const churn&) = delete;
  ~churn() { is_stopping_ = true; }

  /// Returns the source's rows, as `database::run` gives them.
  [[nodiscard]] lines finish();
  [[nodiscard]] int changes() const { return version_; }

private:
  struct source_row {
    std::optional<int> code;
    int version = 0;
  };

  void step();
  void add(std::optional<int> code);
  void set(int id, std::optional<int> code);
  void publish(int id, const std::string& message);
  [[nodiscard]] std::string image_of(int id) const;

  topic* stream_;
  std::mt19937 random_;
  std::map<int, source_row> rows_;
  std::vector<int> in_play_;
  int last_id_ = 0;
  std::atomic<int> version_ = 0;
  std::atomic<bool> is_stopping_ = false;
  std::future<void> publishing_;
};

} // namespace penstock::test
