#include "migration/inquiry.hpp"
#include "tests/migration/compared_trial.hpp"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <algorithm>
#include <array>
#include <numeric>
#include <random>

namespace penstock::test {
namespace {

constexpr int rows = 2500;
constexpr int planted = 1000;

/// Values of a column that are as close as two can be. NULL is added to each.
struct near_values {
  std::string type;
  lines values;
};

const std::vector<near_values> columns{
    {"VARCHAR(9)",
     {"''", "'a'", "'A'", "'a '", "'á'", "'a,1,b'", "'-1'", "'NULL'", R"('\\n''\n')"}},
    {"VARCHAR(9)", {"''", "'b'", "'1,b'", "'😀'", "'😁'"}},
    {"VARCHAR(9) CHARACTER SET latin1", {"'é'", "'e'", "'É'", "'€'"}},
    {"CHAR(4)", {"''", "'a'", "' a'", "'a\\t'"}},
    {"MEDIUMTEXT", {"REPEAT('x', 2000)", "CONCAT(REPEAT('x', 1999), 'y')"}},
    {"VARBINARY(4)", {"''", "X'00'", "X'0000'", "X'FE'", "X'FF'"}},
    {"BINARY(2)", {"X'0000'", "X'0001'", "X'0020'"}},
    {"BLOB", {"''", "X'80'", "X'81'"}},
    {"TINYINT", {"0", "1", "-1"}},
    {"INT", {"0", "1", "11"}},
    {"BIGINT UNSIGNED", {"18446744073709551615", "18446744073709551614"}},
    {"DECIMAL(65,30)", {"1", "1.000000000000000000000000000001"}},
    {"FLOAT", {"1234567", "1234568", "0.1"}},
    {"DOUBLE", {"0", "0.3e0", "0.30000000000000004e0", "5e-324", "1e300"}},
    {"BIT(64)", {"0", "1", "9223372036854775808", "9223372036854775809"}},
    {"YEAR", {"0", "2000", "2001"}},
    {"DATE", {"'0000-00-00'", "'2031-04-02'", "'2031-04-03'"}},
    {"TIME(6)", {"'00:00:00.000001'", "'-00:00:00.000001'", "'00:00:00'"}},
    {"DATETIME(6)", {"'2031-04-02 09:00:00'", "'2031-04-02 09:00:00.000001'"}},
    {"TIMESTAMP(3) NULL", {"'2031-04-02 09:00:00'", "'2031-04-02 09:00:00.001'"}},
    {"ENUM('a','b','1')", {"'a'", "'b'", "'1'"}},
    {"SET('a','b')", {"''", "'a'", "'a,b'"}},
    {"JSON",
     {"'null'", R"('{"a": 1}')", R"('{"a": "1"}')", R"('{"A": 1}')", "'[1, 2]'", "'[2, 1]'"}},
    {"GEOMETRY", {"POINT(1, 2)", "POINT(2, 1)"}},
};

class plantation {
public:
  explicit plantation(unsigned seed) : random_{seed} {
    for (int id = 1; id <= rows; ++id)
      source[id] = target[id] = random_row();
    std::vector<int> victims(rows);
    std::iota(victims.begin(), victims.end(), 1);
    std::ranges::shuffle(victims, random_);
    while (expected.size() < planted) {
      const int one = victims.back();
      victims.pop_back();
      const std::size_t kind = pick(8);
      if (kind == 0 && expected.size() + 1 < planted) {
        swap_values(one, victims.back());
        victims.pop_back();
      } else {
        plant(kind, one);
      }
    }
    std::ranges::sort(expected);
  }

  std::map<int, lines> source;
  std::map<int, lines> target;
  lines expected;

private:
  std::size_t pick(std::size_t count) { return random_() % count; }

  std::string random_value(std::size_t column) {
    const lines& values = columns[column].values;
    const std::size_t chosen = pick(values.size() + 1);
    return chosen == values.size() ? "NULL" : values[chosen];
  }

  lines random_row() {
    lines cells;
    for (std::size_t column = 0; column < columns.size(); ++column)
      cells.push_back(random_value(column));
    return cells;
  }

  void expect(const char* kind, int id, const std::string& rest = "") {
    expected.push_back(fmt::format(R"({} {{"id":"{}"}}{})", kind, id, rest));
  }

  std::size_t change_a_value(int id) {
    const std::size_t column = pick(columns.size());
    while (target[id][column] == source[id][column])
      target[id][column] = random_value(column);
    expect("different", id, fmt::format(" c{}", column));
    return column;
  }

