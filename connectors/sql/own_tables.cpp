#include "connectors/sql/own_tables.hpp"

namespace penstock {
namespace {

column text(std::string name, std::size_t width = 0) {
  return {.name = std::move(name), .type = column_type::text, .width = width, .nullable = false};
}

column integer(std::string name) {
  return {.name = std::move(name), .type = column_type::integer, .width = 64, .nullable = false};
}

table define(const std::string& home, const std::string& name, std::vector<column> key,
             const std::vector<column>& others) {
  unique_key primary{.name = "PRIMARY", .primary = true};
  for (std::size_t index = 0; index < key.size(); ++index)
    primary.parts.push_back({.column = index});
  key.insert(key.end(), others.begin(), others.end());
  table made{{.name = {home, home.empty() ? "_penstock_" + name : name},
              .columns = std::move(key),
              .unique_keys = {std::move(primary)}},
             0};
  made.is_own = true;
  return made;
}

// Together the widths stay within InnoDB's 3,072 bytes for a key.
column job() {
  return text("job", 128);
}

std::vector<column> partition_key() {
  return {job(), text("stream", 64), text("topic", 512), integer("number")};
}

std::vector<column> key_of_a_row() {
  return {job(), text("table_schema", 128), text("table_name", 128), text("id", 64)};
}

} // namespace

own_tables::own_tables(const std::string& home)
    : owners{define(home, "owners", partition_key(), {integer("token")})},
      checkpoints{define(home, "checkpoints", partition_key(),
                         {integer("next_offset"), integer("fingerprint"), text("stopped")})},
      held{define(home, "held", key_of_a_row(), {text("reason", 16), text("record")})},
      nodes{define(home, "nodes", {job(), text("node", 64)}, {integer("seen_at"), text("record")})},
      jobs{define(home, "jobs", {job()}, {text("record")})},
      differences{define(home, "differences", key_of_a_row(),
                         {text("kind", 16), integer("stamp"), text("record")})},
      verified{define(
          home, "verified", partition_key(),
          {integer("next_offset"), integer("fingerprint"), integer("gap"), integer("basis")})},
      meta{define(home, "meta", {text("name", 64)}, {text("value")})},
      markers{define(home, "markers", {job(), text("side", 8), integer("slot")},
                     {integer("epoch"), integer("nonce"), text("record")})},
      gates{define(home, "gates", partition_key(),
                   {integer("since"), integer("coloured"), integer("strays"), text("record")})},
      bucket_owners{define(home, "ownership", {job(), text("unit", 64), integer("bucket")},
                           {text("owner", 8)})},
      cutovers{define(home, "cutovers", {job(), integer("sequence")},
                      {text("step", 16), integer("written_at"), text("record")})} {}

} // namespace penstock
