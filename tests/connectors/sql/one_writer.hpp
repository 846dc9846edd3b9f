#pragma once

#include "core/affinity.hpp"
#include "tests/connectors/sql/bound_target.hpp"

#include <optional>
#include <string>
#include <vector>

namespace penstock::test {

using cells = std::vector<value>;

/// Canonical values, with `nullptr` for NULL.
[[nodiscard]] inline cells given(std::initializer_list<const char*> texts) {
  cells made;
  for (const char* text : texts)
    made.push_back(text == nullptr ? value::null() : value{text});
  return made;
}

/// Writes changes to the target's first table, under a claim of its own on one partition.
class one_writer {
public:
  explicit one_writer(const bound_target& target, std::int64_t token = 1,
                      std::int32_t partition = 0)
      : destination{target.new_sink()},
        owner{std::make_shared<const claim>(claim{{"topic", partition}, token})},
        start{destination->claim({&owner, 1}).at(0).reached},
        table_{target.tables->tables().at(0)} {}

  outcomes put_all(const std::vector<cells>& images) {
    return apply(images, {.writes = true, .complete = true});
  }
  outcomes remove_all(const std::vector<cells>& images) { return apply(images, {.removes = true}); }
  outcome put(const cells& image) { return put_all({image}).at(0); }
  outcome patch(const cells& image) { return apply({image}, {.writes = true}).at(0); }
  outcome remove(const cells& image) { return remove_all({image}).at(0); }

  save_report save(std::int64_t offset) {
    return destination->save(std::vector<claimed_progress>{{owner, checkpoint{{offset}}}});
  }
  retry_report retry() const { // NOLINT(modernize-use-nodiscard): often run for its effect.
    return destination->retry({});
  }

  std::unique_ptr<sink> destination;
  claim_ptr owner;
  std::optional<checkpoint> start;

private:
  outcomes apply(const std::vector<cells>& images, edit wanted) {
    batch all{table_};
    for (const cells& image : images) {
      wanted.image = row{image};
      all.changes.push_back({.key = {table_->key(), wanted.image},
                             .wanted = wanted,
                             .taken = hint_unique_values(*table_, image),
                             .owner = owner});
    }
    return destination->apply({&all, 1}).at(0);
  }

  const table* table_;
};

} // namespace penstock::test
