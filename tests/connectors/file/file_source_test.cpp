#include "connectors/file/file_source.hpp"

#include "tests/support/catch.hpp"
#include "tests/support/surroundings.hpp"

namespace penstock {
namespace {

using namespace std::chrono_literals;
using namespace std::string_literals;
using lines = std::vector<std::string>;

claim_ptr claim_on(const std::string& name) {
  return std::make_shared<const claim>(claim{.partition = {.topic = name}});
}

std::unique_ptr<source> open(const test::scratch_folder& folder, const lines& names) {
  stream_config stream;
  for (const std::string& name : names)
    stream.files.push_back({.name = name, .path = folder.path() / name});
  return open_file_source(stream);
}

/// One reading of the file "in", and all that it has delivered.
struct reader {
  enum class mode : std::uint8_t { until_end, follow };

  reader(const test::scratch_folder& folder, mode how, std::optional<position> from = {})
      : files{open(folder, {"in"})} {
    reading wanted{.owner = owner, .from = from};
    if (how == mode::until_end)
      wanted.end = files->extents().at(owner->partition).end;
    files->read({wanted});
    catch_up();
  }

  /// A poll without patience reads a block, so this many get through every file here.
  void catch_up() {
    for (int polls = 0; polls < 600; ++polls) {
      for (parcel& arrival : files->poll(true, 0ms).parcels) {
        for (const parcel::message& entry : arrival.messages) {
          payloads.emplace_back(entry.payload);
          places.push_back(entry.at);
        }
        last = std::move(arrival);
      }
    }
  }

