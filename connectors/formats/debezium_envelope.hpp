#pragma once

#include "connectors/formats/event_list.hpp"
#include "connectors/formats/json.hpp"

namespace penstock {

/// Debezium's message, with or without its wrapper. OMS sends it too.
class debezium_envelope {
public:
  explicit debezium_envelope(json_value message);

  [[nodiscard]] bool is_valid() const { return is_change() || is_control(); }
  /// Its bytes are hexadecimal under a schema that says base64, and much hex is valid base64.
  [[nodiscard]] bool is_from_oms() const;

  /// For `read_debezium_types`.
  [[nodiscard]] json_value types() const { return schema_; }

  /// `has_old_images` is the job's word that PostgreSQL logs them whole.
  void add_event(event_list& found, bool has_old_images = false) const;

private:
  [[nodiscard]] bool is_change() const;
  [[nodiscard]] bool is_control() const;
  [[nodiscard]] event::kind action() const;
  [[nodiscard]] event control_event() const;

  json_value schema_, payload_, op_, source_, before_, after_;
  json_value connector_, source_schema_, database_, table_;
};

} // namespace penstock
