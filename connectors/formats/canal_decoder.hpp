#pragma once

#include "connectors/formats/canal_envelope.hpp"
#include "connectors/formats/json_decoder.hpp"
#include "connectors/formats/source_types.hpp"
#include "connectors/formats/types_cache.hpp"

#include <absl/time/time.h>

#include <optional>
#include <string>

namespace penstock {

/// Reads Canal's envelope with Canal's spelling of values, which TiCDC shares.
class canal_decoder final : public json_decoder {
public:
  struct dialect {
    const message_format* format;
    bool (*accepts)(const canal_envelope& message);
    /// Whether an update has every column.
    bool full_images;
  };

  canal_decoder(const stream_config& stream, dialect spoken);

  [[nodiscard]] value read(const field& given, const column& target, std::string& scratch) override;

  [[nodiscard]] column describe(const field& given) const override {
    const source_type* const declared = types_.find(given);
    return declared == nullptr ? decoder::describe(given) : declared->shape;
  }
  [[nodiscard]] bool names_all_changes() const override { return true; }

private:
  bool add_events(json_value root, event_list& found) override;

  dialect dialect_;
  std::optional<absl::TimeZone> zone_;
  types_cache<source_type> types_{read_source_types};
  bool has_numbers_ = false;
};

} // namespace penstock
