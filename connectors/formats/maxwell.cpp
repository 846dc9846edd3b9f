#include "connectors/formats/json_decoder.hpp"
#include "connectors/formats/maxwell_envelope.hpp"
#include "connectors/formats/values.hpp"
#include "core/diagnostic.hpp"
#include "core/text.hpp"

#include <fmt/core.h>
#include <nlohmann/json.hpp>

namespace penstock {
namespace {

bool is_maxwell(const maxwell_envelope& message) {
  return message.is_valid() && !message.is_from_oms();
}

/// Maxwell embeds a document in its message, so one that is a single string has lost its quotes.
value read_document(const field& given, null_meaning nulls, std::string& scratch) {
  if (given.form == field::shape::text) {
    if (!is_utf8(given.text))
      unreadable(given, "UTF-8 text", "copy the row by hand");
    scratch = nlohmann::json(given.text).dump();
    return value{scratch};
  }
  if (given.form != field::shape::null || nulls == null_meaning::json)
    return value{given.text};
  if (nulls == null_meaning::undeclared)
    bad_message(fmt::format("the JSON column {} is null, which Maxwell sends both for NULL and for "
                            "the document `null`",
                            given.name),
                "set `json_null = \"sql\"` under [stream] if the source never holds that document, "
                "or `\"json\"` if it never holds NULL");
  return value::null();
}

class maxwell_decoder final : public json_decoder {
public:
  explicit maxwell_decoder(const stream_config& stream)
      : json_decoder{maxwell_format}, has_full_images_{stream.full_images},
        nulls_{stream.json_null} {}

  /// Messages have no types, so the target's stand in.
  value read(const field& given, const column& target, std::string& scratch) override {
    if (target.type == column_type::json)
      return read_document(given, nulls_, scratch);
    if (given.form == field::shape::null)
      return value::null();
    switch (target.type) {
    case column_type::binary:
    case column_type::geometry:
      return read_base64(given, target, scratch);
    case column_type::set:
      return given.form == field::shape::nested ? read_members(given, scratch) : read_scalar(given);
    case column_type::year:
      return read_binlog_year(given);
    case column_type::text: // MariaDB's JSON columns are of this type.
      return value{given.text};
    default:
      return read_scalar(given);
    }
  }

  [[nodiscard]] type_reliance reliance() const override { return type_reliance::types; }
  [[nodiscard]] bool names_all_changes() const override { return true; }

private:
  bool add_events(json_value root, event_list& found) override {
    const maxwell_envelope message{root};
    if (!is_maxwell(message))
      return false;
    message.add_event(has_full_images_, found);
    return true;
  }

  bool has_full_images_;
  null_meaning nulls_;
};

} // namespace

const message_format maxwell_format{.name = "maxwell",
                                    .make = make<maxwell_decoder>,
                                    .recognises = [](const stray_message& message) {
                                      return is_maxwell(maxwell_envelope{message.json});
                                    }};

} // namespace penstock
