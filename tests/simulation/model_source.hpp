#pragma once

#include "tests/simulation/model_topic.hpp"

namespace penstock::simulation {

/// A live database of a few rows that fight over a few unique values, and the topic that its
/// changes reach, each a little later, hashed by key.
class model_source {
public:
  struct habits {
    std::size_t partitions = 0;
    bool moves_keys = false;
    bool sends_partial_images = false;
  };

  model_source(scheduler& clock, habits ways)
      : clock_{&clock}, ways_{ways}, topic_{clock, "shop", ways.partitions} {}

  /// Makes one change or a few, if the table's keys allow them.
  void step();

  /// By id: the email, which is unique, and a note.
  [[nodiscard]] const std::map<std::string, test::texts>& rows() const { return rows_; }
  [[nodiscard]] std::optional<row> find(const row_key& key) const;
  [[nodiscard]] model_topic& topic() { return topic_; }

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
  model_topic topic_;
  int version_ = 0;
};

} // namespace penstock::simulation
