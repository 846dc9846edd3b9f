#include "tests/rig/history.hpp"

#include "core/text.hpp"
#include "tests/rig/messages.hpp"

#include <absl/strings/str_replace.h>
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <map>
#include <optional>
#include <set>

namespace penstock::test {
namespace {

constexpr std::size_t partition_count = 4;
constexpr int steps = 70;

enum column_at : std::uint8_t { region, id, code, a, b, path, version, extra, width };
constexpr std::array<const char*, width> names{"region", "id",   "code",    "a",
                                               "b",      "path", "version", "extra"};

using cell = std::optional<std::string>;
using source_row = std::array<cell, width>;

cell folded(const cell& text, std::size_t length = std::string::npos) {
  return text ? cell{ascii_lower(text->substr(0, length))} : std::nullopt;
}

bool collide(const source_row& one, const source_row& other) {
  return (one[region] == other[region] && folded(one[id]) == folded(other[id])) ||
         (one[code] && folded(one[code]) == folded(other[code])) ||
         (one[a] && one[a] == other[a] && one[b] == other[b]) ||
         (one[path] && folded(one[path], 3) == folded(other[path], 3));
}

/// A source database that enforces the keys, and publishes what it accepts.
class source_model {
public:
  source_model(table_shape shape, std::mt19937& random) : shape_{shape}, random_{&random} {}

  void step() {
    const std::size_t choice = rows_.size() < 2 ? 0 : pick(10);
    const std::size_t at = rows_.empty() ? 0 : pick(rows_.size());
    const column_at column = std::array{code, a, path}.at(pick(3));
    if (choice < 3)
      add();
    else if (choice < 4)
      remove(at);
    else if (choice < 6 && shape_ >= table_shape::moving_keys)
      set(at, id, draw(id));
    else if (choice < 7 && has_extra_)
      set(at, extra, std::to_string(pick(100)));
    else if (choice < (has_extra_ ? 8U : 7U))
      set(at, column, draw(column));
    else
      rotate(column);
  }

  /// DDL reaches one partition only.
  void alter() {
    has_extra_ = true;
    for (source_row& stored : rows_)
      stored[extra] = "5";
    made_.partitions[pick(partition_count)].push_back(ddl(add_column));
  }

  history finish() && {
    for (const source_row& stored : rows_) {
      lines cells;
      for (const column_at column : all_columns())
        cells.push_back(stored.at(column).value_or("NULL"));
      made_.rows.push_back(fmt::to_string(fmt::join(cells, "|")));
    }
    std::ranges::sort(made_.rows);
    made_.needs_source = shape_ >= table_shape::moving_keys;
    return std::move(made_);
  }

private:
  std::size_t pick(std::size_t count) { return (*random_)() % count; }

  cell draw(column_at column) {
    static const std::map<column_at, std::vector<cell>> domains{
        {region, {"1", "2"}},
        {code, {std::nullopt, "ant", "ANT", "bee", "Bee", "cow", "dog", "e'l", "fox", "gnu"}},
        {a, {std::nullopt, "1", "2", "3", "4"}},
        {b, {"7", "7", "8"}},
        {path, {std::nullopt, "abc1", "ABC2", "a_c", "a%c9", "abd", "ab", "xyz1", "xyz2", "q"}},
    };
    if (column == id && shape_ == table_shape::text_key)
      return std::array{"k", "K", "ém", "éM", "n", "p"}.at(pick(6));
    if (column == id)
      return std::to_string(pick(8));
    if (column == region && shape_ != table_shape::text_key)
      return "1";
    return domains.at(column).at(pick(domains.at(column).size()));
  }

  bool fits(const source_row& wanted, const source_row* replaced) const {
    return std::ranges::none_of(rows_, [&](const source_row& other) {
      return &other != replaced && collide(wanted, other);
    });
  }

  void add() {
    for (int attempt = 0; attempt < 5; ++attempt) {
      source_row fresh;
      for (const column_at column : {region, id, code, a, b, path})
        fresh.at(column) = draw(column);
      fresh[version] = std::to_string(++version_);
      fresh[extra] = std::to_string(pick(100));
      if (fits(fresh, nullptr)) {
        publish(fresh, insert("t", to_json(fresh)));
        rows_.push_back(fresh);
        return;
      }
    }
  }

