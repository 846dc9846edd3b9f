#pragma once

#include "connectors/held_entry.hpp"
#include "core/finding.hpp"
#include "core/text.hpp"

#include <nlohmann/json.hpp>

namespace penstock {

/// Each value is text, null, or `{"base64": ...}` where its bytes are not UTF-8.
[[nodiscard]] inline nlohmann::ordered_json encode_values(const named_values& values) {
  auto object = nlohmann::ordered_json::object();
  for (const auto& [name, bytes] : values) {
    if (!bytes)
      object[name] = nullptr;
    else if (is_utf8(*bytes))
      object[name] = *bytes;
    else
      object[name] = {{"base64", to_base64(*bytes)}};
  }
  return object;
}

/// Throws if the object is not what `encode_values` gives.
[[nodiscard]] inline named_values decode_values(const nlohmann::ordered_json& object) {
  named_values values;
  for (const auto& [name, cell] : object.items()) {
    if (cell.is_null())
      values.push_back({name, std::nullopt});
    else if (cell.is_string())
      values.push_back({name, cell.get<std::string>()});
    else if (auto bytes = from_base64(cell.at("base64").get<std::string>()))
      values.push_back({name, std::move(bytes)});
    else
      throw std::invalid_argument{"not base64"};
  }
  return values;
}

[[nodiscard]] inline named_values name_key(const finding& entry) {
  named_values values;
  for (const value cell : entry.key.parts())
    values.push_back({entry.key_columns.at(values.size()), std::string{cell.bytes()}});
  return values;
}

} // namespace penstock
