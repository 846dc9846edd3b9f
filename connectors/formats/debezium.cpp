#include "connectors/formats/debezium_envelope.hpp"
#include "connectors/formats/debezium_inference.hpp"
#include "connectors/formats/debezium_types.hpp"
#include "connectors/formats/debezium_values.hpp"
#include "connectors/formats/json_decoder.hpp"
#include "connectors/formats/types_cache.hpp"
#include "core/diagnostic.hpp"

#include <fmt/core.h>

namespace penstock {
namespace {

bool is_debezium(const debezium_envelope& message) {
  return message.is_valid() && !message.is_from_oms();
}

class debezium_decoder final : public json_decoder {
public:
  explicit debezium_decoder(stream_config stream)
      : json_decoder{debezium_format, "schema"}, stream_{std::move(stream)} {}

  value read(const field& given, const column& target, std::string& scratch) override {
    if (given.form == field::shape::null)
      return value::null();
    if (given.form == field::shape::text && given.text == stream_.unavailable_value)
      return {};
    if (const debezium_type* const declared = types_.find(given))
      return read_debezium_value(given, *declared, target, stream_, scratch);
    if (types_.has_selection())
      bad_message(fmt::format("the message's schema lacks the column {}", given.name),
                  "check that no transform alters the messages' schemas");
    return read_debezium_value(given, infer_debezium_type(given, target, stream_, scratch), target,
                               stream_, scratch);
  }

  [[nodiscard]] column describe(const field& given) const override {
    const debezium_type* const declared = types_.find(given);
    return declared == nullptr ? decoder::describe(given) : declared->shape;
  }

  [[nodiscard]] type_reliance reliance() const override {
    return types_.has_selection() ? type_reliance::none : type_reliance::scales;
  }

private:
  bool add_events(json_value root, event_list& found) override {
    const debezium_envelope message{root};
    if (!is_debezium(message))
      return false;
    types_.select(message.types());
    message.add_event(found, stream_.full_images);
    return true;
  }

  stream_config stream_;
  types_cache<debezium_type> types_{read_debezium_types};
};

} // namespace

const message_format debezium_format{.name = "debezium",
                                     .make = make<debezium_decoder>,
                                     .recognises = [](const stray_message& message) {
                                       return is_debezium(debezium_envelope{message.json});
                                     }};

} // namespace penstock
