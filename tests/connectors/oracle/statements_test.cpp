#include "connectors/oracle/oracle_dialect.hpp"
#include "connectors/sql/alterations.hpp"
#include "connectors/sql/own_tables.hpp"
#include "connectors/sql/row_store.hpp"
#include "tests/connectors/oracle/specimens.hpp"
#include "tests/support/catch.hpp"

#include <algorithm>
#include <array>

namespace penstock::test {
namespace {

column id() {
  return of_oracle("ID", {"NUMBER", 10, 0});
}

row_key key_of(std::string_view text) {
  return row_key{std::array{value{text}}};
}

struct recorded {
  recorder session;
  row_store rows{session, oracle_dialect()};

  /// The one statement so far.
  [[nodiscard]] const recorder::request& only() const {
    REQUIRE(session.sent.size() == 1);
    const recorder::request& sent = session.sent[0];
    REQUIRE(std::ranges::count(sent.text, '?') == std::ssize(sent.bound));
    return sent;
  }
};

TEST_CASE_METHOD(recorded, "a MERGE has one array for each placeholder, in their order") {
  rows.write(
      orders_with({id(), of_oracle("NOTE", {"VARCHAR2", 9}), of_oracle("DAY", {"DATE"})}),
      std::array{row_of({"1", "a", "2024-02-29 23:59:58"}), row_of({"2", nullptr, nullptr})});
  CHECK(only().text ==
        R"(MERGE INTO "SHOP"."ORDERS" t USING (SELECT TO_NUMBER(?) AS "ID", ? AS "NOTE", )"
        R"(TO_DATE(?, 'YYYY-MM-DD HH24:MI:SS') AS "DAY" FROM DUAL) s ON (t."ID" = s."ID") )"
        R"(WHEN MATCHED THEN UPDATE SET t."NOTE" = s."NOTE", t."DAY" = s."DAY" )"
        R"(WHEN NOT MATCHED THEN INSERT ("ID","NOTE","DAY") VALUES (s."ID", s."NOTE", s."DAY"))");
  CHECK(only().bound == texts{"1,2", "a,NULL", "2024-02-29 23:59:58,NULL"});
}

TEST_CASE_METHOD(recorded, "large objects are bound last, straight into their columns") {
  rows.write(orders_with({id(), of_oracle("BODY", {"CLOB"}), of_oracle("TAG", {"RAW", 4}),
                          of_oracle("SCAN", {"BLOB"})}),
             std::array{row_of({"1", "body", "tag", "scan"}), row_of({"2", nullptr, "t", "s"})});
  CHECK(only().text ==
        R"(MERGE INTO "SHOP"."ORDERS" t USING (SELECT TO_NUMBER(?) AS "ID", ? AS "TAG" FROM DUAL) )"
        R"(s ON (t."ID" = s."ID") WHEN MATCHED THEN UPDATE SET t."TAG" = s."TAG", t."BODY" = ?, )"
        R"(t."SCAN" = ? WHEN NOT MATCHED THEN INSERT ("ID","TAG","BODY","SCAN") )"
        R"(VALUES (s."ID", s."TAG", ?, ?))");
  CHECK(only().bound ==
        texts{"1,2", "tag,t", "{body,NULL}", "{scan,s}", "{body,NULL}", "{scan,s}"});
}

TEST_CASE_METHOD(recorded, "a MERGE leaves out a column whose value is unknown") {
  rows.write(orders_with({id(), of_oracle("BODY", {"CLOB"})}),
             std::array{row{std::array{value{"1"}, value{}}}});
  CHECK_THAT(only().text, !mentions("BODY") && !mentions("WHEN MATCHED"));
}

TEST_CASE_METHOD(recorded, "rows that are too large for one MERGE are all sent") {
  const std::string body(std::size_t{3} << 20U, 'x');
  rows.write(orders_with({id(), of_oracle("BODY", {"CLOB"})}),
             std::array{row_of({"1", body.c_str()}), row_of({"2", "a"}), row_of({"3", "b"})});
  REQUIRE(session.sent.size() == 2);
  CHECK(session.sent[0].bound.at(0) == "1");
  CHECK(session.sent[1].bound.at(0) == "2,3");
}

TEST_CASE_METHOD(recorded, "infinities are spelled as Oracle reads them") {
  rows.write(
      orders_with({id(), of_oracle("RATE", {"BINARY_DOUBLE"})}),
      std::array{row_of({"1", "Infinity"}), row_of({"2", "-Infinity"}), row_of({"3", "NaN"})});
  CHECK(only().bound.at(1) == "INF,-INF,NaN");
}

TEST_CASE_METHOD(recorded, "a CHAR is compared with its padding, and is never cut to fit") {
  const table codes = orders_with({of_oracle("CODE", {"CHAR", 2}), of_oracle("N", {"NCHAR", 1})});
  SECTION("in a write, where empty text is one space") {
    rows.write(codes, std::array{row_of({"", "\U0001F600"})});
    CHECK_THAT(only().text, mentions(R"((SELECT ? AS "CODE", ? AS "N" FROM DUAL) s )"
                                     R"(ON (t."CODE" = CAST(s."CODE" AS CHAR(2000 BYTE))))"));
    CHECK(only().bound == texts{" ", "\U0001F600"});
  }
  SECTION("in a delete") {
    rows.remove(codes, std::array{key_of("abc")});
    CHECK(only().text ==
          R"(DELETE FROM "SHOP"."ORDERS" WHERE "CODE" IN (CAST(? AS CHAR(2000 BYTE))))");
  }
}

TEST_CASE_METHOD(recorded, "what the server would silently alter is never sent") {
  const table days = orders_with({of_oracle("DAY", {"DATE"}), of_oracle("SUM", {"NUMBER"})});
  const std::string tiny = "0." + std::string(130, '0') + "1";
  CHECK_THROWS_AS(rows.write(days, std::array{row_of({"1582-10-05 00:00:00", "1"})}),
                  refused_statement);
  CHECK_THROWS_AS(rows.remove(days, std::array{key_of("1582-10-14 23:59:59")}), refused_statement);
  CHECK_THROWS_WITH(rows.write(days, std::array{row_of({"2000-01-01 00:00:00", tiny.c_str()})}),
                    mentions("the value of SUM is nearer to zero"));
  CHECK(session.sent.empty());

  const std::string smallest = "0." + std::string(129, '0') + "1";
  rows.write(days, std::array{row_of({"1582-10-04 23:59:59", smallest.c_str()}),
                              row_of({"1582-10-15 00:00:00", nullptr})});
  CHECK(session.sent.size() == 1);
}

TEST_CASE_METHOD(recorded, "values are read as text, and come back canonical") {
  session.answers = {{row_of(
      {"1", "-.5", "1.0000000000000001E-001", "-Inf", "2024-01-02 03:04:05.250000000", "ab  "})}};
  const table all = orders_with(
      {id(), of_oracle("A", {"NUMBER"}), of_oracle("B", {"BINARY_DOUBLE"}),
       of_oracle("C", {"BINARY_FLOAT"}), of_oracle("D", {"TIMESTAMP(6) WITH TIME ZONE", 0, 6}),
       of_oracle("E", {"CHAR", 4})});
  CHECK(rows.read(all, std::array{key_of("1")}, lock_mode::exclusive) ==
        std::vector{row_of({"1", "-0.5", "0.1", "-Infinity", "2024-01-02 03:04:05.25", "ab"})});
  CHECK(only().text ==
        R"(SELECT TO_CHAR("ID", 'TM9'), TO_CHAR("A", 'TM9'), TO_CHAR(TO_BINARY_DOUBLE("B")), )"
        R"(TO_CHAR(TO_BINARY_DOUBLE("C")), LTRIM(TO_CHAR(SYS_EXTRACT_UTC("D"), )"
        R"('SYYYY-MM-DD HH24:MI:SS.FF9')), "E" FROM "SHOP"."ORDERS" )"
        R"(WHERE "ID" IN (TO_NUMBER(?)) FOR UPDATE WAIT 5)");
}

TEST_CASE_METHOD(recorded, "Penstock's own tables keep empty text as a space") {
  const own_tables own{"_penstock"};
  const row point = row_of({"job", "", "topic", "0", "5", "7", ""});
  rows.write(own.checkpoints, std::array{point});
  CHECK(only().bound == texts{"job", " ", "topic", "0", "5", "7", "{ }", "{ }"});

  session.answers = {{row_of({"job", " ", "topic", "0", "5", "7", " "})}};
  CHECK(rows.read(own.checkpoints, std::array{row_key{own.checkpoints.key(), point}},
                  lock_mode::none) == std::vector{point});
  CHECK(session.sent.back().bound == texts{"job", " ", "topic", "0"});
}

TEST_CASE("the keys of Penstock's own tables fit an index on blocks of 8 KB") {
  const own_tables own{"_penstock"};
  const auto check = [](const table* each) {
    std::size_t bytes = 0;
    for (const key_part& part : each->key().parts) {
      const column& slot = each->columns[part.column];
      REQUIRE(slot.width > 0); // Or it would be a CLOB.
      bytes += 1 + (slot.holds_number() ? 22 : 4 * slot.width);
    }
    CHECK(bytes <= 6398);
  };
  std::ranges::for_each(own.all(), check);
  std::ranges::for_each(own.for_sync(), check);
  CHECK(oracle_dialect().creation(own.jobs).back() ==
        R"(BEGIN EXECUTE IMMEDIATE 'CREATE TABLE "_penstock"."jobs" ("job" VARCHAR2(128 CHAR) NOT )"
        R"(NULL, "record" CLOB NOT NULL, PRIMARY KEY ("job"))'; EXCEPTION WHEN OTHERS THEN IF )"
        R"(SQLCODE <> -955 THEN RAISE; END IF; END;)");
}

TEST_CASE("a literal means the same under any session's settings") {
  const auto spelled = [](const oracle_type& type, std::string_view bytes) {
    return oracle_dialect().literal(oracle_column(type), bytes);
  };
  CHECK(spelled({"NUMBER"}, "-1.5") == "-1.5");
  CHECK(spelled({"NUMBER"}, "1); DROP") == "TO_NUMBER('1); DROP')");
  CHECK(spelled({"BINARY_DOUBLE"}, "1e+300") == "1e+300d");
  CHECK(spelled({"BINARY_FLOAT"}, "-Infinity") == "TO_BINARY_FLOAT('-INF')");
  CHECK(spelled({"VARCHAR2", 9}, "it's") == "'it''s'");
  CHECK(spelled({"VARCHAR2", 9}, "a\n") == "UTL_I18N.RAW_TO_CHAR(HEXTORAW('610a'), 'AL32UTF8')");
  CHECK(spelled({"CHAR", 2}, "") == "' '");
  CHECK(spelled({"RAW", 2}, "01") == "HEXTORAW('3031')");
  CHECK_THROWS_WITH(spelled({"DATE"}, "1582-10-10 00:00:00"), mentions("calendar lacks"));
}

TEST_CASE("a change from the stream gets its new names in capitals") {
  using enum alteration::kind;
  const auto spelled = [](alteration step) {
    step.table = {"SHOP", "ORDERS"};
    return spell_alteration(oracle_dialect(), {}, std::move(step));
  };
  const column note = of_mysql("note", "varchar", {"9"});
  CHECK(spelled({.sort = add_column, .columns = {{note, "none"}}}) ==
        texts{R"(ALTER TABLE "SHOP"."ORDERS" ADD ("NOTE" VARCHAR2(9 CHAR) DEFAULT 'none'))"});
  CHECK(spelled({.sort = rename_column, .name = "NOTE", .new_name = "remark"}) ==
        texts{R"(ALTER TABLE "SHOP"."ORDERS" RENAME COLUMN "NOTE" TO "REMARK")"});
  CHECK(spelled({.sort = add_key, .keys = {{"by_note", {{"note"}}}}}) ==
        texts{R"(CREATE UNIQUE INDEX "SHOP"."ORDERS_BY_NOTE" ON "SHOP"."ORDERS" ("NOTE"))"});
  CHECK(spelled({.sort = create_table, .columns = {{note}}}).empty());
  // Existing rows would get NULL.
  CHECK(spelled({.sort = add_column, .columns = {{note, ""}}}).empty());
}

} // namespace
} // namespace penstock::test
