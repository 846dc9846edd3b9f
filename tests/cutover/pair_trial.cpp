#include "tests/cutover/pair_trial.hpp"

#include "tests/support/catch.hpp"

#include <absl/strings/str_join.h>
#include <absl/strings/str_split.h>
#include <fmt/core.h>
#include <nlohmann/json.hpp>
#include <sys/prctl.h>
#include <sys/wait.h>

#include <algorithm>
#include <csignal>

namespace penstock::test {
namespace {

constexpr int users = 4;
constexpr std::chrono::milliseconds think_time{10};

constexpr const char* hook_script =
    R"(echo "$1 $PENSTOCK_FROM $PENSTOCK_TO $PENSTOCK_BUCKETS" >>calls
echo "$PENSTOCK_EPOCH" >>epochs
while [ -e "hold-$1" ]; do sleep 0.02; done
[ ! -e "fail-$1" ]
)";

std::string owner_query(const std::string& job, int bucket) {
  return fmt::format(
      "SELECT owner FROM _penstock.ownership WHERE job = '{}' AND unit = 'main' AND bucket = {}",
      job, bucket);
}

std::string only_cell(connection& session, const std::string& sql) {
  const std::vector<row> found = session.run({sql});
  return found.empty() ? "" : std::string{found[0][0].bytes()};
}

} // namespace

bool has_both_servers() {
  return server_engines().size() == 2;
}

lines pair_side::rows(const std::string& table) {
  return data.run("SELECT * FROM " + table + " ORDER BY 1");
}

pair_trial::pair_trial(pair_terms terms)
    : old_side{"old", terms.old_engine},
      new_side{"new", terms.old_engine == "mysql" ? "mariadb" : "mysql"}, terms_{std::move(terms)} {
  // A job that `cutover` starts then becomes a child of this process, and so keeps its id.
  prctl(PR_SET_CHILD_SUBREAPER, 1);
  old_side.job = old_side.data.name();
  new_side.job = old_side.job + "-back";
  for (pair_side* side : {&old_side, &new_side}) {
    for (const std::string& definition : terms_.definitions)
      side->data.run(definition);
    side->feed.emplace(side->data, old_side.job, terms_.partitions, terms_.brokers);
  }
  if (terms_.has_relay)
    gate.emplace(new_side.data.address());
  folder_.write("hook", hook_script);
}

pair_trial::~pair_trial() {
  for (pair_side* side : {&old_side, &new_side})
    side->node.reset();
  try { // After a failure, the `cutover` that started one may never have been heard out.
    started_.merge(list_nodes(new_side));
  } catch (const std::exception&) { // NOLINT(bugprone-empty-catch): the others must still end.
  }
  end_started_jobs();
  for (pair_side* side : {&old_side, &new_side}) {
    side->feed.reset();
    try {
      for (const char* table : {"owners", "checkpoints", "held", "nodes", "jobs", "differences",
                                "verified", "markers", "gates", "ownership", "cutovers"})
        side->data.run(fmt::format("DELETE FROM _penstock.{} WHERE job IN ('{}', '{}')", table,
                                   old_side.job, new_side.job));
    } catch (const std::exception&) { // NOLINT(bugprone-empty-catch): no pair may have run here.
    }
  }
}

pair_side& pair_trial::other_than(const pair_side& side) {
  return &side == &old_side ? new_side : old_side;
}

std::set<pid_t> pair_trial::list_nodes(const pair_side& of) {
  std::set<pid_t> ids;
  try {
    for (const std::string& record : other_than(of).data.run(
             fmt::format("SELECT record FROM _penstock.nodes WHERE job = '{}'", of.job)))
      ids.insert(nlohmann::json::parse(record).at("process").get<pid_t>());
  } catch (const failure&) { // NOLINT(bugprone-empty-catch): no job has run on this server yet.
  }
  return ids;
}

