#include "tests/pipelines/job_trial.hpp"
#include "tests/support/catch.hpp"

#include <fmt/core.h>

namespace penstock::test {
namespace {

using namespace std::string_literals;

const canal_table card_orders{
    "orders", {{"id", "int"}, {"state", "varchar(20)"}, {"cents", "int"}, {"card", "varchar(80)"}}};
const std::string card = "4111222233334444";

json order(int id, const json& state, const json& cents = "100", const json& paid_with = card) {
  return {{"id", std::to_string(id)}, {"state", state}, {"cents", cents}, {"card", paid_with}};
}

/// Orders go through `filters` to SQLite.
struct filtered_trial : job_trial {
  /// `columns` are the target's. Without any, it has no table.
  explicit filtered_trial(
      const std::string& filters,
      const std::string& columns = "id INT PRIMARY KEY, state TEXT, cents INT, card TEXT") {
    if (!columns.empty())
      target.run("CREATE TABLE orders (" + columns + ")");
    endpoints = fmt::format("[targets.new]\nurl = '{}'\n", target.url());
    use(filters);
  }

  void use(const std::string& filters) {
    rules = fmt::format("[[tables]]\nfrom = 'shop.orders'\nfilters = [{}]", filters);
  }

  void add_source(const std::string& tuples) {
    source.run(card_orders.definition());
    source.run("INSERT INTO orders VALUES " + tuples);
    endpoints += fmt::format("[sources.old]\nurl = '{}'\n", source.url());
  }

  void insert(const json& row) { send(card_orders.message("INSERT", row)); }
  void update(const json& row, const json& old) { send(card_orders.message("UPDATE", row, old)); }

  lines rows(const std::string& columns = "*") {
    return target.run("SELECT " + columns + " FROM orders ORDER BY 1");
  }

