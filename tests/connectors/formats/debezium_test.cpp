#include "tests/connectors/formats/reader.hpp"
#include "tests/support/catch.hpp"

#include <fmt/core.h>

namespace penstock::test {
namespace {

using namespace std::string_literals;
using enum column_type;

std::string events(std::string_view message) {
  return reader{{.format = "debezium"}}.events(message);
}

std::string change(std::string_view op, std::string_view before, std::string_view after) {
  return fmt::format(R"({{"before":{},"after":{},"source":{{"db":"shop","table":"t"}},"op":"{}"}})",
                     before, after, op);
}

std::string insertion(std::string_view sent) {
  return change("c", "null", fmt::format(R"({{"v":{}}})", sent));
}

std::string with_schema(std::string_view definition, std::string_view payload) {
  return fmt::format(
      R"({{"schema":{{"fields":[{{"field":"after","fields":[{{"field":"v",{}}}]}}]}},"payload":{}}})",
      definition, payload);
}

std::string declared(std::string_view definition, std::string_view sent,
                     const column& target = typed(text)) {
  return reader{{.format = "debezium"}}.cell(with_schema(definition, insertion(sent)), target);
}

std::string logical(std::string_view name, std::string_view sent) {
  return declared(fmt::format(R"("name":"{}")", name), sent);
}

std::string decimal_of_scale(int scale) {
  return fmt::format(
      R"("type":"bytes","name":"org.apache.kafka.connect.data.Decimal","parameters":{{"scale":"{}"}})",
      scale);
}

std::string inferred(std::string_view sent, const column& target,
                     decimal_mode decimals = decimal_mode::undeclared) {
  return reader{{.format = "debezium", .decimals = decimals}}.cell(insertion(sent), target);
}

} // namespace

TEST_CASE("Debezium creates, snapshot reads and updates are puts") {
  CHECK(events(change("c", "null", R"({"id":1})")) == "put shop.t (id=1)");
  CHECK(events(change("r", "null", R"({"id":1})")) == "put shop.t (id=1)");
  CHECK(events(change("u", R"({"id":1})", R"({"id":2})")) == "put* shop.t (id=1) (id=2)");
  CHECK(events(change("u", "null", R"({"id":2})")) == "put* shop.t (id=2)");
}

TEST_CASE("Debezium op d removes and op t truncates") {
  CHECK(events(change("d", R"({"id":1})", "null")) == "remove shop.t (id=1)");
  CHECK(events(change("t", "null", "null")) == "truncate shop.t");
}

TEST_CASE("a Debezium payload reads the same inside a wrapper, in either order") {
  const auto payload = insertion("1");
  CHECK(events(R"({"schema":null,"payload":)" + payload + "}") == "put shop.t (v=1)");
  CHECK(events(R"({"payload":)" + payload + R"(,"schema":{"fields":[]} })") == "put shop.t (v=1)");
}

TEST_CASE("a PostgreSQL table is named by its schema") {
  CHECK(events(R"({"op":"t","source":{"db":"shop","schema":"public","table":"t"}})") ==
        "truncate public.t");
}

TEST_CASE("a Debezium change without its row or its table is refused") {
  CHECK_THROWS_WITH(events(change("c", "null", "null")), mentions("`after`"));
  CHECK_THROWS_WITH(events(change("d", "null", "null")), mentions("`before`"));
  CHECK_THROWS_WITH(events(R"({"op":"c","after":{"id":1},"source":{"db":"shop"}})"),
                    mentions("`source.table`"));
}

TEST_CASE("Debezium control messages change no row") {
  const std::string payload =
      GENERATE("null", R"({"ts_ms":1})",
               R"({"status":"BEGIN","id":"1","event_count":null,"data_collections":null})",
               R"({"status":"END","id":"1","event_count":2,"data_collections":[]})",
               R"({"source":{},"databaseName":"shop","ddl":null,"tableChanges":[]})",
               R"({"op":"m","source":{},"message":{"prefix":"p","content":""}})");
  CHECK(events(payload) == "other");
  CHECK(events(R"({"schema":{},"payload":)" + payload + "}") == "other");
}

TEST_CASE("a flattened row that resembles a control message is an error, and is not filtered") {
  const std::string row =
      GENERATE("{}", R"({"id":1,"ts_ms":1})", R"({"id":1,"status":"END"})", R"({"id":1,"ddl":"x"})",
               R"({"id":1,"payload":null})", R"({"id":1,"schema":null,"payload":null})",
               R"({"ts_ms":"noon"})", R"({"id":1,"op":"c"})");
  CHECK_THROWS_WITH(events(row), mentions("not in the debezium format"));
}

TEST_CASE("an unknown Debezium op is an error") {
  CHECK_THROWS_WITH(events(change("x", "null", "null")), mentions("`op`"));
  CHECK_THROWS_WITH(events(change("m", "null", "null")), mentions("`op`"));
}

TEST_CASE("OceanBase's imitation of Debezium is refused, since its hex passes for base64") {
  CHECK_THROWS_WITH(
      events(
          R"({"op":"c","after":{"v":"6900"},"source":{"connector":"OB_MYSQL","db":"d","table":"t"}})"),
      mentions(R"(format = "oms")"));
}

TEST_CASE("a schema's default never replaces NULL") {
  CHECK(declared(R"("type":"int32","optional":true,"default":15)", "null", typed(integer)) ==
        "<null>");
}

TEST_CASE("the placeholder for an unavailable value is unknown") {
  const auto* const as_text = R"("__debezium_unavailable_value")";
  const auto* const as_bytes = R"("X19kZWJleml1bV91bmF2YWlsYWJsZV92YWx1ZQ==")";
  CHECK(declared(R"("type":"string")", as_text) == "<unknown>");
  CHECK(declared(R"("type":"bytes")", as_bytes) == "<unknown>");
  CHECK(inferred(as_text, typed(json)) == "<unknown>");
  CHECK(inferred(as_bytes, typed(binary)) == "<unknown>");
  CHECK(inferred(as_bytes, typed(text)) != "<unknown>");
}

TEST_CASE("a Debezium decimal takes its scale from the schema, whatever the target's") {
  CHECK(declared(decimal_of_scale(2), R"("MDk=")", scaled(decimal, 4)) == "123.45");
  CHECK(declared(decimal_of_scale(0), R"("MDk=")") == "12345");
  CHECK(declared(decimal_of_scale(-2), R"("MDk=")") == "1234500");
  CHECK(declared(decimal_of_scale(3), R"("/w==")") == "-0.001");
  CHECK(declared(decimal_of_scale(0), R"("gAA=")") == "-32768");
  CHECK(declared(decimal_of_scale(2), R"("AA==")") == "0.00");
  CHECK(declared(decimal_of_scale(0), R"("AP//////////")") == "18446744073709551615");
  CHECK(declared(decimal_of_scale(2), "1.10") == "1.10");
  CHECK(logical("io.debezium.data.VariableScaleDecimal", R"({"scale":1,"value":"MDk="})") ==
        "1234.5");
}

TEST_CASE("a damaged Debezium decimal is refused") {
  const auto* const sent = GENERATE(R"("")", R"("MDk")", R"("MD k")", R"("MDk.")", "true");
  CHECK_THROWS_WITH(declared(decimal_of_scale(2), sent), mentions("not a decimal"));
}

TEST_CASE("a decimal's scale must be given, and be within reason") {
  CHECK_THROWS_WITH(logical("org.apache.kafka.connect.data.Decimal", R"("MDk=")"),
                    mentions("no scale"));
  CHECK_THROWS_WITH(declared(decimal_of_scale(2'000'000'000), R"("MDk=")"),
                    mentions("not a decimal"));
}

TEST_CASE("Debezium dates and times take their unit from the schema") {
  CHECK(logical("io.debezium.time.Date", "-354285") == "1000-01-01");
  CHECK(logical("org.apache.kafka.connect.data.Date", "19439") == "2023-03-23");
  CHECK(logical("io.debezium.time.Time", "1500") == "00:00:01.5");
  CHECK(logical("org.apache.kafka.connect.data.Time", "1500") == "00:00:01.5");
  CHECK(logical("io.debezium.time.MicroTime", "-3020399000000") == "-838:59:59");
  CHECK(logical("io.debezium.time.MicroTime", "-1") == "-00:00:00.000001");
  CHECK(logical("io.debezium.time.NanoTime", "1500") == "00:00:00.0000015");
  CHECK(logical("io.debezium.time.Timestamp", "-1") == "1969-12-31 23:59:59.999");
  CHECK(logical("org.apache.kafka.connect.data.Timestamp", "1000") == "1970-01-01 00:00:01");
  CHECK(logical("io.debezium.time.MicroTimestamp", "253402300799999999") ==
        "9999-12-31 23:59:59.999999");
  CHECK(logical("io.debezium.time.NanoTimestamp", "1") == "1970-01-01 00:00:00.000000001");
}

TEST_CASE("a zoned timestamp becomes UTC") {
  const auto* const zoned = "io.debezium.time.ZonedTimestamp";
  CHECK(logical(zoned, R"("2031-04-02T09:00:00.250Z")") == "2031-04-02 09:00:00.25");
  CHECK(logical(zoned, R"("2031-04-02T08:00:00+09:30")") == "2031-04-01 22:30:00");
  CHECK_THROWS_WITH(logical(zoned, R"("2031-04-02T09:00:00")"), mentions("with a zone"));
}

TEST_CASE("a date beyond the year 9999 is refused") {
  CHECK_THROWS_WITH(logical("io.debezium.time.Date", "2147483647"), mentions("years 0 to 9999"));
  CHECK_THROWS_WITH(logical("io.debezium.time.Timestamp", "-9223372036854775808"),
                    mentions("years 0 to 9999"));
}

TEST_CASE("Debezium bytes, bits, booleans, labels and geometry get their canonical spelling") {
  CHECK(declared(R"("type":"bytes")", R"("/gCB")") == "\xFE\0\x81"s);
  CHECK(declared(R"("type":"boolean")", "true") == "1");
  CHECK(declared(R"("type":"boolean")", "false") == "0");
  CHECK(logical("io.debezium.data.Bits", R"("AAE=")") == "256");
  CHECK(logical("io.debezium.data.Enum", R"("1")") == "1");
  CHECK(logical("io.debezium.data.geometry.Geometry", R"({"wkb":"AQI=","srid":4326})") ==
        "\xE6\x10\0\0\1\2"s);
}

TEST_CASE("a declared string is refused for a binary column, since it may be hex or base64") {
  CHECK_THROWS_WITH(declared(R"("type":"string")", R"("cafe")", typed(binary)),
                    mentions("`binary_mode`"));
}

TEST_CASE("a Debezium array is read if it is declared, and else refused") {
  CHECK(declared(R"("type":"array","items":{"type":"int32"})", "[1]") == "[1]");
  CHECK_THROWS_WITH(inferred("[1]", typed(json)), mentions("`drop`"));
  CHECK_THROWS_WITH(inferred(R"({"a":1})", typed(json)), mentions("`drop`"));
}

TEST_CASE("a column that the message's schema lacks is refused") {
  const auto message = with_schema(R"("type":"int32")", change("c", "null", R"({"w":1})"));
  CHECK_THROWS_WITH(reader{{.format = "debezium"}}.cell(message, typed(integer, "w")),
                    mentions("lacks the column w"));
}

TEST_CASE("each Debezium message is read by its own schema") {
  reader debezium{{.format = "debezium"}};
  const auto payload = insertion(R"("MDk=")");
  const column target = scaled(decimal, 3);
  CHECK(debezium.cell(with_schema(decimal_of_scale(1), payload), target) == "1234.5");
  CHECK(debezium.cell(with_schema(decimal_of_scale(2), payload), target) == "123.45");
  CHECK(debezium.cell(payload, target) == "12.345");
  CHECK(debezium.cell(with_schema(decimal_of_scale(1), payload), target) == "1234.5");
}

TEST_CASE("schemas are read correctly after more have passed than are remembered") {
  reader debezium{{.format = "debezium"}};
  const std::string ballast = R"(,"doc":")" + std::string(900'000, 'x') + '"';
  for (const int scale : {0, -1, -2, -3, -4, -5, 0})
    CHECK(debezium.cell(with_schema(decimal_of_scale(scale) + ballast, insertion(R"("AQ==")")),
                        typed(decimal)) == '1' + std::string(static_cast<unsigned>(-scale), '0'));
}

TEST_CASE("without a schema the target column's type decides") {
  CHECK(inferred("19439", typed(integer)) == "19439");
  CHECK(inferred("19439", typed(date)) == "2023-03-23");
  CHECK(inferred("1500000", typed(column_type::time)) == "00:00:01.5");
  CHECK(inferred("1500", scaled(datetime, 3)) == "1970-01-01 00:00:01.5");
  CHECK(inferred("1500", scaled(datetime, 4)) == "1970-01-01 00:00:00.0015");
  CHECK(inferred(R"("2031-04-02T09:00:00Z")", typed(timestamp)) == "2031-04-02 09:00:00");
  CHECK(inferred(R"("2031-04-02T09:00:00Z")", typed(datetime)) == "2031-04-02 09:00:00");
  CHECK(inferred(R"("MDk=")", typed(text)) == "MDk=");
  CHECK(inferred(R"("MDk=")", typed(binary)) == "09");
  CHECK(inferred(R"("MDk=")", typed(bit)) == "14640");
  CHECK(inferred(R"("MDk=")", scaled(decimal, 2)) == "123.45");
  CHECK(inferred(R"("MDk=")", unsigned_bigint()) == "12345");
  CHECK(inferred(R"({"scale":1,"value":"MDk="})", typed(decimal)) == "1234.5");
  CHECK(inferred(R"({"wkb":"AQI=","srid":null})", typed(geometry)) == "\0\0\0\0\1\2"s);
}

TEST_CASE("a negative number for an unsigned column is not taken to have wrapped") {
  CHECK(inferred("-3", unsigned_bigint()) == "-3");
}

TEST_CASE("without a schema a scale or unit that the target lacks asks for schemas") {
  CHECK_THROWS_WITH(inferred(R"("MDk=")", typed(decimal)), mentions("schemas.enable=true"));
  CHECK_THROWS_WITH(inferred("1500", typed(datetime)), mentions("schemas.enable=true"));
}

TEST_CASE("a decimal that is both a number and base64 asks for decimal_mode") {
  const column target = scaled(decimal, 2);
  CHECK_THROWS_WITH(inferred(R"("1234")", target), mentions("decimal_mode"));
  CHECK(inferred(R"("1234")", target, decimal_mode::string) == "1234");
  CHECK(inferred(R"("1234")", target, decimal_mode::precise) == "-26588.24");
  CHECK(inferred(R"("1.25")", target) == "1.25");
  CHECK_THROWS_WITH(inferred(R"("1.25")", target, decimal_mode::precise), mentions("decimal_mode"));
}

TEST_CASE("Debezium errors name the column and never quote its value") {
  const column_type type = GENERATE(decimal, bit, binary, geometry, timestamp);
  CHECK_THROWS_WITH(inferred(R"("secret")", typed(type)),
                    mentions(" v ") && mentions("fix: ") && !mentions("secret"));
}

} // namespace penstock::test