  std::unique_ptr<source> files;
  claim_ptr owner = claim_on("in");
  lines payloads;
  std::vector<position> places;
  parcel last;
};
using enum reader::mode;

TEST_CASE("a line is a message, whatever ends it, and a blank line only takes an offset") {
  test::scratch_folder folder;
  folder.write("in", "\xEF\xBB\xBFone\r\n\n \t\r\ntwo\nthree");
  const reader all{folder, until_end};
  REQUIRE(all.payloads == lines{"one", "two", "three"});
  CHECK(all.places[1].offset == 3);
  CHECK(all.last.next.offset == 5);
  CHECK(all.last.at_end);
}

TEST_CASE("an empty file is at its end at once") {
  test::scratch_folder folder;
  folder.write("in", GENERATE("", "\xEF\xBB\xBF"));
  const reader all{folder, until_end};
  CHECK(all.last.at_end);
  CHECK(all.last.next == position{});
}

TEST_CASE("lines at or past the end are left for the next reading") {
  test::scratch_folder folder;
  folder.write("in", "a\nb\nc\n");
  const auto files = open(folder, {"in"});
  files->read({{.owner = claim_on("in"), .end = 2}});
  const auto parcels = files->poll(true, 0ms).parcels;
  REQUIRE(parcels.size() == 1);
  CHECK(parcels[0].messages.size() == 2);
  CHECK(parcels[0].messages.at(1).payload == "b");
  CHECK(parcels[0].at_end);
  CHECK(reader{folder, until_end, parcels[0].next}.payloads == lines{"c"});
}

TEST_CASE("reading resumes at any message, also after the line ends were converted") {
  test::scratch_folder folder;
  folder.write("in", "a\nb\nc");
  const reader first{folder, until_end};
  CHECK(reader{folder, until_end, first.places[1]}.payloads == lines{"b", "c"});
  CHECK(reader{folder, until_end, first.last.next}.last.at_end);

  folder.write("in", "\xEF\xBB\xBF"s + "a\r\nb\r\nc\r\nd\r\n");
  CHECK(reader{folder, until_end, first.last.next}.payloads == lines{"d"});
}

TEST_CASE("a file that is not the one read before is refused, and keeps its checkpoint") {
  test::scratch_folder folder;
  folder.write("in", "a\nb\n");
  const position checkpoint = reader{folder, until_end}.last.next;

  folder.write("in", GENERATE("", "a\n", "a\nx", "x\nb\nc\n", "a\nbc\n"));
  const reader again{folder, GENERATE(until_end, follow), checkpoint};
  CHECK(again.payloads.empty());
  CHECK(again.last.next == checkpoint);
  CHECK_FALSE(again.last.at_end);
  REQUIRE(again.last.problem);
  CHECK_THAT(again.last.problem->fix, test::mentions("another name"));
}

TEST_CASE("a follower waits for a line's newline") {
  test::scratch_folder folder;
  folder.write("in", "a\nhal");
  reader tail{folder, follow};
  CHECK(tail.payloads == lines{"a"});
  folder.append("in", "f\r");
  tail.catch_up();
  folder.append("in", "\n");
  tail.catch_up();
  CHECK(tail.payloads == lines{"a", "half"});
}

TEST_CASE("a follower resumes after a last line that was applied without its newline") {
  test::scratch_folder folder;
  folder.write("in", "a\nb");
  reader tail{folder, follow, reader{folder, until_end}.last.next};
  folder.append("in", "\nc\n");
  tail.catch_up();
  REQUIRE(tail.payloads == lines{"c"});
  CHECK(tail.places[0].offset == 2);
}

TEST_CASE("a follower stops when its file is truncated, rewritten, replaced or removed") {
  test::scratch_folder folder;
  const auto path = folder.write("in", "a\nb\n");
  reader tail{folder, follow};
  const position reached = tail.last.next;

  SECTION("truncated") {
    folder.write("in", "a\n");
  }
  SECTION("rewritten") {
    folder.write("in", "x\ny\nz\n");
  }
  SECTION("replaced") {
    std::filesystem::rename(folder.write("new", "x\nb\nc\n"), path);
  }
  SECTION("removed") {
    std::filesystem::remove(path);
  }
  tail.catch_up();
  CHECK(tail.payloads == lines{"a", "b"});
  CHECK(tail.last.problem);
  CHECK(tail.last.next == reached);
}

TEST_CASE("a follower goes on in a longer copy of its file") {
  test::scratch_folder folder;
  const auto path = folder.write("in", "a\nb\n");
  reader tail{folder, follow};
  std::filesystem::rename(folder.write("new", "a\nb\nc\n"), path);
  tail.catch_up();
  CHECK(tail.payloads == lines{"a", "b", "c"});
  CHECK_FALSE(tail.last.problem);
}

TEST_CASE("a line that is too long is cut to one byte over the limit") {
  test::scratch_folder folder;
  folder.write("in", std::string(default_message_limit, 'x') + "\r\n");
  folder.append("in", std::string(default_message_limit + 1'000'000, 'y') + "\nz\n");
  const reader all{folder, until_end};
  REQUIRE(all.payloads.size() == 3);
  CHECK(all.payloads[0].size() == default_message_limit);
  CHECK(all.payloads[1].size() == default_message_limit + 1);
  CHECK(all.payloads[2] == "z");
}

TEST_CASE("UTF-16 is refused by name") {
  test::scratch_folder folder;
  folder.write("in", GENERATE("\xFF\xFE{\0"s, "\xFE\xFF\0{"s, "{\0}\0"s));
  const reader tail{folder, follow};
  REQUIRE(tail.last.problem);
  CHECK_THAT(tail.last.problem->what, test::mentions("UTF-16"));
  CHECK(has_errors(tail.files->check()));
}

TEST_CASE("check lists every file that cannot be read") {
  test::scratch_folder folder;
  folder.write("good", "a\n");
  std::filesystem::create_directory(folder.path() / "folder");
  const auto problems = open(folder, {"missing", "good", "folder"})->check();
  REQUIRE(problems.size() == 2);
  CHECK_THAT(problems[0].what, test::mentions("No such file"));
  CHECK_THAT(problems[1].what, test::mentions("not a regular file"));
}

TEST_CASE("extents follow a file as it grows and shrinks") {
  test::scratch_folder folder;
  folder.write("in", "a\nb");
  const auto files = open(folder, {"in"});
  const auto end = [&] { return files->extents().begin()->second.end; };
  CHECK(end() == 2);
  folder.append("in", "\nc\n");
  CHECK(end() == 3);
  folder.write("in", "a\n");
  CHECK(end() == 1);
}

TEST_CASE("joining assigns every file, and they take turns in the listed order") {
  test::scratch_folder folder;
  const lines names{"e", "d", "c", "b", "a"};
  std::string contents;
  while (contents.size() < 1'000'000)
    contents += std::string(99, 'x') + '\n';
  for (const std::string& name : names)
    folder.write(name, contents);

  const auto files = open(folder, names);
  files->join();
  const auto assignment = files->poll(false, 0ms).assignment;
  REQUIRE(assignment);
  for (const partition_id& partition : *assignment)
    files->read({{.owner = claim_on(partition.topic)}});

  CHECK(files->poll(false, 0ms).parcels.empty());
  lines turns;
  for (int polls = 0; polls < 4; ++polls)
    for (const parcel& arrival : files->poll(true, 0ms).parcels)
      turns.push_back(arrival.owner->partition.topic);
  turns.resize(10);
  CHECK(turns == lines{"e", "d", "c", "b", "a", "e", "d", "c", "b", "a"});
}

TEST_CASE("only the claim that a file is read under stops the reading") {
  test::scratch_folder folder;
  folder.write("in", "");
  reader tail{folder, follow};
  tail.files->stop_reading(claim_on("in"));
  folder.append("in", "a\n");
  tail.catch_up();
  tail.files->stop_reading(tail.owner);
  folder.append("in", "b\n");
  tail.catch_up();
  CHECK(tail.payloads == lines{"a"});
}

} // namespace
} // namespace penstock
