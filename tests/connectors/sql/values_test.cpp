#include "tests/connectors/sql/one_writer.hpp"

namespace penstock::test {
namespace {

using namespace std::string_literals;

struct typed {
  std::string type;
  std::string bytes;
  /// Whether it can be part of a primary key.
  bool keys = true;
};

std::string every_byte() {
  std::string bytes;
  for (int code = 0; code < 256; ++code)
    bytes += static_cast<char>(code);
  return bytes + "\xC3'\xE2\\";
}

const std::vector<typed> on_sqlite_and_mysql{
    {"BIGINT", "-9223372036854775808"},
    {"DECIMAL(15,4)", "-12345678901.0001"},
    {"DOUBLE", "0.30000000000000004", false},
    {"DOUBLE", "1.7976931348623157e+308", false},
    {"VARCHAR(20)", "a\0'\\ 😀 "s},
    {"VARCHAR(20)", ""},
    {"VARBINARY(300)", every_byte()},
    {"VARBINARY(300)", ""},
    {"DATE", "2031-04-02"},
    {"DATETIME(6)", "2031-04-02 09:00:00.00025"},
    {"TIME(1)", "-838:00:59.5"},
};

const std::vector<typed> on_mysql{
    {"BIGINT UNSIGNED", "18446744073709551613"},
    {"INT(6) ZEROFILL", "42"},
    {"DECIMAL(65,30)", std::string(35, '9') + "." + std::string(30, '9')},
    {"FLOAT", "1234567.875", false},
    {"BIT(64)", "18446744073709551615"},
    {"YEAR", "0"},
    {"YEAR", "2031"},
    {"CHAR(4) CHARSET latin1", "é"},
    {"VARCHAR(4) CHARSET gbk", "中文"},
    {"BINARY(3)", "a\0\0"s},
    {"ENUM('2','1','it''s')", "1"},
    {"ENUM('2','1','it''s')", "it's"},
    {"SET('a','b','c')", "b,c"},
    {"TIMESTAMP(3)", "2031-04-02 09:00:00.25"},
    {"DATE", "0000-00-00"},
    {"DATETIME", "0000-00-00 00:00:00"},
};

const std::vector<typed> on_postgresql{
    {"smallint", "-32768"},
    {"bigint", "-9223372036854775808"},
    {"boolean", "1"},
    {"numeric(15,4)", "-12345678901.0001"},
    {"numeric", std::string(70, '9') + ".5"},
    {"money", "-1234.56"},
    {"real", "1234567.875", false},
    {"double precision", "0.30000000000000004", false},
    {"double precision", "1.7976931348623157e+308", false},
    {"bit(64)", "18446744073709551615"},
    {"bit(5)", "9"},
    {"varchar(20)", "a'\\ ? {d} $1 😀\r\n "},
    {"text", ""},
    {"char(4)", "é"},
    {"bytea", every_byte()},
    {"bytea", ""},
    {"uuid", "a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11"},
    {"inet", "192.0.2.1"},
    {"interval", "P1Y2M3DT4H"},
    {"date", "0001-01-01"},
    {"time", "24:00:00"},
    {"timestamp", "2031-04-02 09:00:00.00025"},
    {"timestamptz(3)", "2031-04-02 09:00:00.25"},
};

void check_round_trip(const std::string& engine, const typed& sample) {
  CAPTURE(engine, sample.type);
  bound_target target{engine,
                      {"CREATE TABLE t (k " + (sample.keys ? sample.type : "INT") +
                       " NOT NULL, n INT NOT NULL, v " + sample.type +
                       " NULL UNIQUE, PRIMARY KEY (k, n))"}};
  const table& written = *target.tables->tables().at(0);
  const value key{sample.keys ? std::string_view{sample.bytes} : "1"};
  const cells first{key, value{"1"}, value{sample.bytes}};
  const cells second{key, value{"2"}, value{sample.bytes}};

  one_writer node{target};
  REQUIRE(node.put(first) == outcome::written);
  REQUIRE(node.put(first) == outcome::written);
  REQUIRE(node.put(second) == outcome::held);
  CHECK(target.opened->list_held(written.name, "").at(0).blocker.size() == 2);
  node.remove(first);
  CHECK(node.retry().released == 1);
  CHECK(dynamic_cast<transaction&>(target.opened->store())
            .lock_rows(written, std::vector{row_key{written.key(), row{second}}}) ==
        std::vector{row{second}});
  CHECK(target.db.run("SELECT n FROM t") == lines{"2"});
}

TEST_CASE("a value of each type survives being a key, a unique value and a held row") {
  const auto engine = GENERATE(from_range(contract_engines()));
  for (const typed& sample : is_postgresql(engine) ? on_postgresql : on_sqlite_and_mysql)
    check_round_trip(engine, sample);
  if (engine != "sqlite" && !is_postgresql(engine))
    for (const typed& sample : on_mysql)
      check_round_trip(engine, sample);
}

TEST_CASE("a value that a server would alter or refuse is held") {
  if (server_engines().empty())
    return;
  const auto engine = GENERATE(from_range(mysql_engines()));
  for (const typed& sample : std::vector<typed>{
           {"DECIMAL(5,2)", "1.005"},
           {"DECIMAL(5,2)", "1000"},
           {"INT UNSIGNED", "-1"},
           {"VARCHAR(2)", "ab "},
           {"VARCHAR(2) CHARSET latin1", "😀"},
           {"VARCHAR(2) CHARSET utf8mb3", "😀"},
           {"ENUM('a','b')", "2"},
           {"DATE", "2031-02-30"},
           {"DATETIME", "2031-04-02 09:00:00.5"},
           {"TIMESTAMP", "1900-01-01 00:00:00"},
           {"TIME", "839:00:00"},
       }) {
    CAPTURE(engine, sample.type, sample.bytes);
    bound_target target{engine,
                        {"CREATE TABLE t (id INT PRIMARY KEY, v " + sample.type + " NULL UNIQUE)"}};
    one_writer node{target};
    CHECK(node.put_all({given({"1", sample.bytes.c_str()}), given({"2", nullptr})}) ==
          outcomes{outcome::held, outcome::written});
    CHECK(target.opened->list_held(target.tables->tables().at(0)->name, "").at(0).reason ==
          hold_reason::rejected);
  }
}

TEST_CASE("a server's error reaches no log with the value that it quotes") {
  if (server_engines().empty())
    return;
  database db{GENERATE(from_range(server_engines()))};
  CHECK_THROWS_WITH(db.run("SELECT 1 1 'secret'"), mentions("error 1064") && !mentions("secret"));
  CHECK_THROWS_WITH(db.run("SELECT * FROM absent"), mentions("absent"));
}

TEST_CASE("an id of zero stays zero, and generated and target-only columns are the target's") {
  if (server_engines().empty())
    return;
  bound_target target{GENERATE(from_range(mysql_engines())),
                      {"CREATE TABLE t (id INT AUTO_INCREMENT PRIMARY KEY, n INT, "
                       "twice INT AS (n * 2) STORED UNIQUE, mine INT DEFAULT 7)"}};
  one_writer node{target};
  node.put_all({{value{"0"}, value{"1"}, {}, {}}, {value{"5"}, value{"2"}, {}, {}}});
  target.db.run("UPDATE t SET mine = 8 WHERE id = 0");
  node.put_all({{value{"0"}, value{"2"}, {}, {}}, {value{"5"}, value{"1"}, {}, {}}});
  CHECK(target.db.run("SELECT * FROM t ORDER BY id") == lines{"0|2|4|8", "5|1|2|7"});
}

TEST_CASE("a batch too long for one statement is probed and written whole") {
  bound_target target{
      GENERATE(from_range(contract_engines())),
      {"CREATE TABLE t (a INT, b INT, u INT UNIQUE, pad TEXT, PRIMARY KEY (a, b))"}};
  constexpr int count = 1500;
  lines numbers;
  for (int number = 0; number <= count; ++number)
    numbers.push_back(std::to_string(number % count));
  const std::string pad(1000, 'x');
  const auto shifted = [&](std::size_t by) {
    std::vector<cells> images;
    images.reserve(count);
    for (std::size_t at = 0; at < count; ++at)
      images.push_back({value{numbers[at]}, value{"1"}, value{numbers[at + by]}, value{pad}});
    return images;
  };
  one_writer node{target};
  node.put_all(shifted(0));
  CHECK(node.put_all(shifted(1)) == outcomes(count, outcome::written));
  CHECK(target.db.run("SELECT COUNT(*) FROM t WHERE u = (a + 1) % 1500") == lines{"1500"});
}

} // namespace
} // namespace penstock::test
