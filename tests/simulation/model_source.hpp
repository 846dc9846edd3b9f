#pragma once

#include "core/partition.hpp"
#include "tests/core/samples.hpp"
#include "tests/simulation/scheduler.hpp"

namespace penstock::simulation {

/// Of the one topic.
[[nodiscard]] inline partition_id partition_at(std::size_t number) {
  return {"shop", static_cast<std::int32_t>(number)};
}

/// A live database of a few rows that fight over a few unique values, and the topic that its
/// changes reach, each a little later, hashed by key.
class model_source {
public:
  struct habits {
    std::size_t partitions = 0;
    bool moves_keys = false;
    bool sends_partial_images = false;
  };

  /// No message takes longer to reach the topic.
  static constexpr milliseconds longest_delay{300};

  model_source(scheduler& clock, habits ways)
      : clock_{&clock}, ways_{ways}, topic_(ways.partitions), published_at_(ways.partitions) {}

  /// Makes one change or a few, if the table's keys allow them.
  void step();

  /// Doubles the topic's partitions, once all that is on its way has been published.
  void grow();

  /// By id: the email, which is unique, and a note.
  [[nodiscard]] const std::map<std::string, test::texts>& rows() const { return rows_; }
  /// In the language of `fake_decoder`.
  [[nodiscard]] const std::vector<test::texts>& topic() const { return topic_; }
  [[nodiscard]] extent_map extents() const;

private:
  [[nodiscard]] std::string any_email();
  [[nodiscard]] bool is_free(const std::string& email) const;
  void insert(const std::string& id, const std::string& email);
  void update(const std::string& id, const std::string& new_id,
              const std::optional<std::string>& email);
  void publish(const std::string& id, const std::string& message);

  scheduler* clock_;
  habits ways_;
  std::map<std::string, test::texts> rows_;
  std::vector<test::texts> topic_;
  std::vector<time_point> published_at_;
  int version_ = 0;
};

} // namespace penstock::simulation
