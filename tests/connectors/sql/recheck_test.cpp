#include "core/writer.hpp"
#include "tests/connectors/sql/one_writer.hpp"

#include <functional>

namespace penstock::test {
namespace {

/// Row 1 has moved away by one message, and a ghost of it has arrived since.
struct haunted {
  haunted() {
    target.source.run(definition);
    stream.put(given({"1", "old"}));
    move_away(10);
    stream.put(given({"1", "ghost"}));
  }

  void move_away(std::int64_t offset) {
    const row image{std::array{value{"1"}, value{}}};
    const batch moved{of,
                      {{.key = {of->key(), image},
                        .wanted = {.image = image, .removes = true},
                        .needs_recheck = true,
                        .owner = stream.owner,
                        .offset = offset}}};
    std::ignore = stream.destination->apply({&moved, 1});
  }

  [[nodiscard]] std::vector<doubt> list() const {
    return stream.destination->retry({.lists_doubts = true}).doubts.value();
  }
  [[nodiscard]] retry_report repair(std::vector<doubt> doubts) const {
    return stream.destination->retry({.repairs = std::move(doubts)});
  }
  [[nodiscard]] held_entry record() const { return target.opened->list_held(of->name, "").at(0); }
  lines rows() { return target.db.run("SELECT * FROM t ORDER BY id"); }

  const std::string definition = "CREATE TABLE t (id INT PRIMARY KEY, code VARCHAR(8) UNIQUE)";
  bound_target target{GENERATE(from_range(contract_engines())), {definition}};
  const table* of = target.tables->tables().at(0);
  one_writer stream{target};
};

/// Lets a test act between the reads of a repair.
struct watched_source final : origin {
  watched_source(const bound_target& target, std::function<void()> after_read)
      : real{std::vector{target.source.address()}, "", *target.tables},
        then{std::move(after_read)} {}

  rows read(const table& destination, std::span<const row_key> keys) override {
    rows found = real.read(destination, keys);
    then();
    return found;
  }
  [[nodiscard]] bool deletes(const table&) const override { return true; }

  source_tables real;
  std::function<void()> then;
};

TEST_CASE_METHOD(haunted, "a recheck keeps the removed row, and later changes leave it standing") {
  CHECK(record().reason == hold_reason::recheck);
  CHECK(record().image == named_values{{"id", "1"}, {"code", "old"}});
  CHECK(stream.retry().held_after == 1);
  CHECK(rows() == lines{"1|ghost"});

  CHECK(repair(list()).held_after == 0);
  CHECK(rows().empty());
}

TEST_CASE_METHOD(haunted, "a recheck that was renewed during its wait stands for another round") {
  const auto early = list();
  move_away(GENERATE(10, 11));
  CHECK(repair(early).held_after == 1);
  CHECK(repair(list()).held_after == 0);
}

TEST_CASE_METHOD(haunted, "a repair does not commit what the source has changed meanwhile") {
  target.source.run("INSERT INTO t VALUES (1, 'stale')");
  watched_source source{target, [&] { target.source.run("UPDATE t SET code = 'fresh'"); }};
  CHECK(target.opened->rows().repair(source, *of, list(), nullptr).settled == 0);
  CHECK(rows() == lines{"1|ghost"});
  CHECK(repair(list()).held_after == 0);
  CHECK(rows() == lines{"1|fresh"});
}

TEST_CASE_METHOD(haunted, "a repair that meets a conflict holds no image, and says why") {
  target.source.run("INSERT INTO t VALUES (1, 'taken')");
  stream.put(given({"2", "taken"}));
  CHECK(repair(list()).held_after == 1);
  CHECK_THAT(record().detail, mentions("cannot be repaired yet: another row has"));
  CHECK(rows() == lines{"1|ghost", "2|taken"});
}

TEST_CASE_METHOD(haunted, "a source that lacks the table is not taken to lack the row") {
  target.source.run("DROP TABLE t");
  CHECK(repair(list()).held_after == 1);
  CHECK_THAT(record().detail, mentions("no source has a table"));
  CHECK(rows() == lines{"1|ghost"});
}

TEST_CASE_METHOD(haunted, "no repair is made once the checkpoints have gone back behind its wait") {
  const retry_scope due{.repairs = list(), .awaited = {{stream.owner->partition, {0, 20}}}};
  stream.save(19);
  CHECK(stream.destination->retry(due).was_early);
  CHECK(rows() == lines{"1|ghost"});
  stream.save(20);
  CHECK(stream.destination->retry(due).repaired == 1);
}

} // namespace
} // namespace penstock::test
