#include "config/url.hpp"
#include "connectors/mysql/mysql_errors.hpp"
#include "connectors/oracle/oracle_connection.hpp"
#include "connectors/oracle/oracle_target.hpp"
#include "tests/support/catch.hpp"

#include <algorithm>

namespace penstock::test {
namespace {

using enum error_meaning;

endpoint parse(std::string_view url) {
  return parse_url(url, "/jobs");
}

/// With a state that says nothing.
template <class Classify>
void check_codes(Classify classify, error_meaning expected, std::initializer_list<int> codes) {
  for (const int code : codes) {
    CAPTURE(code);
    CHECK(classify(code) == expected);
  }
}

TEST_CASE("Oracle's errors are classed by their numbers") {
  const auto oracle = [](int code) { return classify_oracle_error(code, "HY000"); };
  check_codes(oracle, conflict, {1});
  check_codes(oracle, busy, {54, 60, 1013, 30006});
  check_codes(oracle, lost, {28, 1033, 3113, 3135, 12514, 12541, 16000});
  check_codes(oracle, rejected, {1400, 1438, 1461, 1722, 2290, 12899, 20000, 20999});
  check_codes(oracle, denied, {1017, 1031, 28000});
  // A missing table, a full tablespace or a fault of the server must not hold good rows.
  check_codes(oracle, fatal, {0, 600, 904, 942, 1653, 19999, 21000});
  CHECK(classify_oracle_error(0, "08S01") == lost);
  CHECK(classify_oracle_error(0, "HYT00") == busy);
  CHECK(classify_oracle_error(1017, "08004") == denied);
}

TEST_CASE("TiDB and OceanBase are recognised by what they say of themselves") {
  using enum mysql_flavour;
  CHECK(recognise_flavour("8.0.11-TiDB-v8.5.1", "") == tidb);
  CHECK(recognise_flavour("8.0.36", "TiDB Server (Apache License 2.0) Community Edition") == tidb);
  CHECK(recognise_flavour("5.7.25-OceanBase_CE-v4.3.1.0", "") == oceanbase);
  CHECK(recognise_flavour("5.7.25", "OceanBase V4.0.0") == oceanbase);
  CHECK(recognise_flavour("8.4.2", "MySQL Community Server - GPL") == mysql);
  CHECK(recognise_flavour("10.11.6-MariaDB-0+deb12u1", "Debian 12") == mysql);

  CHECK(own_settings(mysql).empty());
  CHECK(std::ranges::count(own_settings(tidb), "tidb_txn_mode = 'pessimistic'") == 1);
  CHECK(std::ranges::count(own_settings(oceanbase), "ob_read_consistency = 'STRONG'") == 1);
}

TEST_CASE("a number means what the server that gave it means") {
  const auto on = [](mysql_flavour flavour) {
    return [flavour](int code) { return classify_mysql_error(code, "HY000", flavour); };
  };
  const auto tidb = on(mysql_flavour::tidb);
  check_codes(tidb, busy, {1205, 1213, 8002, 8005, 8022, 8028, 9007});
  check_codes(tidb, lost, {2013, 8027, 9001, 9005});
  check_codes(tidb, conflict, {1062});
  check_codes(tidb, rejected, {8025});
  check_codes(tidb, fatal, {4012, 8001, 8004});

  const auto oceanbase = on(mysql_flavour::oceanbase);
  check_codes(oceanbase, busy, {1205, 1213, 4013, 4030, 6002, 6235});
  check_codes(oceanbase, lost, {2013, 4012, 4038, 4654, 8001, 8002});
  check_codes(oceanbase, conflict, {1062});
  check_codes(oceanbase, fatal, {4031, 9007});

  check_codes(on(mysql_flavour::mysql), fatal, {4012, 6002, 8002, 9007});
  check_codes(on(mysql_flavour::mysql), lost, {4031});
}

TEST_CASE("a PostgreSQL or Oracle URL names one database") {
  const std::string scheme = GENERATE("postgresql", "postgres", "oracle");
  const endpoint server = parse(scheme + "://app:p%40ss@localhost:99/my%20db?driver=Some%20Driver");
  CHECK(server.user == "app");
  CHECK(server.password == "p@ss");
  CHECK(server.port == 99);
  CHECK(server.database == "my db");
  CHECK(server.driver == "Some Driver");

  const std::string path = GENERATE("", "/", "/a/b");
  CHECK_THROWS_WITH(parse(scheme + "://app@localhost" + path), mentions("one database"));
}

TEST_CASE("an OceanBase user may be written as it is") {
  const std::string user = GENERATE("app@tenant#cluster", "app%40tenant%23cluster");
  const endpoint server = parse("oceanbase://" + user + ":se%23cret@localhost:2883");
  CHECK(server.user == "app@tenant#cluster");
  CHECK(server.password == "se#cret");
  CHECK(server.host == "localhost");
  CHECK(server.port == 2883);
  CHECK(parse("oceanbase://app@tenant@localhost:2881").user == "app@tenant");
  CHECK_THROWS_WITH(parse("mysql://app@tenant#cluster:secret@localhost"), !mentions("secret"));
  CHECK_THROWS_WITH(parse("oceanbase://app@localhost?driver=x"), mentions("unknown option"));
}

TEST_CASE("an Oracle URL becomes the driver's settings") {
  CHECK(oracle_settings(parse("oracle://app:secret@localhost/PDB1?driver=Oracle%2019")) ==
        "DRIVER={Oracle 19};DBQ=localhost:1521/PDB1;UID=app;PWD=secret;LOB=T;QTO=T;FEN=F");
  CHECK_THAT(oracle_settings(parse("oracle://app@[::1]:2484/PDB1?driver=o&tls=verify&ca=wallet")),
             mentions("DBQ=tcps://[::1]:2484/PDB1?ssl_server_dn_match=true&"
                      "wallet_location=/jobs/wallet;"));
  CHECK_THROWS_WITH(oracle_settings(parse("oracle://app:secret%3BDBA=R@localhost/PDB1?driver=o")),
                    mentions("semicolon") && !mentions("secret"));
  CHECK_THROWS_WITH(open_oracle_target(parse("oracle://app@localhost/PDB1"), "job"),
                    mentions("?driver=NAME"));
}

} // namespace
} // namespace penstock::test
