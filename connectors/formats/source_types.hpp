#pragma once

#include "connectors/formats/json.hpp"
#include "core/schema.hpp"

#include <string>
#include <vector>

namespace penstock {

/// A column as a message describes it, by the name of its MySQL type.
struct source_type {
  std::string name;
  /// `text` stands for every type that producers spell as MySQL does.
  column_type type = column_type::text;
  /// Empty where the producer leaves them out.
  std::vector<std::string> labels;
  /// As fully as the message defines it.
  column shape;
};

/// From Canal's `mysqlType`, or from OMS's `__light_type`.
[[nodiscard]] std::vector<source_type> read_source_types(json_value description);

} // namespace penstock
