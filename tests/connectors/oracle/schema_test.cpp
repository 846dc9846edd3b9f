#include "connectors/oracle/oracle_schema.hpp"
#include "connectors/oracle/oracle_sequences.hpp"
#include "connectors/oracle/oracle_target.hpp"
#include "connectors/table_surveyor.hpp"
#include "core/conversion.hpp"
#include "tests/connectors/oracle/specimens.hpp"
#include "tests/support/catch.hpp"

#include <fmt/format.h>

#include <array>

namespace penstock::test {
namespace {

using index = blueprint::index;

std::string type_for(std::string_view type, const texts& arguments = {}) {
  return oracle_type_name(stored_in_oracle(of_mysql("c", type, arguments)));
}

texts losses_of(std::string_view type, const texts& arguments = {}) {
  const column original = of_mysql("c", type, arguments);
  return list_losses(original, stored_in_oracle(original));
}

std::string joined(const texts& lines) {
  return fmt::to_string(fmt::join(lines, "\n"));
}

/// It connects only when it is asked about the server, which these tests never do.
std::unique_ptr<target> unconnected() {
  return open_oracle_target({.host = "127.0.0.1", .driver = "none", .user = "app"}, "job");
}

TEST_CASE("each of MySQL's types has one in Oracle") {
  CHECK(type_for("tinyint") == "NUMBER(3,0)");
  CHECK(type_for("int") == "NUMBER(10,0)");
  CHECK(type_for("bigint") == "NUMBER(20,0)");
  CHECK(type_for("bit", {"64"}) == "NUMBER(20,0)");
  CHECK(type_for("year") == "NUMBER(5,0)");
  CHECK(type_for("decimal", {"38", "4"}) == "NUMBER(38,4)");
  CHECK(type_for("decimal", {"65", "0"}) == "NUMBER");
  CHECK(type_for("float") == "BINARY_FLOAT");
  CHECK(type_for("double") == "BINARY_DOUBLE");
  CHECK(type_for("char", {"3"}) == "VARCHAR2(3 CHAR)");
  CHECK(type_for("varchar", {"1000"}) == "VARCHAR2(1000 CHAR)");
  CHECK(type_for("varchar", {"1001"}) == "CLOB");
  CHECK(type_for("text") == "CLOB");
  CHECK(type_for("json") == "CLOB");
  CHECK(type_for("enum", {"a"}) == "VARCHAR2(255 CHAR)");
  CHECK(type_for("set", {"a"}) == "VARCHAR2(1000 CHAR)");
  CHECK(type_for("varbinary", {"2000"}) == "RAW(2000)");
  CHECK(type_for("varbinary", {"2001"}) == "BLOB");
  CHECK(type_for("geometry") == "BLOB");
  CHECK(type_for("date") == "DATE");
  CHECK(type_for("time", {"6"}) == "VARCHAR2(17 CHAR)");
  CHECK(type_for("datetime", {"3"}) == "TIMESTAMP(3)");
  CHECK(type_for("timestamp", {"6"}) == "TIMESTAMP(6) WITH TIME ZONE");
}

TEST_CASE("a mapping lists what it loses") {
  CHECK(losses_of("bigint").empty());
  CHECK(losses_of("double").empty());
  CHECK(losses_of("decimal", {"38", "4"}).empty());
  CHECK_THAT(joined(losses_of("decimal", {"65", "0"})), mentions("more than 38 digits"));
  CHECK_THAT(joined(losses_of("varchar", {"9"})), mentions("c cannot hold an empty value"));
  CHECK_THAT(joined(losses_of("blob")), mentions("c cannot hold an empty value"));
  CHECK_THAT(joined(losses_of("date")), mentions("c cannot hold a zero or impossible date"));
  CHECK_THAT(joined(losses_of("time")), mentions("c is text"));
  CHECK_THAT(joined(losses_of("geometry")), mentions("c is bytes"));
}

TEST_CASE("a column of Oracle's own keeps its type") {
  const auto kept = [](const oracle_type& type) {
    return oracle_type_name(stored_in_oracle(oracle_column(type)));
  };
  CHECK(kept({"CHAR", 3}) == "CHAR(3 CHAR)");
  CHECK(kept({"NVARCHAR2", 2000}) == "NVARCHAR2(2000)");
  CHECK(kept({"DATE"}) == "DATE");
  CHECK(kept({"TIMESTAMP(9) WITH LOCAL TIME ZONE", 0, 9}) == "TIMESTAMP(9) WITH LOCAL TIME ZONE");
  CHECK(kept({"INTERVAL YEAR(2) TO MONTH", 2, 0}) == "INTERVAL YEAR(2) TO MONTH");
  CHECK(oracle_column({"LONG RAW"}).holds_bytes());
}

TEST_CASE("a table from another engine is made in capitals, with the indexes that Oracle takes") {
  blueprint plan{.engine = "mysql"};
  for (const column& shape : {of_mysql("at", "timestamp", {"3"}), of_mysql("code", "text"),
                              of_mysql("price", "decimal", {"5", "2"}), of_mysql("body", "text")})
    plan.fields.push_back({.spec = {shape}});
  plan.fields[0].spec.shape.nullable = false;
  plan.fields[2].constant = "1.50";
  plan.indexes = {{index::kind::plain, "again", {{"at"}}},
                  {index::kind::primary, "PRIMARY", {{"at"}}},
                  {index::kind::unique, "offer", {{"code"}, {"price"}}},
                  {index::kind::plain, "by_price", {{"price"}}},
                  {index::kind::plain, "by_body", {{"body"}}}};
  const auto oracle = unconnected();
  oracle->surveyor().adapt(plan);

  const texts made = oracle->surveyor().creation(plan, {"shop", "orders"});
  REQUIRE(made.size() == 3);
  CHECK_THAT(made[0], mentions(R"(CREATE USER "SHOP" NO AUTHENTICATION)"));
  CHECK(made[1] == R"(CREATE TABLE "SHOP"."ORDERS" (
  "AT" TIMESTAMP(3) WITH LOCAL TIME ZONE NOT NULL,
  "CODE" VARCHAR2(255 CHAR),
  "PRICE" NUMBER(5,2) DEFAULT 1.5,
  "BODY" CLOB,
  PRIMARY KEY ("AT"),
  CONSTRAINT "ORDERS_OFFER" UNIQUE ("CODE", "PRICE")
))");
  CHECK(made[2] == R"(CREATE INDEX "SHOP"."ORDERS_BY_PRICE" ON "SHOP"."ORDERS" ("PRICE"))");
  CHECK_THAT(joined(plan.losses),
             mentions("code is in a key, so its length is limited to 255") &&
                 mentions("index AGAIN is left out: another has the same columns") &&
                 mentions("index BY_BODY is left out: it has a large object") &&
                 mentions("key OFFER takes only one of the rows that have NULL"));
}

TEST_CASE("a job's names find Oracle's, whatever their case") {
  const naming names = unconnected()->names();
  CHECK(names.fold({"shop", "orders"}) == names.fold({"SHOP", "ORDERS"}));
}

TEST_CASE("the dictionary's rows become a definition") {
  recorder session;
  session.answers = {
      {row_of({"S", "T", "ID", "NUMBER", "0", "0", "N", "YES", "NO", R"("S"."Q".nextval)"}),
       row_of({"S", "T", "NOTE", "VARCHAR2", "9", nullptr, "Y", "NO", "NO", "'none' \n"}),
       row_of({"S", "T", "TWICE", "NUMBER", "0", nullptr, "Y", "NO", "YES", R"("ID"*2)"}),
       row_of({"S", "T", "PAGE", "XMLTYPE", "0", nullptr, "Y", "NO", "YES", nullptr})},
      {row_of({"S", "T", "PK", "P", "ID", "1"}),
       row_of({"S", "T", "BY_UPPER", "U", "SYS_NC00006$", "1"})}};
  const table found{describe_oracle_tables(session, {{"S", "T"}}).at(0), 0};
  REQUIRE(found.columns.size() == 4);
  CHECK(oracle_type_name(found.columns[0]) == "NUMBER(38,0)");
  CHECK(found.columns[0].auto_increment);
  CHECK(found.columns[1].plain_default == "none");
  CHECK(found.columns[2].generated);
  CHECK_FALSE(found.columns[3].generated); // Or its values would be dropped.
  CHECK(found.key().primary);
  CHECK(found.unique_keys.at(1).opaque);

  session.answers.assign(5, {});
  session.answers.push_back({row_of({"WE8MSWIN1252"})});
  const auto problems = check_oracle(session, std::array{&found});
  REQUIRE(problems.size() == 2);
  CHECK_THAT(problems[0].what, mentions("PAGE of type XMLTYPE"));
  CHECK_THAT(problems[1].what, mentions("character set is WE8MSWIN1252"));
}

TEST_CASE("a sequence is raised in its own steps") {
  const bool is_identity = GENERATE(false, true);
  recorder session;
  session.answers = {{row_of({"ID", is_identity ? "YES" : "NO", "NO", R"("S"."Q"."NEXTVAL")"})},
                     {row_of({"21", "10"})}};
  oracle_sequence{session, {"S", "T"}}.raise(95);
  CHECK(session.sent.back().text ==
        (is_identity ? R"(ALTER TABLE "S"."T" MODIFY ("ID" GENERATED BY DEFAULT AS IDENTITY )"
                       "(START WITH 101 INCREMENT BY 10))"
                     : R"(ALTER SEQUENCE "S"."Q" RESTART START WITH 101)"));
}

} // namespace
} // namespace penstock::test
