#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

namespace penstock {

/// What a store calls the index or table of its `record_store`.
constexpr const char* records_name = "penstock_records";

struct record {
  std::string id;
  /// UTF-8. Empty where there is no record.
  std::string text;
  /// The store's own name for what was read. Empty where there was no record.
  std::string tag;
};

/// Texts by id, where Penstock keeps its own state in a store without transactions. Every call sees
/// all earlier writes, and may throw `outage` or `failure`.
class record_store {
public:
  virtual ~record_store() = default;

  /// Until it is made, it reads as empty.
  virtual void make() = 0;

  /// One for each id.
  [[nodiscard]] virtual std::vector<record> read(std::span<const std::string> ids) = 0;
  /// Up to `limit` of those whose ids start so and come after that, in the order of their bytes.
  /// Without `wants_texts`, it may leave out all but the ids.
  [[nodiscard]] virtual std::vector<record> list(const std::string& prefix,
                                                 const std::string& after, std::size_t limit,
                                                 bool wants_texts) = 0;
  /// Writes or erases each, durably, if its tag still holds. Returns which it did.
  [[nodiscard]] virtual std::vector<bool> swap(std::span<const record> records) = 0;

  [[nodiscard]] record read_one(const std::string& id) { return std::move(read({&id, 1}).at(0)); }
  [[nodiscard]] std::vector<record> list_all(const std::string& prefix, bool wants_texts = true);
  /// Whatever is there.
  void overwrite(std::vector<record> records);
};

} // namespace penstock
