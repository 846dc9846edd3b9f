#include "connectors/formats/json.hpp"
#include "core/text.hpp"
#include "tests/connectors/formats/reader.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/surroundings.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <fstream>
#include <map>

namespace penstock::test {
namespace {

using enum column_type;
using lines = std::vector<std::string>;

/// Empty where the sample is absent. Licence headers are left out.
lines messages(const std::string& name) {
  const auto file = sample(name);
  if (!file)
    return {};
  lines found;
  std::ifstream input{*file};
  for (std::string line; std::getline(input, line);)
    if (line.starts_with('{'))
      found.push_back(line);
  REQUIRE_FALSE(found.empty());
  return found;
}

reader reader_of(const std::string& format) {
  return reader{{.format = format, .time_zone = "UTC"}};
}

/// A trivial target: it applies events in order, by one key column, and keeps all values as text.
class replay {
public:
  replay(const std::string& format, std::string key)
      : reader_{reader_of(format)}, key_{std::move(key)} {}

  /// False where the sample is absent.
  bool play(const std::string& name) {
    const lines all = messages(name);
    for (const std::string& message : all)
      for (const event& given : reader_.format().decode(message))
        apply(given);
    return !all.empty();
  }

  /// In the order of the keys' text.
  [[nodiscard]] std::string values_of(const std::string& name) const {
    lines found;
    for (const auto& [key, cells] : rows_)
      found.push_back(cells.contains(name) ? cells.at(name) : "NULL");
    return fmt::format("{}", fmt::join(found, "|"));
  }

private:
  using cell_map = std::map<std::string, std::string>;

  void overlay(std::span<const field> image, cell_map& cells) {
    std::string scratch;
    for (const field& sent : image) {
      // Transferia's interval is a count of microseconds, which only a number takes.
      const column slot = typed(sent.name == "iv" ? integer : text);
      if (const value cell = reader_.format().read(sent, slot, scratch); cell.is_known())
        cells[std::string{sent.name}] = cell.is_null() ? "NULL" : cell.bytes();
    }
  }

  void apply(const event& given) {
    cell_map after;
    overlay(given.after, after);
    cell_map before = after;
    overlay(given.before, before);
    if (!before.empty())
      rows_.erase(before.at(key_));
    if (!after.empty())
      rows_[after.at(key_)] = after;
  }

