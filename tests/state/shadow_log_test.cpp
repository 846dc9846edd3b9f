#include "state/shadow_log.hpp"

#include "tests/support/catch.hpp"
#include "tests/support/surroundings.hpp"

namespace penstock::test {
namespace {

namespace fs = std::filesystem;

catalog catalog_of(const std::string& table) {
  std::vector<diagnostic> problems;
  return {{{.from = {"shop", "*"}}},
          {{.name = {"shop", table},
            .columns = {{.name = "id", .nullable = false}},
            .unique_keys = {{.parts = {{}}, .primary = true}}}},
          {},
          partitioning::by_key,
          problems};
}

struct node_logs {
  [[nodiscard]] fs::path node(const std::string& name) const {
    fs::create_directories(folder.path() / name);
    return folder.path() / name;
  }

  void record(shadow_log& log, const stretch& covered, const std::string& key) const {
    const batch changed{tables.tables().at(0), {{.key = row_key{std::vector{value{key}}}}}};
    log.record(codec, partition, covered, {&changed, 1});
  }

  /// The keys, and then the offset reached.
  [[nodiscard]] std::vector<std::string> follow(const stretch& wanted) const {
    std::vector<std::string> found;
    const position reached = shadow_reader{folder.path()}.follow(
        codec, partition, wanted, [&](const std::vector<changed_key>& keys, position) {
          for (const auto& [destination, key] : keys)
            found.emplace_back(key.parts().at(0).bytes());
        });
    found.push_back(std::to_string(reached.offset));
    return found;
  }

  scratch_folder folder;
  catalog tables = catalog_of("orders");
  shadow_codec codec{tables};
  partition_id partition{"shop", 3};
};

using texts = std::vector<std::string>;

TEST_CASE("shadow keys are read across the logs of running nodes, up to the first break") {
  const node_logs logs;
  shadow_log one{logs.node("run-0")};
  shadow_log other{logs.node("run-1")};
  const std::string odd = std::string(600, '\xFF') + '\0';
  logs.record(one, {{}, {9, 1}}, "a");
  logs.record(other, {{9, 1}, {10, 2}}, odd);
  logs.record(one, {{10, 2}, {11, 3}}, "c");
  logs.record(one, {{12, 4}, {13, 5}}, "e");
  CHECK(logs.follow({{}, {13, 5}}) == texts{"a", odd, "c", "11"});
  CHECK(logs.follow({{9, 1}, {10, 2}}) == texts{odd, "10"});
}

TEST_CASE("records of an earlier topic, or under other routing, are not taken") {
  node_logs logs;
  shadow_log log{logs.node("run-0")};
  logs.record(log, {{}, {9, 1}}, "a");
  CHECK(logs.follow({{}, {9, 77}}) == texts{"0"});
  CHECK(logs.follow({{}, {5, 77}}) == texts{"0"});
  const catalog renamed = catalog_of("payments");
  logs.codec = shadow_codec{renamed};
  CHECK(logs.follow({{}, {9, 1}}) == texts{"0"});
}

TEST_CASE("a log that nobody reads drops its oldest records") {
  const node_logs logs;
  constexpr std::uint64_t limit = 4 << 20;
  constexpr std::int64_t records = 3000;
  shadow_log log{logs.node("run-0"), limit};
  for (std::int64_t offset = 0; offset < records; ++offset)
    logs.record(log, {{offset}, {offset + 1}}, std::string(8000, 'k'));
  CHECK(eventually([&] {
    std::uintmax_t bytes = 0;
    for (const auto& file : fs::directory_iterator{logs.node("run-0") / "shadow-1"}) {
      std::error_code gone;
      const std::uintmax_t size = file.file_size(gone);
      bytes += gone ? 0 : size;
    }
    return bytes < 2 * limit;
  }));
  CHECK(logs.follow({{}, {records}}) == texts{"0"});
  CHECK(eventually([&] { return logs.follow({{records - 10}, {records}}).size() == 11; }));
}

} // namespace
} // namespace penstock::test