  void swap_values(int one, int other) {
    const std::size_t column = change_a_value(one);
    source[other][column] = target[one][column];
    target[other][column] = source[one][column];
    expect("different", other, fmt::format(" c{}", column));
  }

  void plant(std::size_t kind, int id) {
    if (kind == 1 || kind == 2) { // Within the other side's range, below it, or above it.
      const int at = std::array{id, -id, rows + id}[pick(3)];
      source.try_emplace(at, random_row());
      target.try_emplace(at, random_row());
      (kind == 1 ? target : source).erase(at);
      expect(kind == 1 ? "missing" : "extra", at);
    } else if (kind ==
               3) { // Text moves across the boundary of two columns, with or without a mark.
      const std::string mark = std::array{"", ",", ",1,"}[pick(3)];
      source[id][0] = "'a" + mark + "b'";
      source[id][1] = "'c'";
      target[id][0] = "'a'";
      target[id][1] = "'b" + mark + "c'";
      expect("different", id, " c0 c1");
    } else {
      change_a_value(id);
    }
  }

  std::mt19937 random_;
};

void load(database& into, const std::map<int, lines>& table) {
  lines tuples;
  for (const auto& [id, cells] : table)
    tuples.push_back(fmt::format("({}, {})", id, fmt::join(cells, ", ")));
  into.run(fmt::format("INSERT INTO t VALUES {}", fmt::join(tuples, ",")));
}

/// By the server's own account, and not by the code under test.
lines dump(database& of) {
  std::string shown = "id";
  for (std::size_t column = 0; column < columns.size(); ++column) {
    const bool is_real = columns[column].type == "FLOAT" || columns[column].type == "DOUBLE";
    shown += fmt::format(", HEX(CONCAT(c{}{}))", column, is_real ? " + 0e0" : "");
  }
  return of.run("SELECT " + shown + " FROM t ORDER BY id");
}

/// If equal tables did not, the result would still be right, but every row would be read.
bool hash_alike(inquiry& asked) {
  const table_pair& pair = asked.pairs.at(0);
  const auto hash = [&](const table_pair::side& side) {
    return asked.sides.reader(side).hash_range(*side.definition, side.hashed, {});
  };
  return pair.how == table_pair::method::checksums && hash(pair.sides[0]) == hash(pair.sides[1]);
}

TEST_CASE(
    "1,000 planted differences of all types are found, nothing else is, and repair ends them") {
  if (server_engines().empty())
    return;
  const std::string from = GENERATE(from_range(server_engines()));
  const std::string to = GENERATE(from_range(server_engines()));
  // With chunks of one row, no difference is found only because another is near it.
  const int chunk_rows = GENERATE(1, 4000);
  const unsigned seed = first_seed() + static_cast<unsigned>(chunk_rows);
  CAPTURE(from, to, seed);
  std::string definition = "CREATE TABLE t (id INT PRIMARY KEY";
  for (std::size_t column = 0; column < columns.size(); ++column) {
    // MariaDB's JSON is text, and so would keep the two engines from hashing alike.
    const bool as_text = columns[column].type == "JSON" && from != to && chunk_rows == 1;
    definition += fmt::format(", c{} {}", column, as_text ? "TEXT" : columns[column].type);
  }
  compared_trial job{from, to, {definition + ")"}};
  job.tune(fmt::format("chunk_rows = {}", chunk_rows));
  const plantation planned{seed};
  load(job.source, planned.source);
  load(job.target, planned.target);
  const lines damaged = dump(job.target);
  CHECK(job.differences() == planned.expected);

  const std::string plan = job.command("repair", "--known").out;
  const ending repaired = job.command("repair", "--known --apply --json");
  CAPTURE(repaired.err);
  const auto result = nlohmann::json::parse(repaired.out);
  CHECK(repaired.status == 0);
  CHECK(result["repaired"] == planted);
  const lines original = dump(job.source);
  CHECK((dump(job.target) == original));
  CHECK(job.differences().empty());
  if (from == to || chunk_rows == 1)
    CHECK(hash_alike(*job.open()));

  run_script(job.target, read_file(result["undo_files"]["new"].get<std::string>()));
  CHECK((dump(job.target) == damaged));
  run_script(job.target, plan);
  CHECK((dump(job.target) == original));
}

} // namespace
} // namespace penstock::test