void pair_trial::write_job_file(const pair_side& from, const pair_side& to) {
  const auto url = [&](const pair_side& of) {
    return gate && &of == &new_side ? gate->url() : of.data.url();
  };
  const bool is_forward = &from == &old_side;
  std::string text = fmt::format(
      "name = '{}'\n[stream]\nformat = 'canal'\n{}\n[verify]\nsettle = '100ms'\nworkers = 1\n"
      "[sources.{}]\nurl = '{}'\n[targets.{}]\nurl = '{}'\nlanes = 2\n"
      "[sync]\nbuckets = {}\nechoes = '{}'\npatience = '{}'\n{}\n",
      from.job, from.feed->input(), from.name, url(from), to.name, url(to), users,
      terms_.colours ? "colour" : "markers", patience,
      is_forward ? "reverse = 'new.toml'" : "reverse_of = '" + to.job + "'");
  if (is_forward) {
    text += fmt::format("[cutover]\nbudget = '{}'\n", budget);
    for (const char* hook : {"stop", "publish", "resume"})
      text += fmt::format("{0} = ['sh', 'hook', '{0}']\n", hook);
  }
  auto rules = is_forward ? terms_.rules : terms_.reverse_rules;
  rules.insert(terms_.rules.begin(), terms_.rules.end());
  for (const auto& [table, rest] : rules)
    text += fmt::format("[[tables]]\nfrom = '{0}.{2}'\nto = '{1}.{2}'\n{3}\n", from.data.name(),
                        to.data.name(), table, rest);
  // An earlier command may be reading it.
  std::filesystem::rename(folder_.write("draft", text), folder_.path() / (from.name + ".toml"));
}

std::unique_ptr<process> pair_trial::start(const pair_side& of, const std::string& words) {
  write_job_file(old_side, new_side);
  write_job_file(new_side, old_side);
  lines arguments = absl::StrSplit(words, ' ', absl::SkipEmpty{});
  arguments.insert(arguments.begin() + 1,
                   std::filesystem::relative(folder_.path()) / (of.name + ".toml"));
  return std::make_unique<process>(arguments);
}

ending pair_trial::command(const pair_side& of, const std::string& words) {
  ending done = start(of, words)->finish();
  UNSCOPED_INFO(words << ":\n" << done.out << done.err);
  return done;
}

void pair_trial::run(pair_side& of) {
  of.node = start(of, "run");
  const bool runs =
      eventually([&] { return of.node->has_ended() || list_nodes(of).contains(of.node->id()); });
  INFO(of.node->log());
  REQUIRE((runs && !of.node->has_ended()));
}

lines pair_trial::differences(const pair_side& of) {
  const ending done = start(of, "verify --json")->finish();
  CAPTURE(done.out, done.err);
  const auto result = nlohmann::json::parse(done.out);
  lines found;
  for (const auto& each : result.at("differences"))
    found.push_back(each.at("kind").get<std::string>() + " " + each.at("key").dump());
  CHECK(done.status == (found.empty() ? 0 : 1));
  std::ranges::sort(found);
  return found;
}

bool pair_trial::catches_up(pair_side& of) {
  database& target = other_than(of).data;
  const std::int64_t published = of.feed->flush().messages;
  const bool has = eventually([&] {
    return std::stoll(target.run(fmt::format("SELECT COALESCE(SUM(next_offset), 0) FROM "
                                             "_penstock.checkpoints WHERE job = '{}'",
                                             of.job))[0]) >= published;
  });
  if (!has && of.node)
    UNSCOPED_INFO(of.node->log());
  return has;
}

void pair_trial::get_ready() {
  REQUIRE(command(old_side, "check").status == 0);
  run(old_side);
  REQUIRE(catches_up(old_side));
  REQUIRE(command(old_side, "verify").status == 0);
}

std::unique_ptr<process> pair_trial::start_cutover(const std::string& options) {
  return start(old_side, "cutover --json " + options);
}

cutover_result pair_trial::finish(process& cutover) {
  cutover_result result{cutover.finish()};
  UNSCOPED_INFO(result.out << result.err);
  const std::string mention = " as process "; // One that was killed has only logged it.
  if (const auto at = result.err.find(mention); at != std::string::npos)
    started_.insert(std::stoi(result.err.substr(at + mention.size())));
  const auto said = nlohmann::json::parse(result.out, nullptr, false);
  if (!said.contains("outcome"))
    return result;
  result.outcome = said.at("outcome");
  result.buckets = absl::StrJoin(said.at("buckets").get<lines>(), ",");
  if (said.at("paused_ms").is_number())
    result.paused_ms = said.at("paused_ms").get<std::int64_t>();
  if (said.at("started_process").is_number())
    result.started = said.at("started_process").get<pid_t>();
  for (const auto& offset : said.at("last_safe"))
    result.last_safe += offset.get<std::int64_t>();
  return result;
}

cutover_result pair_trial::cutover(const std::string& options) {
  return finish(*start_cutover(options));
}

cutover_result pair_trial::move(const std::string& options) {
  cutover_result result = cutover(options);
  CAPTURE(options, result.err);
  REQUIRE(result.outcome == "moved");
  REQUIRE(result.status == 0);
  return result;
}

