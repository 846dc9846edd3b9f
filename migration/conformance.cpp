#include "migration/conformance.hpp"

#include "core/canonical.hpp"
#include "core/fencing.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <future>
#include <random>

namespace penstock {
namespace {

using ground = proving_ground;
using enum outcome;

/// For another connection to reach the lock. If it is slower, the case passes with less proof.
constexpr std::chrono::milliseconds head_start{400};

change item(const ground& on, const ground::cells& given) {
  return ground::put(on["items"], given);
}

void writes_by_key(ground& on) {
  on.apply(on["items"], {item(on, {"1", "a", "1"}), item(on, {"2", "b", std::nullopt}),
                         item(on, {"3", "c", "3"})});
  on.apply(on["items"], {item(on, {"1", "a", "5"}), ground::removal(on["items"], "3"),
                         ground::removal(on["items"], "4")});
  on.expect(on["items"], {"1|a|5", "2|b|NULL"});
}

void holds_and_releases(ground& on) {
  on.apply(on["items"], {item(on, {"1", "a", "1"})});
  require(on.apply(on["items"], {item(on, {"2", "a", "2"}), item(on, {"3", "c", "3"})}) ==
              outcomes{held, written},
          "the second row with the value was not held");
  on.expect(on["items"], {"1|a|1", "3|c|3"});
  on.apply(on["items"], {ground::removal(on["items"], "1")});
  on.retry_held();
  on.expect(on["items"], {"2|a|2", "3|c|3"});
  require(on.count_held() == 0, "the record outlived its row's write");
}

void displaces(ground& on) {
  on.apply(on["items"], {item(on, {"1", "a", "1"}), item(on, {"2", "b", "2"})});
  on.apply(on["items"], {item(on, {"1", "b", "1"})});
  on.apply(on["items"], {item(on, {"2", "a", "2"})});
  on.retry_held();
  on.expect(on["items"], {"1|b|1", "2|a|2"});
  on.apply(on["items"], {item(on, {"1", "a", "3"}), item(on, {"2", "b", "4"})});
  on.expect(on["items"], {"1|a|3", "2|b|4"});
}

void supersedes(ground& on) {
  on.apply(on["items"], {item(on, {"1", "a", "1"})});
  on.apply(on["items"], {item(on, {"2", "a", "2"})});
  on.apply(on["items"], {item(on, {"2", "b"})});
  on.expect(on["items"], {"1|a|1", "2|b|2"});
  require(on.count_held() == 0, "the older image is still held");
}

void keeps_unknown_columns(ground& on) {
  on.apply(on["items"], {item(on, {"1", "a", "7"})});
  require(on.apply(on["items"], {item(on, {"1", "b"}), item(on, {"2", "c"})}) ==
              outcomes{written, held},
          "a partial image made a row");
  on.expect(on["items"], {"1|b|7"});
}

void compares_keys_by_bytes(ground& on) {
  const table& words = on["words"];
  on.apply(words, {ground::put(words, {"abc", "1"})});
  const bool is_held = on.apply(words, {ground::put(words, {"ABC", "2"})}).at(0) == held;
  on.expect(words, is_held ? ground::lines{"abc|1"} : ground::lines{"abc|1", "ABC|2"});
  on.apply(words, {ground::removal(words, "ABC")});
  on.expect(words, {"abc|1"});
}

void keeps_values(ground& on) {
  const table& kinds = on["kinds"];
  std::string bytes;
  for (int count = 0; count < 100'000; ++count)
    bytes += static_cast<char>(count);
  std::string essay;
  for (int count = 0; count < 20'000; ++count)
    essay += "\u00E9\U0001F600?";
  std::vector changes{
      ground::put(kinds,
                  {"9223372036854775807", "9999999999999999999999999999.9999999999", "3.4028235e38",
                   "1.7976931348623157e308", "it's \\ \"%_?{}\n ", essay, bytes, "9999-12-31",
                   "23:59:59.999999", "9999-12-31 23:59:59.999999", "2038-01-19 03:14:07.999999"}),
      ground::put(kinds, {"-9223372036854775808", "-0.0000000001", "0.1", "2.2250738585072014e-308",
                          "\U0001F600", "x", std::string(1, '\0'), "1000-01-01", "00:00:00",
                          "1582-10-15 00:00:00", "1970-01-01 00:00:01"})};
  const auto write_and_read = [&] {
    require(on.apply(kinds, changes) == outcomes{written, written},
            "a row of ordinary values was held");
    for (const change& sent : changes) {
      const std::vector<row> found = on.link().read_rows(kinds, {&sent.key, 1});
      require(found.size() == 1, "a row was not found by its key");
      for (std::size_t index = 0; index < kinds.columns.size(); ++index)
        require(found[0][index] == sent.wanted.image[index],
                fmt::format("the value of {} came back changed", kinds.columns[index].name));
    }
  };
  write_and_read();
  std::swap(changes[0].key, changes[1].key); // Each row is updated to the other's values.
  for (change& each : changes)
    each.wanted.image = key_image(kinds, each.key).over(each.wanted.image);
  write_and_read();

  const change partial = ground::put(kinds, {"1", "1", "1", "1", "note", essay, bytes});
  require(on.apply(kinds, {partial}) == outcomes{held}, "a partial image made a row");
  const std::vector<held_row> records = on.link().store().list_held(kinds, {}, {}, 2);
  require(records.size() == 1 && records[0].wanted.image == partial.wanted.image,
          "a long held row came back changed");
}

void holds_what_does_not_fit(ground& on) {
  require(on.apply(on["items"], {item(on, {"1", std::string(21, 'x'), "1"}),
                                 item(on, {"2", "b", "2"})}) == outcomes{held, written},
          "text that is too long was not held");
  on.expect(on["items"], {"2|b|2"});
}

void rolls_back(ground& on) {
  auto& store = dynamic_cast<transaction&>(on.link().store());
  const auto write = [&](const change& entry) {
    return store.write_rows(on["items"], std::array{&entry.wanted.image});
  };
  {
    const transaction_scope abandoned{store};
    require(!write(item(on, {"9", "z", "9"})), "a free row was refused");
  }
  transaction_scope scope{store};
  require(!write(item(on, {"1", "a", "1"})) && write(item(on, {"2", "a", "2"})),
          "a second row with the value was not refused");
  store.set_mark();
  require(!write(item(on, {"3", "c", "3"})), "the transaction did not go on after a refusal");
  store.undo_to_mark();
  scope.commit();
  on.expect(on["items"], {"1|a|1"});
}

void fences(ground& on) {
  const auto rival = on.connect();
  std::future<claim_ptr> claiming;
  {
    transaction_scope scope{on.link().store()};
    require(lock_claims(on.link().store(), {on.owner()}).empty(), "a claim was not found");
    claiming = std::async(std::launch::async, [&] { return ground::claim_partition(*rival, 0); });
    require(claiming.wait_for(head_start) == std::future_status::timeout,
            "a claim did not wait for the last owner's transaction");
    scope.commit();
  }
  claiming.get();
  require(on.apply(on["items"], {item(on, {"1", "a", "1"})}) == outcomes{fenced},
          "the last owner was not fenced");
  on.expect(on["items"], {});
}

void keeps_checkpoints(ground& on) {
  const checkpoint reached{.resume_at = {std::numeric_limits<std::int64_t>::max(), -1}};
  std::ignore = save_progress(on.link().store(), std::array{claimed_progress{on.owner(), reached}});
  require(on.connect()->store().read_checkpoints() ==
              checkpoint_map{{on.owner()->partition, reached}},
          "the checkpoint came back changed");
}

void deletes_after_a_repair(ground& on) {
  const auto repairer = on.connect();
  auto& store = dynamic_cast<transaction&>(repairer->store());
  const change repaired = item(on, {"1", "a", "1"});
  std::future<outcomes> deleting;
  {
    transaction_scope scope{store, std::array{&on["items"]}};
    require(!store.write_rows(on["items"], std::array{&repaired.wanted.image}),
            "a free row was refused");
    deleting = std::async(std::launch::async, [&] {
      return on.apply(on["items"], {ground::removal(on["items"], "1")});
    });
    deleting.wait_for(head_start);
    scope.commit();
  }
  deleting.get();
  on.expect(on["items"], {});
}

void reads_ranges(ground& on) {
  constexpr std::size_t rows = 2500;
  std::vector<change> changes;
  for (std::size_t id = 1; id <= rows; ++id)
    changes.push_back(item(on, {std::to_string(id), std::to_string(id), "0"}));
  on.apply(on["items"], changes);
  table_reader& reader = on.link().reader();
  const auto middle = reader.find_key(on["items"], {}, 1000);
  require(middle == changes[999].key, "the keys are not in order");
  require(reader.read_range(on["items"], {.after = middle}).size() == rows - 1000,
          "a range lacks rows");
}

void raises_ids(ground& on) {
  constexpr std::uint64_t next = 1'000'000;
  on.link().raise_next_id(on["items"].name, next);
  require(on.link().reader().next_id(on["items"].name) >= next, "the next id is still below");
}

/// Each row keeps to its lane, and its unique value wanders among all.
void converges(ground& on) {
  constexpr std::size_t lanes = 3;
  constexpr std::size_t rows = 12;
  std::minstd_rand random{1}; // NOLINT(bugprone-random-generator-seed): the same on every server.
  std::map<std::size_t, std::string> codes;
  std::array<std::vector<change>, lanes> histories;
  for (int step = 0; step < 300; ++step) {
    const std::size_t id = 1 + (random() % rows);
    const std::string code = std::to_string(random() % rows);
    const bool is_taken =
        std::ranges::any_of(codes, [&](const auto& entry) { return entry.second == code; });
    if (is_taken)
      codes.erase(id);
    else
      codes[id] = code;
    histories.at(id % lanes)
        .push_back(is_taken ? ground::removal(on["items"], std::to_string(id))
                            : item(on, {std::to_string(id), code, "0"}));
  }

  std::array<std::future<void>, lanes> running;
  for (std::size_t lane = 0; lane < lanes; ++lane) {
    running.at(lane) = std::async(std::launch::async, [&, lane] {
      const auto link = on.connect();
      const claim_ptr owner = ground::claim_partition(*link, static_cast<std::int32_t>(lane + 1));
      for (const change& each : histories.at(lane))
        ground::apply(*link, owner, on["items"], {each});
    });
  }
  for (std::future<void>& each : running)
    each.get();
  on.retry_held();

  ground::lines wanted;
  for (const auto& [id, code] : codes)
    wanted.push_back(fmt::format("{}|{}|0", id, code));
  on.expect(on["items"], wanted);
  require(on.count_held() == 0, "rows stay held");
}

constexpr auto cases = std::to_array<conformance_case>({
    {"rows are inserted, updated and deleted by their key", writes_by_key},
    {"a row whose unique value is taken is held, and later written", holds_and_releases},
    {"rows swap their unique values", displaces},
    {"a newer change supersedes a held one", supersedes},
    {"a partial image keeps the other columns, and makes no row", keeps_unknown_columns},
    {"keys that differ in letter case are two rows", compares_keys_by_bytes},
    {"values of each type come back unchanged", keeps_values},
    {"a value that does not fit is held", holds_what_does_not_fit},
    {"a transaction outlives a refusal, and can be undone", rolls_back},
    {"a new claim waits for the last owner, and fences it", fences},
    {"checkpoints are kept", keeps_checkpoints},
    {"a delete waits for a repair that is inserting its row", deletes_after_a_repair},
    {"ranges of keys are read in order", reads_ranges},
    {"the next id can be raised", raises_ids},
    {"three lanes with colliding values end as the source did", converges},
});

} // namespace

std::span<const conformance_case> conformance_cases() {
  return cases;
}

} // namespace penstock
