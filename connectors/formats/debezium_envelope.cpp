#include "connectors/formats/debezium_envelope.hpp"

#include "core/diagnostic.hpp"
#include "core/text.hpp"

#include <tuple>

namespace penstock {
namespace {

bool is_heartbeat(json_value payload) {
  return payload.size() == 1 && payload.pick("ts_ms")[0].is(json_kind::number);
}

bool is_transaction_marker(json_value payload) {
  const auto [status, id, count, tables] =
      payload.pick("status", "id", "event_count", "data_collections");
  return (status.text() == "BEGIN" || status.text() == "END") && id.exists() && count.exists() &&
         tables.exists();
}

bool is_schema_change(json_value payload) {
  const auto [source, database, ddl, changes] =
      payload.pick("source", "databaseName", "ddl", "tableChanges");
  return source.is(json_kind::object) && database.exists() && (ddl.exists() || changes.exists());
}

} // namespace

debezium_envelope::debezium_envelope(json_value message) : payload_{message} {
  const auto [schema, wrapped] = message.pick("schema", "payload");
  // OMS's heartbeats have the wrapper without a schema.
  const bool is_wrapped = schema.exists() ? wrapped.exists() && message.size() == 2
                                          : wrapped.pick("op")[0].exists() && message.size() == 1;
  if (is_wrapped) {
    schema_ = schema;
    payload_ = wrapped;
  }
  std::tie(op_, source_, before_, after_) =
      std::tuple_cat(payload_.pick("op", "source", "before", "after"));
  if (is_change())
    std::tie(connector_, source_schema_, database_, table_) =
        std::tuple_cat(source_.pick("connector", "schema", "db", "table"));
}

bool debezium_envelope::is_from_oms() const {
  // Debezium's own connectors have names in lower case.
  return connector_.text().starts_with("OB_") || connector_.text() == "MYSQL";
}

bool debezium_envelope::is_change() const {
  return op_.is(json_kind::text) && source_.is(json_kind::object);
}

/// Each kind must have its full shape: a row that a transform has flattened can have any columns,
/// and taking it for one of these would lose it.
bool debezium_envelope::is_control() const {
  return !op_.exists() && !before_.exists() && !after_.exists() &&
         (payload_.is(json_kind::null) || is_heartbeat(payload_) ||
          is_transaction_marker(payload_) || is_schema_change(payload_));
}

event::kind debezium_envelope::action() const {
  const std::string_view op = op_.text();
  if (op == "c" || op == "r" || op == "u")
    return event::kind::put;
  if (op == "d")
    return event::kind::remove;
  if (op == "t")
    return event::kind::truncate;
  // What PostgreSQL's pg_logical_emit_message() sends.
  const bool is_logical_message = op == "m" && payload_.pick("message")[0].is(json_kind::object);
  if ((!is_logical_message && op != "HEARTBEAT") || before_.size() + after_.size() > 0)
    bad_message("the message's `op` is neither a row change nor a control message of Debezium",
                "check `format`, and which producer wrote the message");
  return event::kind::other;
}

event debezium_envelope::control_event() const {
  const auto [database, ddl] = payload_.pick("databaseName", "ddl");
  const auto [snapshot] = source_.pick("snapshot");
  // A snapshot resets Debezium's own picture of the tables with statements that the source never
  // ran.
  const bool is_made_up = !snapshot.is_null_or_absent() && snapshot.text() != "false" &&
                          equal_ignoring_case(ddl.text().substr(0, 5), "DROP ");
  return is_made_up ? event{} : schema_change(text_or_empty(database), ddl);
}

void debezium_envelope::add_event(event_list& found, bool has_old_images) const {
  if (!is_change()) {
    found.add(control_event());
    return;
  }
  event change{.action = action(), .updates = op_.text() == "u"};
  if (change.action != event::kind::other) {
    change.database = source_schema_.is_null_or_absent()
                          ? required_name(database_, "source.db")
                          : required_name(source_schema_, "source.schema");
    change.table = required_name(table_, "source.table");
  }
  if (change.action == event::kind::remove)
    change.before = found.image(before_, "before");
  if (change.action == event::kind::put) {
    change.before = found.optional_image(before_, "before");
    change.after = found.image(after_, "after");
  }
  change.knows_only_old_key =
      !has_old_images && connector_.text() == "postgresql" &&
      (change.action == event::kind::remove || (change.updates && change.before.empty()));
  found.add(change);
}

} // namespace penstock