  database source{"sqlite"};
  database target{"sqlite"};
};

std::string lua(const std::string& script) {
  return "{ lua = '''" + script + " ''' }";
}

TEST_CASE("each filter sees the row as the one before it left it") {
  filtered_trial job{R"({ rename = { cents = "net" } },
                        { set = { region = "east", rate = 3, open = true } },
                        { compute = { net = "net + 1", gross = "net * rate" } },
                        { where = "gross > 100" },
                        { drop = ["card", "RATE"] })",
                     "id INT PRIMARY KEY, state TEXT, net INT, gross INT, region TEXT, open INT"};
  job.insert(order(1, "new", "50"));
  job.insert(order(2, "new", "33"));
  job.insert(order(3, "new", nullptr));
  job.run_to_end();
  CHECK(job.rows() == lines{"1|new|51|150|east|1"});
}

TEST_CASE("a row is deleted when a filter begins to refuse it, and written when that ends") {
  filtered_trial job{GENERATE(R"({ where = "state <> 'draft'" })"s,
                              lua("if row.state == 'draft' then return false end"))};
  job.insert(order(1, "new"));
  job.insert(order(2, "draft"));
  job.insert(order(3, "new"));
  job.insert(order(4, "draft"));
  job.run_to_end();
  CHECK(job.rows("id") == lines{"1", "3"});

  job.update(order(1, "draft"), {{"state", "new"}});
  job.update(order(2, "paid"), {{"state", "draft"}});
  job.send(card_orders.message("DELETE", order(3, "new")));
  job.update(order(4, "draft", "7"), {{"cents", "100"}});
  job.run_to_end();
  CHECK(job.rows("id, state") == lines{"2|paid"});
}

TEST_CASE("a partial image keeps a computed column, unless it has only some of its inputs") {
  filtered_trial job{R"({ compute = { total = "cents + card" } })",
                     "id INT PRIMARY KEY, state TEXT, cents INT, card TEXT, total INT"};
  job.insert(order(1, "new", "5", "2"));
  job.run_to_end();
  job.update({{"id", "1"}, {"state", "paid"}}, {{"state", "new"}});
  job.run_to_end();
  CHECK(job.rows() == lines{"1|paid|5|2|7"});

  job.update({{"id", "1"}, {"cents", "6"}}, {{"cents", "5"}});
  job.run_to_end(3);
  CHECK_THAT(job.log, mentions("needs column card"));
  CHECK(job.rows() == lines{"1|paid|5|2|7"});
}

TEST_CASE("masks hide all, or all but four characters, and leave NULL") {
  filtered_trial job{R"({ mask = { state = "all", card = "last4" } })"};
  job.insert(order(1, "new"));
  job.insert(order(2, "", "1", "1234"));
  job.insert(order(3, nullptr, "1", nullptr));
  job.insert(order(4, "new", "1", "äöüßé"));
  job.run_to_end();
  CHECK(job.rows("id, state, card") ==
        lines{"1|****|****4444", "2|****|****", "3|NULL|NULL", "4|****|****öüßé"});
}

TEST_CASE("a hashed column is its HMAC-SHA-256") {
  filtered_trial job{R"({ mask = { card = "hash" }, secret = "Jefe" })"};
  job.insert(order(1, "new", "1", "what do ya want for nothing?")); // RFC 4231, case 2.
  job.run_to_end();
  CHECK(job.rows("lower(card)") ==
        lines{"5bdcc146bf60754e6a042426089575c75a003f089d2739839dec58b964ec3843"});
}

TEST_CASE("a mask of a mistyped column stops the partition") {
  filtered_trial job{R"({ mask = { crad = "all" } })"};
  job.insert(order(1, "new"));
  CHECK(job.command("run", "--until-end").status >= 2);
  CHECK_THAT(job.log, mentions("crad") && !mentions(card));
  CHECK(job.rows().empty());
}

TEST_CASE("a masked value is in no held record, log, plan or file") {
  filtered_trial job{lua("if row.state == 'early' then error('no') end") +
                         R"(, { mask = { card = "last4" } }, )" +
                         lua("if row.state == 'late' then error(row.card) end"),
                     "id INT PRIMARY KEY, state TEXT UNIQUE, cents INT, card TEXT"};
  job.add_source(fmt::format("(1, 'new', 100, '{0}'), (2, 'new', 100, '{0}'), (3, 'early', 100, "
                             "'{0}'), (4, 'late', 100, '{0}'), (5, 'unsent', 100, '{0}')",
                             card));
  job.insert(order(1, "new"));
  job.run_to_end();
  job.insert(order(2, "new"));
  job.insert(order(3, "early"));
  job.insert(order(4, "late"));
  std::string shown = job.command("run", "--until-end --verbose").out;
  CHECK(job.held() ==
        lines{R"(conflict {"id":"2"})", R"(script {"id":"3"})", R"(script {"id":"4"})"});
  for (const char* command : {"held list", "held retry", "status", "verify", "repair"})
    shown += job.command(command, "--verbose").out + job.command(command, "--json").out;
  shown += job.command("repair", "--apply").out;
  CHECK(job.rows("id, card") == lines{"1|****4444", "5|****4444"});
  CHECK_THAT(shown + job.log, mentions("****4444") && !mentions(card));

  for (const auto& folder : {job.target.address().file.parent_path(), job.folder.path() / "var"})
    for (const auto& file : std::filesystem::recursive_directory_iterator{folder})
      if (file.is_regular_file() && read_file(file).find(card) != std::string::npos)
        FAIL_CHECK(file.path() << " has the card");
}

TEST_CASE("a script reads text and nil, and assigns text, numbers, booleans and nil") {
  filtered_trial job{R"({ lua_file = "orders.lua" })",
                     "id INT PRIMARY KEY, state TEXT, cents INT, card TEXT, big INT, half TEXT"};
  job.folder.write("orders.lua", R"(row.state = type(row.id) .. ":" .. (row.STATE or "none"):upper()
row.big = tonumber(row.cents) > 100
row.half = row.cents / 2
row.cents = row.cents * 2
row.card = nil
)");
  job.insert(order(1, "new", "101"));
  job.insert(order(2, nullptr, "8"));
  job.insert(order(3, "", "0"));
  job.run_to_end();
  CHECK(job.rows() ==
        lines{"1|string:NEW|202|NULL|1|50.5", "2|string:NONE|16|NULL|0|4", "3|string:|0|NULL|0|0"});
}

TEST_CASE("a script that fails holds its row alone, until a later image passes") {
  const auto [mistake, detail] = GENERATE(Catch::Generators::table<std::string, std::string>({
      {"error('no good')", "job.toml:13:12 fails: line:1: no good"},
      {"error({})", "no text"},
      {"row.state = row.missing", "no column missing"},
      {"row.state = {}", "table"},
      {"row.cents = 0/0", "finite"},
      {"while true do end", "1000000 instructions"},
      {"local function deeper() return 1 + deeper() end deeper()", "`lua`"},
      {"local text = 'x' while true do text = text .. text end", "64 MiB"},
      {"row.id = 9", "key"},
      {"row.id = nil", "key"},
  }));
  CAPTURE(mistake);
  filtered_trial job{lua("if row.state == 'bad' then " + mistake + " end")};
  job.insert(order(1, "new"));
  job.run_to_end();
  job.update(order(1, "bad"), {{"state", "new"}});
  job.insert(order(2, "new"));
  job.run_to_end(1);
  CHECK(job.rows("id, state") == lines{"1|new", "2|new"});
  const json listed = json::parse(job.command("held list", "--json").out).at("rows");
  REQUIRE(listed.size() == 1);
  CHECK(listed[0].at("reason") == "script");
  CHECK_THAT(listed[0].at("detail").get<std::string>(), mentions(detail));

  job.update(order(1, "paid"), {{"state", "bad"}});
  job.run_to_end();
  CHECK(job.rows("id, state") == lines{"1|paid", "2|new"});
}

TEST_CASE("an expression that fails holds its row, and a retry does not write it") {
  filtered_trial job{R"({ compute = { cents = "state + 1" } })"};
  job.insert(order(1, "new"));
  job.insert(order(2, "5"));
  job.run_to_end(1);
  job.expect(1, "held retry");
  CHECK(job.held() == lines{R"(script {"id":"1"})"});
  CHECK(job.rows("id, cents") == lines{"2|6"});
}

TEST_CASE("a script has no files, clock, chance or way to catch its limits") {
  filtered_trial job{lua(R"(
for _, name in ipairs{"os", "io", "debug", "package", "require", "coroutine", "load", "loadfile",
                      "dofile", "pcall", "xpcall", "print", "getmetatable", "setmetatable",
                      "collectgarbage", "_G"} do
  assert(_ENV[name] == nil, name)
end
assert(math.random == nil and string.dump == nil)
row.state = table.concat({utf8.char(228), math.max(1, 2), string.rep("x", 2)}))")};
  job.insert(order(1, "new"));
  job.run_to_end();
  CHECK(job.rows("state") == lines{"ä2xx"});
}

TEST_CASE("a script keeps nothing from one row to the next") {
  filtered_trial job{lua("seen = (seen or 0) + 1; row.cents = seen; math = nil; "
                         "for i = 1, 300000 do end")};
  for (int id = 1; id <= 8; ++id)
    job.insert(order(id, "new"));
  job.run_to_end();
  CHECK(job.rows("cents") == lines(8, "1"));
}

TEST_CASE("a script cannot carry a value to the next row in a library") {
  filtered_trial job{lua("math.seen = (math.seen or 0) + 1; row.cents = math.seen")};
  for (int id = 1; id <= 3; ++id)
    job.insert(order(id, "new"));
  job.run_to_end(1);
  CHECK(job.held().size() == 3);
  CHECK(job.rows().empty());
}

TEST_CASE("each output of a pipeline adds its own filters to the pipeline's") {
  filtered_trial job{""};
  database other{"sqlite"};
  other.run("CREATE TABLE history (id INT PRIMARY KEY, card TEXT, tail TEXT)");
  job.endpoints += fmt::format("[targets.other]\nurl = '{}'\n", other.url());
  job.rules = R"x([[pipelines]]
input = "shop.orders"
filters = [{ mask = { card = "last4" } }]
outputs = [
  { targets = ["new"], filters = [{ where = "state = 'paid'" }] },
  { targets = ["other"], to = "history", drop = ["state", "cents"], filters = [{ compute = { tail = "right(card, 6)" } }] },
])x";
  job.insert(order(1, "new"));
  job.insert(order(2, "paid"));
  job.run_to_end();
  CHECK(job.rows() == lines{"2|paid|100|****4444"});
  CHECK(other.run("SELECT * FROM history ORDER BY 1") ==
        lines{"1|****4444|**4444", "2|****4444|**4444"});
}

TEST_CASE("inspect shows the row after each filter") {
  filtered_trial job{R"({ mask = { card = "all" } }, { where = "state <> 'draft'" }, )" +
                     lua("row.cents = row.cents * 2")};
  job.insert(order(1, "new"));
  job.insert(order(2, "draft"));
  job.insert(order(3, "new", nullptr));

  const json messages = job.expect(0, "inspect").at("messages");
  REQUIRE(messages.size() == 3);
  const json& passed = messages[0].at("stages");
  REQUIRE(passed.size() == 3);
  CHECK(passed[0].at("filter") == "mask");
  CHECK(passed[0].at("row") == order(1, "new", "100", "****"));
  CHECK_THAT(passed[1].at("where").get<std::string>(), mentions("job.toml:"));
  CHECK(passed[2].at("row") == order(1, "new", "200", "****"));
  CHECK(messages[0].at("changes").at(0).at("row") == passed[2].at("row"));
  REQUIRE(messages[1].at("stages").size() == 2);
  CHECK(messages[1].at("stages")[1].at("row").is_null());
  CHECK(messages[1].at("changes").empty());
  CHECK_THAT(messages[2].at("changes").at(0).at("fault").dump(), mentions("arithmetic"));

  CHECK_THAT(job.command("inspect").out, mentions(R"(mask     {"card":"****","cents":"100")") &&
                                             mentions(R"(lua      {"card":"****","cents":"200")") &&
                                             mentions("where    stops the row") &&
                                             mentions("held   `lua` at "));
  CHECK(job.rows().empty());
}

TEST_CASE("schema create, copy, verify and repair apply the stream's filters") {
  filtered_trial job{R"({ where = "state <> 'draft'" },
                        { compute = { total = "cents * 2" }, types = { total = "bigint" } },
                        { mask = { card = "last4" } },
                        { rename = { state = "phase" } },
                        { lua = "row.big = tonumber(row.total) > 100", types = { big = "tinyint" } },
                        { drop = ["cents"] })",
                     ""};
  job.add_source(
      fmt::format("(1, 'new', 10, '{0}'), (2, 'draft', 20, '{0}'), (3, 'paid', 60, NULL)", card));
  job.expect(0, "schema create", "--apply");
  job.expect(0, "schema diff");
  CHECK(job.target.run("SELECT name FROM pragma_table_info('orders') ORDER BY 1") ==
        lines{"big", "card", "id", "phase", "total"});