  void remove(std::size_t at) {
    publish(rows_[at], erase("t", to_json(rows_[at])));
    rows_.erase(rows_.begin() + static_cast<std::ptrdiff_t>(at));
  }

  void set(std::size_t at, column_at column, const cell& wanted) {
    source_row changed = rows_[at];
    changed.at(column) = wanted;
    changed[version] = std::to_string(++version_);
    if (!fits(changed, &rows_[at]))
      return;
    const std::vector sent =
        shape_ == table_shape::partial_images || shape_ == table_shape::everything
            ? std::vector{region, id, column, version}
            : all_columns();
    publish(changed, update("t", to_json(changed, sent), to_json(rows_[at], {column, version})));
    rows_[at] = changed;
  }

  /// Two or more rows pass their values round, through a NULL.
  void rotate(column_at column) {
    std::ranges::shuffle(rows_, *random_);
    const std::size_t count = 2 + pick(rows_.size() - 1);
    cell free = rows_[0].at(column);
    set(0, column, std::nullopt);
    for (std::size_t at = 1; at < count; ++at)
      set(at, column, std::exchange(free, rows_[at].at(column)));
    set(0, column, free);
  }

  [[nodiscard]] std::vector<column_at> all_columns() const {
    std::vector columns{region, id, code, a, b, path, version};
    if (has_extra_)
      columns.push_back(extra);
    return columns;
  }

  [[nodiscard]] std::string to_json(const source_row& given) const {
    return to_json(given, all_columns());
  }

  static std::string to_json(const source_row& given, const std::vector<column_at>& columns) {
    lines members;
    for (const column_at column : std::set(columns.begin(), columns.end()))
      members.push_back(fmt::format(R"("{}":{})", names.at(column),
                                    given.at(column) ? '"' + *given.at(column) + '"' : "null"));
    return fmt::format("{{{}}}", fmt::join(members, ","));
  }

  void publish(const source_row& of, std::string message) {
    const auto known = partition_of_.try_emplace({of[region], of[id]}, pick(partition_count)).first;
    made_.partitions[known->second].push_back(std::move(message));
  }

  table_shape shape_;
  std::mt19937* random_;
  std::vector<source_row> rows_;
  std::map<std::pair<cell, cell>, std::size_t> partition_of_;
  int version_ = 0;
  bool has_extra_ = false;
  history made_{.partitions = std::vector<lines>(partition_count)};
};

} // namespace

lines define_table(table_shape shape, bool for_sqlite) {
  const bool text_key = shape == table_shape::text_key;
  const char* folding = for_sqlite ? "COLLATE NOCASE" : "COLLATE utf8mb4_general_ci";
  const std::string text_id = for_sqlite ? "TEXT COLLATE NOCASE" : "VARCHAR(4) CHARSET latin1";
  return {fmt::format("CREATE TABLE t (region INT NOT NULL, id {0} NOT NULL, code VARCHAR(8) {1}, "
                      "a INT, b INT NOT NULL, path VARCHAR(8) {1}, version INT NOT NULL, "
                      "PRIMARY KEY ({2}), UNIQUE (code), UNIQUE (a, b))",
                      text_key ? text_id : "INTEGER", folding, text_key ? "region, id" : "id"),
          for_sqlite ? "CREATE UNIQUE INDEX start ON t (substr(path, 1, 3) COLLATE NOCASE)"
                     : "CREATE UNIQUE INDEX start ON t (path(3))"};
}

lines define_table_on(const std::string& engine, table_shape shape) {
  if (engine != "postgresql" && engine != "odbc")
    return define_table(shape, engine == "sqlite");
  lines definitions{folded_collation};
  for (const std::string& definition : define_table(shape, true))
    definitions.push_back(absl::StrReplaceAll(definition, {{"NOCASE", "folded"}}));
  return definitions;
}

history make_history(table_shape shape, std::mt19937& random) {
  source_model source{shape, random};
  for (int step = 0; step < steps; ++step) {
    if (shape == table_shape::everything && step == steps / 2)
      source.alter();
    source.step();
  }
  return std::move(source).finish();
}

void fill_source(database& source, const history& stream) {
  source.run("DELETE FROM t");
  for (const std::string& line : stream.rows)
    source.run("INSERT INTO t VALUES ('" +
               absl::StrReplaceAll(absl::StrReplaceAll(line, {{"'", "''"}, {"|", "','"}}) + "')",
                                   {{"'NULL'", "NULL"}}));
}

} // namespace penstock::test
