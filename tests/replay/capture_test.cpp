// The files that people open in spreadsheets.
#include "replay/capture.hpp"
#include "replay/owners.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/surroundings.hpp"

#include <absl/strings/str_replace.h>

#include <random>

namespace penstock::test {
namespace {

using statements = std::vector<logged_statement>;

std::string capture_of(const statements& all) {
  const scratch_folder folder;
  template_census census;
  capture_writer file{folder.path() / "q.csv"};
  for (const logged_statement& each : all)
    file.write(each, census.count(each.sql));
  file.finish();
  return read_file(folder.path() / "q.csv");
}

statements read_capture(const std::string& text) {
  scratch_folder folder;
  capture_reader file{folder.write("q.csv", text)};
  statements all;
  for (logged_statement each; file.read(each);)
    all.push_back(each);
  return all;
}

const statements usual{{1'775'120'400'000'001, "east", "s1", "0012", "SELECT \"é\"\nFROM t"},
                       {{}, "", "s2", "", "-- x\nDO 1"}};

TEST_CASE("a capture keeps every byte", "[property]") {
  std::mt19937 random{first_seed()};
  const std::vector<std::string> parts{"\"", ",", ";", "\r", "\n", "\r\n", " ",   "\t",
                                       "'",  "=", "-", "é",  "a",  "\xFF", {'\0'}};
  statements all(2000, usual[0]);
  for (logged_statement& each : all) {
    each.sql.clear();
    for (std::size_t count = 1 + (random() % 6); count > 0; --count)
      each.sql += parts[random() % parts.size()];
    each.database = parts[random() % (parts.size() - 2)] + "d";
  }
  CHECK(read_capture(capture_of(all)) == all);
}

TEST_CASE("a cell is quoted for a separator at any place, and for none otherwise") {
  for (std::size_t length = 1; length < 12; ++length) {
    const std::string plain(length, 'a');
    std::string row;
    append_csv_cell(row, plain);
    CHECK(row == plain + ",");
    for (std::size_t place = 0; place < length; ++place) {
      std::string cell = plain;
      cell[place] = ';';
      row.clear();
      append_csv_cell(row, cell);
      CHECK(row == '"' + cell + "\",");
    }
  }
}

TEST_CASE("format 1 of a capture is read, and no cell of it is a formula") {
  const std::string stored =
      std::string{csv_start} +
      R"(number,time,shard,session,database,kind,sql_id,tables,sql,encoding,check,format
1,2026-04-02T09:00:00.000001Z,east,s1,0012,select,q657efb49cc93b43c,t,"SELECT ""é""
FROM t",text,cccf31589,1
2,,,s2,,select,qf9c3f34ed6e7d0f0,,"'-- x
DO 1",text,c40d383e2,1
)";
  CHECK(capture_of(usual) == stored);
  CHECK(read_capture(stored) == usual);
}

TEST_CASE("a capture that a spreadsheet has saved again reads the same") {
  const std::string text = capture_of(usual).substr(csv_start.size());
  CHECK(read_capture(absl::StrReplaceAll(text, {{"\n", "\r\n"}})) == usual);
  CHECK(read_capture(absl::StrReplaceAll(text, {{",", ";"}})) == usual);
  CHECK(read_capture(absl::StrReplaceAll(text, {{",", "\t"}, {"sql_id", " SQL_ID"}})) == usual);
  CHECK(read_capture("Monday's traffic,,\n\n" +
                     absl::StrReplaceAll(text, {{",1\n", ",1,,\n,,,\n"}})) == usual);
}

TEST_CASE("a capture that a spreadsheet has changed is refused, with the place and the cause") {
  const auto [before, after, cause] =
      GENERATE(Catch::Generators::table<std::string, std::string, std::string>({
          {",0012,", ",12,",
           "q.csv:3: error: the row's time, shard, session, database or sql has changed"},
          {"é", "\xE9", "has changed"},
          {"FROM t", "FROM", "has changed"},
          {"2026-04-02T09:00:00.000001Z", "2026-04-02 09:00:00", "has changed"},
          {"2026-04-02T09:00:00.000001Z", "4/2/2026 9:00", "the time has been respelled"},
          {"\n1,", "\n3,", "sorted"},
          {",1\n", ",2\n", "not of format 1"},
          {"\"\"é", "\"é", "quote"},
          {"\xEF\xBB\xBF", "\xFF\xFE", "UTF-16"},
          {"encoding", "other", "give a capture"},
      }));
  CHECK_THROWS_WITH(read_capture(absl::StrReplaceAll(capture_of(usual), {{before, after}})),
                    mentions(cause));
}

table_group group_in(const std::string& text, const std::vector<std::string>& tables) {
  scratch_folder folder;
  return owner_list{folder.write("owners.csv", text)}.group_of(
      {.database = "shop", .tables = tables});
}

TEST_CASE("a statement belongs to the owner of its first listed table") {
  const std::string text = GENERATE(
      as<std::string>{},
      "table,group,owner\nold.*,archive,ops\norders_*,orders,checkout\nshop.users,,accounts\n",
      "Owners\rtable,group,owner\rold.*,archive,ops\rorders_*,orders,checkout\rshop.users,,"
      "accounts",
      "\xEF\xBB\xBFOwners;;\r\n\r\nOwner;Table ;GROUP\r\nops;old.*;archive\r\n\"checkout\"; "
      "ORDERS_* ;orders\r\n;;\r\naccounts;shop.users");
  CHECK(group_in(text, {"other", "Orders_7", "users"}) == table_group{"orders", "checkout"});
  CHECK(group_in(text, {"old.orders_7"}) == table_group{"archive", "ops"});
  CHECK(group_in(text, {"users"}) == table_group{"shop.users", "accounts"});
  CHECK(group_in(text, {"crm.users"}) == table_group{"crm.users", ""});
}

TEST_CASE("a file of owners that cannot be trusted is refused") {
  CHECK_THROWS_WITH(group_in("table,owner\nt,\xE9quipe\n", {}),
                    mentions("owners.csv:2") && mentions("UTF-8"));
  CHECK_THROWS_WITH(group_in("table,owner\nt,\n", {}), mentions("lacks its table or its owner"));
  CHECK_THROWS_WITH(group_in("table,team\nt,ops\n", {}), mentions("heading `owner`"));
}

} // namespace
} // namespace penstock::test