  reader reader_;
  std::string key_;
  std::map<std::string, cell_map> rows_;
};

constexpr std::string_view point_1_1 = "00000000"
                                       "0101000000000000000000f03f000000000000f03f";

} // namespace

TEST_CASE("Flink's Canal sample ends with eight products") {
  replay target{"canal", "id"};
  if (!target.play("canal/flink-canal-data.txt"))
    return;
  CHECK(target.values_of("id") == "101|104|105|106|107|108|109|110");
  CHECK(target.values_of("weight") == "5.17|0.75|0.875|1.0|5.1|0.1|22.2|0.5");
}

TEST_CASE("Paimon's Canal sample of all types gives upstream's values") {
  replay target{"canal", "_id"};
  if (!target.play("canal/paimon-alltype.txt"))
    return;
  CHECK(target.values_of("_serial") == "40000000000|50000000000");
  CHECK(target.values_of("_enum") == "value1|NULL");
  CHECK(target.values_of("_set") == "a,b|NULL");
  CHECK(target.values_of("_bin") == "bytes|NULL");
  CHECK(target.values_of("_timestamp") == "2023-03-23 15:00:10.123456|NULL");
  CHECK(to_hex(target.values_of("_point")) == std::string{point_1_1} + to_hex("|NULL"));
}

TEST_CASE("Paimon's Canal samples are read across schema changes") {
  replay target{"canal", "_id"};
  for (int part = 1; part <= 5; ++part)
    if (!target.play(fmt::format("canal/paimon-schemaevolution-{}.txt", part)))
      return;
  CHECK(target.values_of("v1") == "one|second|three|four|six|seven|very long string|nine");
  CHECK(target.values_of("v2") ==
        "NULL|NULL|30000000000|NULL|60|70000000000|80000000000|90000000000");
  CHECK(target.values_of("v3") == "NULL|NULL|NULL|NULL|NULL|NULL|NULL|99999.999");
  CHECK(target.values_of("v5") == "NULL|NULL|NULL|4.00000000004|NULL|NULL|NULL|9.00000000009");
  CHECK(target.values_of("v4") == "NULL|NULL|NULL|four.bin.long|NULL|NULL|NULL|nine.bin.long");
}

TEST_CASE("Paimon's Canal sample without a key gives its rows") {
  for (const std::string& message : messages("canal/paimon-nonpk.txt"))
    CHECK(reader_of("canal").events(message) == "put non_pk.t (v0=five v1=50)");
}

TEST_CASE("RisingWave's Canal sample moves two keys and then deletes them") {
  replay target{"canal", "v1"};
  if (target.play("canal/risingwave-pk-change.txt"))
    CHECK(target.values_of("v1").empty());
}

TEST_CASE("the TiCDC capture inserts, updates and deletes a row") {
  replay target{GENERATE("canal", "ticdc"), "id"};
  const std::map<std::string, std::string> steps{{"1-ddl_query", ""},
                                                 {"2-ddl_create", ""},
                                                 {"3-insert", "10"},
                                                 {"4-update", "11"},
                                                 {"5-delete", ""}};
  for (const auto& [step, expected] : steps) {
    if (!target.play("ticdc-canal-json/cdcfresh-" + step + ".json"))
      return;
    CHECK(target.values_of("value") == expected);
  }
}

TEST_CASE("TiCDC's documented extension gives one row between DDL and a watermark") {
  replay target{GENERATE("canal", "ticdc"), "id"};
  if (target.play("ticdc-canal-json/docs-tidb-extension.derived.jsonl"))
    CHECK(target.values_of("c_bigint") == "9223372036854775807");
}

TEST_CASE("OMS's documented messages insert, update and delete a row, and alter a table") {
  const std::string name = GENERATE("default", "default-extend-column-type", "canal");
  const lines all = messages("oms/docs-" + name + ".derived.jsonl");
  if (all.empty())
    return;
  reader oms = reader_of("oms");
  CHECK(oms.events(all.at(0)).starts_with("put database.table"));
  CHECK(oms.events(all.at(1)).starts_with("put* database.table"));
  CHECK(oms.events(all.at(2)).starts_with("remove database.table"));
  CHECK(oms.events(all.at(3)).starts_with("ddl in connector_test: alter table connector_test."));
  for (const std::string& change : std::span{all}.first(3)) {
    CHECK_THAT(oms.events(change), mentions("=10223372036854775806") && !mentions("__light_type"));
    CHECK(oms.cell(change, typed(binary, "col9")) == "hello world");
    CHECK(oms.cell(change, typed(timestamp, "col14")) == "2020-11-24 16:01:02.012345");
    CHECK_THROWS_WITH(reader_of("canal").events(change), mentions(R"(format = "oms")"));
  }
}

TEST_CASE("OMS's documented Debezium messages are read with its own encodings") {
  for (const std::string& message : messages("oms/docs-debezium.derived.jsonl")) {
    reader oms = reader_of("oms");
    CHECK(oms.cell(message, typed(decimal, "c03")) == "1241.41000");
    CHECK(oms.cell(message, typed(binary, "c20")) == "j");
    CHECK(oms.cell(message, typed(timestamp, "c21")) == "2022-11-15 05:12:11");
    CHECK(oms.cell(message, typed(date, "c22")) == "2022-11-15");
    CHECK(oms.cell(message, typed(column_type::time, "c23")) == "10:01:00");
    CHECK(oms.cell(message, typed(datetime, "c24")) == "2022-11-15 05:12:11");
    CHECK_THROWS_WITH(reader_of("debezium").events(message), mentions(R"(format = "oms")"));
  }
}

TEST_CASE("Maxwell's documented DDL and bootstrap are recognised") {
  lines kinds;
  for (const std::string& message : messages("maxwell/docs-ddl-bootstrap.derived.jsonl")) {
    const std::string found = reader_of("maxwell").events(message);
    kinds.push_back(found.substr(0, found.find(' ')));
  }
  if (!kinds.empty())
    CHECK(kinds ==
          lines{"patch", "ddl", "ddl", "patch", "patch", "other", "patch", "patch", "other"});
}

TEST_CASE("the messages of Maxwell's own tests give their values") {
  const lines all = messages("maxwell/tests-types.derived.jsonl");
  if (all.empty())
    return;
  reader maxwell = reader_of("maxwell");
  const auto values_of = [&](const column& target) {
    lines found;
    for (const std::string& message : all)
      if (maxwell.events(message).find(target.name + "=") != std::string::npos)
        found.push_back(maxwell.cell(message, target));
    return fmt::format("{}", fmt::join(found, "|"));
  };
  CHECK(values_of(unsigned_bigint("long_field")) == "18446744073709551615");
  CHECK(values_of(typed(bit, "bit_field")) ==
        "3|63|409832983|18446744073709551615|5461|3|13929|14913110");
  CHECK(to_hex(values_of(typed(binary, "blob_field"))) == "00010203");
  CHECK(values_of(typed(enumeration, "enum_field")) == "bar|baz|foo");
  CHECK(values_of(typed(set, "set_field")) == "bar,baz|foo,baz|foo||<null>");
  CHECK(values_of(typed(date, "dcol")) == "0000-00-00");
  CHECK(values_of(typed(json, "j")).starts_with(R"({"foo":"bar","baz":[1,2,3,{"hello")"));
  CHECK(values_of(typed(text, "g")).starts_with("POINT (3 2)|GEOMETRYCOLLECTION"));
  CHECK_THROWS_WITH(values_of(typed(geometry, "g")), mentions("without its SRID"));
}

TEST_CASE("Flink's Debezium sample ends with ten products") {
  replay target{"debezium", "id"};
  if (!target.play("debezium/flink-schema-exclude.txt"))
    return;
  CHECK(target.values_of("id") == "101|102|103|104|105|106|107|108|109|110");
  CHECK_THAT(target.values_of("description"), mentions("|18oz carpenter hammer|"));
}

TEST_CASE("Paimon's Debezium sample of all types gives upstream's values") {
  replay target{"debezium", "_id"};
  if (!target.play("debezium/paimon-alltype-schema.txt"))
    return;
  CHECK(target.values_of("pt") == "1.1");
  CHECK(target.values_of("_bit") == "1991");
  CHECK(target.values_of("_time") == "10:13:23");
  CHECK(target.values_of("_datetime6") == "2023-03-23 14:30:05.123456");
  CHECK(to_hex(target.values_of("_point")) == point_1_1);
}

TEST_CASE("Transferia's Debezium samples end with the row under its new key") {
  replay target{"debezium", "pk"};
  for (const int part : {0, 1, 2, 3, 5})
    if (!target.play(fmt::format("debezium/transferia-mysql-{}_val.txt", part)))
      return;
  const std::map<std::string, std::string> expected{{"pk", "2"},
                                                    {"bool1", "1"},
                                                    {"bit16", "159"},
                                                    {"binary5", {"\x9F\0\0\0\0", 5}},
                                                    {"date_", "1000-01-01"},
                                                    {"time6", "04:05:06.123456"},
                                                    {"datetime3", "2020-01-01 15:10:10.123"},
                                                    {"datetime6", "2020-01-01 15:10:10.123456"},
                                                    {"timestamp6", "2004-10-19 10:23:54.123456"},
                                                    {"NUMERIC_5", "12345"},
                                                    {"NUMERIC_5_2", "123.45"},
                                                    {"DECIMAL_", "2345678901"}};
  for (const auto& [name, cell] : expected)
    CHECK(target.values_of(name) == cell);
}

TEST_CASE("a Debezium key is not taken for a message") {
  for (const std::string& key : messages("debezium/transferia-mysql-4_key.txt"))
    CHECK_THROWS_WITH(reader_of("debezium").events(key), mentions("not in the debezium format"));
}

TEST_CASE("Transferia's PostgreSQL sample leaves its large value unknown") {
  const std::string name = "debezium/transferia-pg-unavailable-value.txt";
  replay target{"debezium", "i"};
  if (!target.play(name))
    return;
  CHECK(target.values_of("numeric_") == "1267650600228229401496703205376");
  CHECK(reader_of("debezium").cell(messages(name).front(), typed(text, "t")) == "<unknown>");
}

TEST_CASE("Flink CDC's Debezium sample without a schema is read by the target's types") {
  const auto file = sample("debezium/flinkcdc-fulltypes-noschema.json");
  if (!file)
    return;
  reader debezium = reader_of("debezium");
  json_parser parser;
  for (const json_value stripped : parser.parse(read_file(*file))) {
    // Upstream took `source` out.
    const auto message =
        R"({"source":{"db":"d","table":"t"},)" + std::string{stripped.text().substr(1)};
    const auto cell = [&](const column& target) { return debezium.cell(message, target); };
    CHECK(cell(unsigned_bigint("big_un_c")) == "18446744073709551615");
    CHECK(cell(scaled(decimal, 4, "decimal_c")) == "123.4567");
    CHECK(cell(scaled(decimal, 0, "numeric_c")) == "346");
    CHECK(cell(scaled(decimal, 1, "big_decimal_c")) == "34567892.1");
    CHECK(cell(scaled(datetime, 3, "datetime3_c")) == "2020-07-17 18:00:22.123");
    CHECK(cell(scaled(datetime, 6, "datetime6_c")) == "2020-07-17 18:00:22.123456");
    CHECK(to_hex(cell(typed(geometry, "point_c"))) == point_1_1);
  }
}

TEST_CASE("Debezium's documented control messages are recognised") {
  lines found;
  for (const std::string& message : messages("debezium/docs-control-messages.derived.jsonl"))
    found.push_back(reader_of("debezium").events(message));
  if (!found.empty())
    CHECK(found == lines{"ddl in inventory: ALTER TABLE customers ADD middle_name varchar(255) "
                         "AFTER first_name",
                         "other", "other", "truncate inventory.customers"});
}

} // namespace penstock::test