  job.expect(0, "copy");
  job.source.run("INSERT INTO orders VALUES (4, 'new', 100, '" + card + "')");
  job.insert(order(4, "new"));
  job.run_to_end();
  const std::string columns = "id, phase, card, total, typeof(total), big";
  const lines expected{"1|new|****4444|20|integer|0", "3|paid|NULL|120|integer|1",
                       "4|new|****4444|200|integer|1"};
  CHECK(job.rows(columns) == expected);
  CHECK(job.differences().empty());

  job.target.run("UPDATE orders SET total = 21 WHERE id = 1");
  job.target.run("UPDATE orders SET id = 2 WHERE id = 3");
  job.target.run("UPDATE orders SET big = 0, card = '" + card + "' WHERE id = 4");
  CHECK(job.differences() == lines{R"(different orders {"id":"1"} total)",
                                   R"(different orders {"id":"4"} card big)",
                                   R"(extra orders {"id":"2"})", R"(missing orders {"id":"3"})"});
  job.expect(0, "repair", "--apply");
  CHECK(job.rows(columns) == expected);
}

TEST_CASE("after a script is corrected, a run repairs its held rows from the source") {
  filtered_trial job{lua("row.state = row.state:upper()")};
  job.add_source("(1, 'new', 100, NULL), (2, NULL, 100, NULL)");
  job.expect(1, "copy");
  job.source.run("INSERT INTO orders VALUES (3, NULL, 100, NULL)");
  job.insert(order(3, nullptr, "100", nullptr));
  job.run_to_end(1);
  CHECK(job.held() == lines{R"(script {"id":"2"})", R"(script {"id":"3"})"});
  CHECK(job.differences() == lines{R"(missing orders {"id":"2"})", R"(missing orders {"id":"3"})"});

  job.use(lua("row.state = (row.state or 'none'):upper()"));
  CHECK_THAT(job.expect(2, "run", "--until-end").dump(), mentions("rewind"));
  job.expect(0, "rewind", "--keep-offsets --apply");
  job.run_to_end();
  CHECK(job.rows("id, state") == lines{"1|NEW", "2|NONE", "3|NONE"});
  CHECK(job.differences().empty());
}

