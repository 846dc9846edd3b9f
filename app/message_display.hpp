#pragma once

#include "app/preflight.hpp"
#include "app/report.hpp"
#include "config/job.hpp"
#include "core/catalog.hpp"
#include "core/unpacker.hpp"

#include <nlohmann/json.hpp>

#include <memory>
#include <optional>

namespace penstock {

/// Says what messages hold, and what a run would make of them.
class message_display {
public:
  /// Only the first, unless the tables of all targets are bound.
  explicit message_display(preflight& job);

  /// Has `address`, `events`, `stages`, `changes`, `notices` and `problem`.
  [[nodiscard]] json describe(const partition_id& partition, position at, std::string_view payload);

  [[nodiscard]] std::string to_lines(const json& described) const;

private:
  void turn_to(const partition_id& partition);
  void open_unpacker_for(const partition_id& partition);
  /// A schemaless target presumes what a run would have it learn.
  [[nodiscard]] unpacker::contents unpack(const partition_id& partition, position at,
                                          std::string_view payload);

  preflight* job_;
  json stages_;
  std::optional<partition_id> partition_;
  std::unique_ptr<decoder> format_;
  std::optional<unpacker> unpacker_;
};

} // namespace penstock