void pair_trial::end_started_jobs() {
  for (const pid_t id : std::exchange(started_, {}))
    if (waitpid(id, nullptr, WNOHANG) == 0 && kill(id, SIGKILL) == 0)
      waitpid(id, nullptr, 0);
}

std::string pair_trial::trail() {
  return absl::StrJoin(
      old_side.data.run(fmt::format(
          "SELECT step FROM _penstock.cutovers WHERE job = '{}' ORDER BY sequence", old_side.job)),
      " ");
}

bool pair_trial::reaches(const std::string& step) {
  return eventually([&] { return trail().ends_with(step); });
}

std::string pair_trial::owners(pair_side& on) const {
  return absl::StrJoin(
      on.data.run(fmt::format(
          "SELECT owner FROM _penstock.ownership WHERE job = '{}' ORDER BY unit, bucket",
          old_side.job)),
      " ");
}

std::unique_ptr<connection> pair_trial::lock_bucket(const pair_side& on, int bucket) const {
  auto session = on.data.connect();
  session->begin({});
  REQUIRE(session->run({owner_query(old_side.job, bucket) + " LOCK IN SHARE MODE"}).size() == 1);
  return session;
}

lines pair_trial::take_hook_calls() {
  const std::string calls = read_file(folder_.path() / "calls");
  folder_.write("calls", "");
  return absl::StrSplit(calls, '\n', absl::SkipEmpty{});
}

void pair_trial::release(const std::string& hook) {
  for (const char* order : {"hold-", "fail-"})
    std::filesystem::remove(folder_.path() / (order + hook));
}

bool pair_trial::enters(const std::string& hook) const {
  return eventually(
      [&] { return read_file(folder_.path() / "calls").find(hook) != std::string::npos; });
}

client::client(pair_trial& pair) : pair_{&pair} {
  for (int user = 0; user < users; ++user)
    pair.old_side.data.run(fmt::format("INSERT INTO account VALUES ({0}, {0}, 0)", user));
  thread_ = std::jthread{[this](const std::stop_token& stop) {
    try {
      work(stop);
    } catch (const std::exception& trouble) {
      const std::scoped_lock lock{mutex_};
      faults_.emplace_back(trouble.what());
    }
  }};
}

void client::work(const std::stop_token& stop) {
  const auto on_old = pair_->old_side.data.connect();
  const auto on_new = pair_->new_side.data.connect();
  for (int user = 0; !stop.stop_requested(); user = (user + 1) % users) {
    write(pair_->old_side, *on_old, *on_new, user);
    write(pair_->new_side, *on_new, *on_old, user);
    std::this_thread::sleep_for(think_time);
  }
}

void client::write(const pair_side& on, connection& here, connection& there, int user) {
  const std::string query = owner_query(pair_->old_side.job, user);
  std::string other_view;
  try {
    here.begin({});
    if (only_cell(here, query + " LOCK IN SHARE MODE") != on.name) {
      here.rollback();
      return;
    }
    other_view = only_cell(there, query); // The lock keeps this side open meanwhile.
    here.run({fmt::format("INSERT INTO account VALUES ({}, {}, 0)",
                          users + std::ssize(acknowledged_), user)});
    here.run({fmt::format("UPDATE account SET n = n + 1 WHERE id = {}", user)});
  } catch (const outage&) { // It has waited too long for a lock.
    here.rollback();
    return;
  }
  here.commit();
  const std::scoped_lock lock{mutex_};
  acknowledged_.push_back(user);
  ++counts_[{on.name, user}];
  if (other_view == (on.name == "old" ? "new" : "old"))
    faults_.push_back(fmt::format("bucket {} is open on both sides", user));
}

bool client::writes(const pair_side& on, int user) {
  const auto count = [&] {
    const std::scoped_lock lock{mutex_};
    return counts_[{on.name, user}];
  };
  const int before = count();
  return eventually([&] { return count() > before; });
}

void client::stop_and_compare() {
  thread_ = {};
  CAPTURE(faults_);
  CHECK(faults_.empty());
  lines expected;
  for (int user = 0; user < users; ++user)
    expected.push_back(fmt::format("{0}|{0}|{1}", user, std::ranges::count(acknowledged_, user)));
  for (const int user : acknowledged_)
    expected.push_back(fmt::format("{}|{}|0", expected.size(), user));
  REQUIRE(pair_->catches_up(pair_->old_side));
  REQUIRE(pair_->catches_up(pair_->new_side));
  CHECK(pair_->old_side.rows() == expected);
  CHECK(pair_->new_side.rows() == expected);
}

} // namespace penstock::test
