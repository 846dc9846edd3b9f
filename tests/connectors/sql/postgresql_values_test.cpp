#include "connectors/postgresql/postgresql_connection.hpp"
#include "tests/connectors/sql/one_writer.hpp"
#include "tests/connectors/sql/postgresql_site.hpp"

namespace penstock::test {
namespace {

using enum outcome;
using namespace std::string_literals;

void check_held_by_name(const std::string& engine, const std::string& type,
                        const std::string& bytes) {
  CAPTURE(engine, type, bytes);
  bound_target target{engine, {"CREATE TABLE t (id INT PRIMARY KEY, fussy " + type + ")"}};
  one_writer node{target};
  CHECK(node.put_all({given({"1", nullptr}), {value{"2"}, value{bytes}}, given({"3", nullptr})}) ==
        outcomes{written, held, written});
  CHECK(node.retry().held_after == 1);
  CHECK(target.db.run("SELECT id FROM t ORDER BY 1") == lines{"1", "3"});
  const held_entry entry = target.opened->list_held(target.tables->tables().at(0)->name, "").at(0);
  CHECK(entry.reason == hold_reason::rejected);
  CHECK_THAT(entry.detail, mentions("fussy"));
}

TEST_CASE("a value that PostgreSQL would alter or refuse is held by its column's name") {
  if (postgresql_engines().empty())
    return;
  const auto engine = GENERATE(from_range(postgresql_engines()));
  for (const auto& [type, bytes] : std::vector<std::pair<std::string, std::string>>{
           {"smallint", "32768"},
           {"boolean", "2"},
           {"numeric(5,2)", "1.005"},
           {"numeric(5,2)", "1000"},
           {"varchar(2)", "ab "},
           {"text UNIQUE", "a\0b"s},
           {"text", "\xFF"},
           {"text CHECK (fussy <> 'bad')", "bad"},
           {"date", "0000-00-00"},
           {"time", "25:00:00"},
           {"timestamp(0)", "2031-04-02 09:00:00.5"},
           {"timestamp UNIQUE", "2031-04-02 25:61:00"},
           {"money UNIQUE", "99999999999999999"},
           {"inet", "nowhere"},
           {"inet UNIQUE", "nowhere"},
           {"json", "{"},
           {"jsonb UNIQUE", R"({"a":"\u0000"})"},
           {"int[]", R"(["x"])"},
       })
    check_held_by_name(engine, type, bytes);
}

TEST_CASE("a letter that the database's encoding lacks is held") {
  if (postgresql_engines().empty())
    return;
  const postgresql_site site{GENERATE(from_range(postgresql_engines())), "LATIN1"};
  check_held_by_name(site.url(), "text", "😀");
  check_held_by_name(site.url(), "text UNIQUE", "é😀");
}

TEST_CASE("a key that PostgreSQL cannot read names no row, and stops no other") {
  if (postgresql_engines().empty())
    return;
  bound_target target{GENERATE(from_range(postgresql_engines())),
                      {"CREATE TABLE t (id inet PRIMARY KEY, a INT, b INT)"}};
  const table& of = *target.tables->tables().at(0);
  one_writer node{target};
  CHECK(node.put_all({given({"192.0.2.1", "1", "1"}), given({"nowhere", "2", "2"})}) ==
        outcomes{written, held});
  CHECK(node.patch({value{"elsewhere"}, value{"3"}, {}}) == held);

  const std::vector keys{row_key{given({"192.0.2.1"})}, row_key{given({"nowhere"})},
                         row_key{cells{value{"a\0"s}}}};
  CHECK(target.opened->read_rows(of, keys) == std::vector{row{given({"192.0.2.1", "1", "1"})}});

  CHECK(node.remove_all({given({"nowhere", nullptr, nullptr}),
                         given({"192.0.2.1", nullptr, nullptr})}) == outcomes{written, written});
  CHECK(node.retry().held_after == 1);
  CHECK(target.db.run("SELECT * FROM t").empty());
}

TEST_CASE("long text and bytes come back whole, wherever a driver's pieces end") {
  if (postgresql_engines().empty())
    return;
  bound_target target{GENERATE(from_range(postgresql_engines())),
                      {"CREATE TABLE t (id INT PRIMARY KEY, essay TEXT, bytes BYTEA)"}};
  const table& of = *target.tables->tables().at(0);
  std::vector<row> sent;
  for (const std::size_t length :
       {0U, 252U, 253U, 254U, 255U, 256U, 257U, 1277U, 1279U, 1280U, 1281U, 8191U, 3'000'000U}) {
    std::string essay(length % 4, '\n');
    while (essay.size() < length)
      essay += essay.size() % 12 < 4 ? "\\'?\r" : "😀";
    std::string bytes;
    while (bytes.size() < length)
      bytes += static_cast<char>(bytes.size() % 251);
    sent.emplace_back(std::array{value{std::to_string(length)}, value{essay}, value{bytes}});
  }
  std::vector<cells> images;
  images.reserve(sent.size());
  for (const row& image : sent)
    images.push_back({image[0], image[1], image[2]});
  REQUIRE(one_writer{target}.put_all(images) == outcomes(sent.size(), written));

  for (const row& image : sent) {
    const std::string id{image[0].bytes()};
    CAPTURE(id);
    const bool comes_back =
        target.opened->read_rows(of, std::array{row_key{of.key(), image}}) == std::vector{image};
    CHECK(comes_back);
    CHECK(target.db
              .run("SELECT 1 FROM t WHERE octet_length(essay) = id AND length(bytes) = id "
                   "AND id = " +
                   id)
              .size() == 1);
  }
}

TEST_CASE("PostgreSQL's error reaches no log with the value that it quotes") {
  if (postgresql_engines().empty())
    return;
  const database db{GENERATE(from_range(postgresql_engines()))};
  postgresql_connection session{db.address()};
  CHECK_THROWS_WITH(session.run({"SELECT CAST('secret' AS int)"}),
                    mentions("22P02") && !mentions("secret"));
  CHECK_THROWS_WITH(session.run({"SELECT 1 1, 'secret'"}),
                    mentions("42601") && !mentions("secret"));
  CHECK_THROWS_WITH(session.run({"SELECT 1 'secret'"}), mentions("42601") && !mentions("secret"));
  CHECK_THROWS_WITH(session.run({"SELECT * FROM absent"}), mentions("absent"));
}

} // namespace
} // namespace penstock::test
