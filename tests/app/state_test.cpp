#include "tests/rig/messages.hpp"
#include "tests/rig/trial.hpp"
#include "tests/support/catch.hpp"

#include <fmt/core.h>
#include <sys/resource.h>

namespace penstock::test {
namespace {

namespace fs = std::filesystem;

struct state_trial : trial {
  explicit state_trial(const std::string& engine = "sqlite")
      : trial{engine, {"CREATE TABLE pay (id INT PRIMARY KEY)"}} {
    settings = "state_dir = 'state'";
    pay(1);
    REQUIRE(run_to_end().status == 0);
  }

  void pay(int id) { send(0, insert("pay", fmt::format(R"({{"id":"{}"}})", id))); }

  fs::path state = folder.path() / "state";
};

TEST_CASE("every state file is private to its owner") {
  const state_trial job;
  int files = 0;
  for (const auto& entry : fs::recursive_directory_iterator{job.state}) {
    CAPTURE(entry.path(), ++files);
    CHECK((entry.status().permissions() & ~fs::perms::owner_all) == fs::perms::none);
  }
  CHECK(files > 3);
}

TEST_CASE("a state folder that is lost or corrupt is made anew, and nothing is read twice") {
  state_trial job;
  const bool is_lost = GENERATE(true, false);
  if (is_lost)
    fs::remove_all(job.state);
  else
    for (const auto& entry : fs::recursive_directory_iterator{job.state / "run-0"})
      if (entry.is_regular_file())
        fs::resize_file(entry.path(), 3);
  job.pay(2);
  const ending done = job.run_to_end();
  CHECK(done.status == 0);
  CHECK_THAT(done.out, mentions("read 1 ="));
  CHECK((done.err.find("made anew") != std::string::npos) == !is_lost);
}

TEST_CASE("state of a newer release is refused before anything is written") {
  state_trial job;
  if (GENERATE(true, false))
    job.folder.write("state/run-0/format", "9\n");
  else
    job.target.run("UPDATE _penstock_meta SET value = '9'");
  job.pay(2);
  const ending refused = job.run_to_end();
  CHECK(refused.status == 2);
  CHECK_THAT(refused.err, mentions("has format 9"));
  CHECK(job.rows("pay") == lines{"1"});
}

TEST_CASE("a target of an older format is read as it is, and upgraded by the next run") {
  state_trial job;
  const std::string format = GENERATE("1", "2");
  const lines added{"verified", "differences", "jobs", "nodes"};
  for (const std::string& table : std::span{added}.first(format == "1" ? 4 : 2))
    job.target.run("DROP TABLE " + job.target.own(table));
  job.target.run("UPDATE _penstock_meta SET value = " + format);
  job.pay(2);
  CHECK_THAT(job.command("status", "--json").out, mentions(R"("offset":1,"end":2)"));
  CHECK(job.command("check").status == 0);
  CHECK(job.target.run("SELECT value FROM _penstock_meta") == lines{format});
  CHECK_THAT(job.run_to_end().out, mentions("read 1 ="));
  CHECK(job.target.run("SELECT value FROM _penstock_meta") == lines{"3"});
}

TEST_CASE("a disk that takes no more stops the node with its cause, and loses no row") {
  if (server_engines().empty())
    return;
  state_trial job{server_engines().back()};
  const auto running = job.start();
  job.pay(2);
  REQUIRE(eventually([&] { return job.checkpointed() == 2; }));
  constexpr int rows = 4000;
  const rlimit room_for_the_log{8192, 8192};
  REQUIRE(prlimit(running->id(), RLIMIT_FSIZE, &room_for_the_log, nullptr) == 0);
  for (int id = 3; id <= rows; ++id)
    job.pay(id);
  const ending stopped = running->finish();
  CHECK(stopped.status == 3);
  CHECK_THAT(stopped.err, mentions("free some space"));
  CHECK(job.run_to_end().status == 0);
  CHECK(std::ssize(job.rows("pay")) == rows);
}

} // namespace
} // namespace penstock::test