/// Whether `check` refuses the job with this complaint, and says where.
void check_refusal(job_trial& job, const std::string& complaint) {
  CAPTURE(job.endpoints, job.rules);
  const ending done = job.command("check");
  CHECK(done.status == 2);
  CHECK_THAT(done.err, mentions(complaint) && mentions("job.toml:") && !mentions("s3cret"));
}

using refusals = std::vector<std::pair<std::string, std::string>>;

TEST_CASE("a mistake in a filter is reported with its place") {
  filtered_trial job{""};
  for (const auto& [filter, complaint] : refusals{
           {"{}", "not one filter"},
           {"{ where = 'id > 1', drop = ['card'] }", "not one filter"},
           {"{ where = 'id > 1', wehre = 'x' }", "wehre"},
           {"{ where = 'id >' }", "`where`"},
           {"{ compute = { total = 'nosuch(id)' } }", "`total`"},
           {"{ set = { a = 1, A = 2 } }", "given twice"},
           {"{ set = { a = [1] } }", "`a`"},
           {"{ drop = ['card', 'CARD'] }", "twice"},
           {"{ rename = { state = 'a', STATE = 'b' } }", "renamed twice"},
           {"{ rename = { state = 'a', card = 'A' } }", "same name"},
           {"{ mask = { card = 'first4' } }", "last4"},
           {"{ mask = { card = 'hash' } }", "needs a secret"},
           {"{ drop = ['card'], secret = 's3cret' }", "only beside `mask`"},
           {"{ set = { a = 1 }, types = { b = 'int' } }", "no column that this filter gives"},
           {"{ set = { a = 1 }, types = { a = '12' } }", "type that is not known"},
           {lua("row.a = 1 's3cret'"), "is not Lua 5.4"},
           {"{ lua_file = 'absent.lua' }", "cannot be read"},
       }) {
    job.use(filter);
    check_refusal(job, complaint);
  }
}

