#include "tests/config/job_fixture.hpp"

namespace penstock::test {
namespace {

using Catch::Contains;

const std::string servers = R"(
[sources]
east = { url = 'mysql://u@localhost:1' }
west = { url = 'mysql://u@localhost:2' }
[targets]
new0 = { url = 'mysql://u@localhost:3' }
new1 = { url = 'mysql://u@localhost:4' }
)";

std::string stream(const std::string& heading, const std::string& keys = "") {
  return "[" + heading + "]\nbrokers = '" + heading +
         ":1'\ntopics = ['a', 'b']\nformat = 'canal'\n" + keys + "\n";
}

TEST_CASE_METHOD(job_fixture, "templates are filled for each shard") {
  const job read =
      accepted(with(servers) + "shard = 'id % 4096'\nto = 'o_{shard / "
                               "128:02}.{table}_{shard:04}'\ntargets = ['new{shard / 2048}']");
  const table_name source{"shop", "t"};
  CHECK(to_string(*read.rules_of(0).at(0).destinations(source).begin()) == "o_00.t_0000");
  CHECK(to_string(*read.rules_of(1).at(0).destinations(source).begin()) == "o_16.t_2048");
  CHECK(read.rules_of(1).at(0).destinations(source).size() == 2048);
}

TEST_CASE_METHOD(job_fixture, "topics are bound to sources") {
  const job read = accepted(with(servers + stream("streams.east") +
                                 stream("streams.more", "source = { 'a*' = 'west', b = 'east' }")));
  CHECK(read.streams.at(1).group == "orders.more");
  CHECK(read.source_of({"east/a", 0}) == "east");
  CHECK(read.source_of({"more/a1", 0}) == "west");
  CHECK(read.source_of({"more/b", 0}) == "east");
  CHECK_THROWS_WITH(read.source_of({"more/c", 0}), Contains("no source for c"));
}

TEST_CASE_METHOD(job_fixture, "streams that could lose a source's changes are refused") {
  CHECK_THAT(
      refused(with(servers + stream("streams.east") + stream("streams.two", "source = 'east'"))),
      Contains("does not cover the source `west`"));
  CHECK_THAT(refused(with(servers + stream("streams.east") + stream("streams.two"))),
             Contains("does not say which source"));
  CHECK_THAT(refused(with(servers + stream("stream")) + "origin = { at = '{source}' }"),
             Contains("which source each message is from"));
}

TEST_CASE_METHOD(job_fixture, "mistakes in routing keys are explained") {
  for (const auto& [keys, advice] : std::vector<std::pair<std::string, std::string>>{
           {"shard = 'crc32(id)'\nto = 't_{shard}'", "add `shards`"},
           {"shard = 'id % 4'\ntargets = ['new{shard}']", "names no target"},
           {"shard = 'id % 4'\nto = 't_{id}'", "unknown placeholder"},
           {"shard = 'id % 100000'\nto = 't_{shard}'", "65536"},
           {"where = 'a ='", "ends where"},
           {"sources = ['north']", "names no source"},
           {"global = 'north:shop'", "does not name one"},
           {"bucket = 'id % 100'", "no use without [sync]"},
       })
    CHECK_THAT(refused(with(servers) + keys), Contains(advice));
}

} // namespace
} // namespace penstock::test
