#include "state/node_state.hpp"

#include "state/node_identity.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/surroundings.hpp"

#include <map>

namespace penstock::test {
namespace {

namespace fs = std::filesystem;

std::map<fs::path, std::string> files_in(const fs::path& folder) {
  std::map<fs::path, std::string> files;
  for (const fs::path& file : fs::recursive_directory_iterator{folder})
    files[file] = fs::is_directory(file) ? "" : read_file(file);
  return files;
}

const checkpoint_map some_offsets{{{"shop", 3}, {.resume_at = {.offset = 7}}}};

TEST_CASE("each partition keeps its last saved offset") {
  const scratch_folder folder;
  checkpoint_map expected{
      {{"p0.jsonl"}, {.resume_at = {.offset = 1LL << 40U, .fingerprint = -5}, .stopped = "bad"}},
      {{"shop", 3}, {.resume_at = {.offset = 1}}}};
  node_state{folder.path()}.save_offsets(expected);
  node_state{folder.path()}.save_offsets(some_offsets);
  expected[{"shop", 3}].resume_at.offset = 7;
  CHECK(node_state{folder.path()}.offsets() == expected);
}

TEST_CASE("nodes that share a folder each take the first store that is free") {
  const scratch_folder folder;
  auto first = std::make_unique<node_state>(folder.path());
  first->save_offsets(some_offsets);
  const node_state second{folder.path()};
  CHECK(second.offsets().empty());
  CHECK(fs::exists(folder.path() / "run-1"));
  first.reset();
  CHECK(node_state{folder.path()}.offsets() == some_offsets);
}

TEST_CASE("new folders are private to their owner") {
  const scratch_folder folder;
  const fs::path state_dir = folder.path() / "var/orders/";
  node_state{state_dir}.keep({.address = "shop:3@7"});
  for (const char* name : {"", "run-0", "skipped"})
    CHECK(fs::status(state_dir / name).permissions() == fs::perms::owner_all);
}

TEST_CASE("a store of a newer format is refused untouched") {
  scratch_folder folder;
  node_state{folder.path()}.save_offsets(some_offsets);
  CHECK(read_file(folder.path() / "run-0/format") == "1\n");
  folder.write("run-0/format", "2\n");
  const auto before = files_in(folder.path() / "run-0");
  CHECK_THROWS_WITH(node_state{folder.path()}, mentions("format 2"));
  CHECK(files_in(folder.path() / "run-0") == before);
}

TEST_CASE("a damaged store is made anew, and the node keeps its id") {
  scratch_folder folder;
  std::string id;
  for (int run = 0; run < 2; ++run) { // The second moves the first's writes into a table file.
    node_state state{folder.path()};
    state.save_offsets(some_offsets);
    id = state.node_id();
    CHECK(state.damage().empty());
  }
  const std::string victim = GENERATE("CURRENT", "format", "MANIFEST", ".sst");
  const bool is_removed = victim != "format" && GENERATE(false, true);
  CAPTURE(victim, is_removed);
  for (const auto& entry : fs::directory_iterator{folder.path() / "run-0"}) {
    const std::string name = entry.path().filename();
    if (name.find(victim) != std::string::npos && is_removed)
      fs::remove(entry.path());
    else if (name.find(victim) != std::string::npos)
      folder.write("run-0/" + name, "nonsense");
  }
  node_state rebuilt{folder.path()};
  CHECK_FALSE(rebuilt.damage().empty());
  CHECK(rebuilt.offsets().empty());
  CHECK(rebuilt.node_id() == id);
  rebuilt.save_offsets(some_offsets);
  CHECK(rebuilt.offsets() == some_offsets);
}

TEST_CASE("a node is known to run only while it has its folder, and a copy is another node") {
  const scratch_folder folder;
  auto state = std::make_unique<node_state>(folder.path() / "one");
  const std::string id = state->node_id();
  CHECK(is_running_here(folder.path() / "one", id) == true);
  state.reset();
  CHECK(is_running_here(folder.path() / "one", id) == false);
  fs::copy(folder.path() / "one", folder.path() / "two", fs::copy_options::recursive);
  CHECK(node_state{folder.path() / "two"}.node_id() != id);
  CHECK_FALSE(is_running_here(folder.path() / "two", id).has_value());
}

TEST_CASE("a state folder that cannot be made is reported with its key") {
  scratch_folder folder;
  const fs::path file = folder.write("file", "");
  CHECK_THROWS_WITH(node_state{file}, mentions("`state_dir`"));
  CHECK_THROWS_WITH(node_state{file / "below"}, mentions("`state_dir`"));
}

TEST_CASE("each skipped message gets a file of its own, whatever its address") {
  const scratch_folder folder;
  node_state state{folder.path()};
  const std::vector<skipped_message> messages{{"shop:3@7", {'a', '\0', '\xFF'}},
                                              {"shop:3@7", "from a topic made anew"},
                                              {"../a/b.jsonl@0", "same"},
                                              {"../a_b.jsonl@0", "same"},
                                              {std::string(400, 'x') + "@1", ""}};
  for (const skipped_message& message : messages) {
    const fs::path file = state.keep(message);
    CHECK(file.parent_path() == folder.path() / "skipped");
    CHECK(read_file(file) == message.payload);
    CHECK(state.keep(message) == file);
  }
  CHECK(files_in(folder.path() / "skipped").size() == messages.size());
}

} // namespace
} // namespace penstock::test