TEST_CASE("a mistake in a pipeline or in a document's layout is reported with its place") {
  filtered_trial job{""};
  const std::string pipeline = "[[pipelines]]\ninput = 'shop.orders'\n";
  const std::string parent = "[[tables]]\nfrom = 'shop.orders'\nto = 'orders'\n";
  const std::string items = "[[tables]]\nfrom = 'shop.items'\nto = 'orders'\n";
  const std::string child = items + "parent = 'order_id'\n";
  for (const auto& [rules, complaint] : refusals{
           {"[pipelines]\ninput = 'shop.orders'", "double brackets"},
           {pipeline, "outputs"},
           {pipeline + "outputs = []", "`outputs` is empty"},
           {"[[pipelines]]\noutputs = [{}]", "input"},
           {pipeline + "outputs = [{ from = 'shop.items' }]", "has a `from`"},
           {pipeline + "outputs = [{ targets = ['nowhere'] }]", "target"},
           {pipeline + "outputs = [{ to = 'a' }, { to = 'b' }]", "is the same as in the rule"},
           {pipeline + "filters = 'x'\noutputs = [{}]", "needs a list"},
           {parent + "row_key = '{id'", "has a template that"},
           {parent + "row_key = '{id}{state}'", "has a template that"},
           {parent + "row_key = 'constant'", "row_key"},
           {parent + "families = { 'a:b' = ['*'] }", "cannot name a column family"},
           {parent + "families = { a = [] }", "is empty"},
           {parent + "families = { a = ['card'], b = ['CARD'] }", "another family"},
           {parent + "shape = 'flat'", "no use without `parent`"},
           {child, "sends a parent"},
           {parent + child + "shape = 'tree'", "unknown value"},
           {parent + child + "field = '_items'", "does not start with _"},
           {parent + child + "row_key = '{id}'", "cannot stand beside"},
           {parent + items + "parent = []", "is empty"},
           {fmt::format("{}row_key = '{{id}}'\n{}parent = ['a', 'b']", parent, items),
            "does not match"},
           {parent + child, "parent"}, // A database has no documents.
       }) {
    job.rules = rules;
    check_refusal(job, complaint);
  }
}

TEST_CASE("a target's options and search are refused where they mean nothing") {
  job_trial job;
  job.rules = "[[tables]]\nfrom = 'shop.orders'";
  const auto search = server("opensearch");
  const auto hbase = server("hbase");
  if (!search || !hbase)
    return;
  const std::string at_search = "url = '" + *search + "'\n";
  const std::string at_hbase = "url = '" + *hbase + "'\n";
  for (const auto& [keys, complaint] : refusals{
           {"url = 'sqlite:a.db'\noptions = { a = 's3cret' }", "take no `options`"},
           {at_hbase + "options = { a = 's3cret' }", "take no `options`"},
           {at_search + "options = { token = 's3cret' }", "no option `token`"},
           {at_search + "options = 's3cret'", "needs a table"},
           {at_search + R"(options = { api_key = "s3cret\nmore" })", "one line"},
           {at_search + "search = '" + *search + "'", "take no `search`"},
           {at_hbase + "search = '" + *hbase + "'", "names no search server"},
           {at_hbase + "search = 'sqlite:a.db'", "names no search server"},
           {"url = 'opensearch:folder'", "names no server"},
       }) {
    job.endpoints = "[targets.new]\n" + keys;
    check_refusal(job, complaint);
  }
}

} // namespace
} // namespace penstock::test
