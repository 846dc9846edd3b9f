#include "tests/rig/process.hpp"

#include <fcntl.h>
#include <spawn.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <ctime>
#include <system_error>
#include <utility>

namespace penstock::test {
namespace {

std::vector<char*> pointers_to(std::vector<std::string>& texts) {
  std::vector<char*> pointers;
  pointers.reserve(texts.size() + 1);
  for (std::string& text : texts)
    pointers.push_back(text.data());
  pointers.push_back(nullptr);
  return pointers;
}

double seconds(const timeval& time) {
  return static_cast<double>(time.tv_sec) + (static_cast<double>(time.tv_usec) / 1e6);
}

} // namespace

process::process(std::vector<std::string> arguments, std::vector<std::string> variables,
                 const std::optional<std::string>& other_program) {
  arguments.insert(arguments.begin(),
                   other_program.value_or(variable("PENSTOCK_PROGRAM").value_or(PENSTOCK_PROGRAM)));
  for (char* const* inherited = environ; *inherited != nullptr; ++inherited)
    variables.emplace_back(*inherited);

  posix_spawn_file_actions_t files;
  posix_spawn_file_actions_init(&files);
  posix_spawn_file_actions_addopen(&files, 1, folder_.write("out", "").c_str(), O_WRONLY, 0);
  posix_spawn_file_actions_addopen(&files, 2, folder_.write("err", "").c_str(), O_WRONLY, 0);
  posix_spawn_file_actions_addclosefrom_np(&files, 3);
  const int error = posix_spawn(&id_, arguments[0].c_str(), &files, nullptr,
                                pointers_to(arguments).data(), pointers_to(variables).data());
  posix_spawn_file_actions_destroy(&files);
  if (error != 0)
    throw std::system_error{error, std::generic_category(), arguments[0]};
}

process::~process() {
  if (id_ == 0)
    return;
  signal(SIGKILL);
  waitpid(id_, nullptr, 0);
}

void process::signal(int number) const {
  if (id_ != 0)
    kill(id_, number);
}

std::string process::log() const {
  return read_file(folder_.path() / "err");
}

bool process::logs(const std::string& text) const {
  return eventually([&] { return log().find(text) != std::string::npos; });
}

bool process::has_ended() const {
  siginfo_t news{};
  waitid(P_PID, static_cast<id_t>(id_), &news, WEXITED | WNOHANG | WNOWAIT);
  return news.si_pid != 0;
}

// Not from `wait4`, whose figure includes this process's own.
std::int64_t process::peak_resident_kb() const {
  const std::string status = read_file("/proc/" + std::to_string(id_) + "/status");
  const std::string label = "VmHWM:";
  const auto at = status.find(label);
  return at == std::string::npos ? 0 : std::stoll(status.substr(at + label.size()));
}

double process::cpu_seconds() const {
  clockid_t clock{};
  timespec used{};
  if (clock_getcpuclockid(id_, &clock) != 0 || clock_gettime(clock, &used) != 0)
    throw std::runtime_error{"the process's CPU clock cannot be read"};
  return static_cast<double>(used.tv_sec) + (static_cast<double>(used.tv_nsec) / 1e9);
}

ending process::wait() {
  int status = 0;
  rusage usage{};
  wait4(std::exchange(id_, 0), &status, 0, &usage);
  return {.status = WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status),
          .out = read_file(folder_.path() / "out"),
          .err = log(),
          .cpu_seconds = seconds(usage.ru_utime) + seconds(usage.ru_stime)};
}

ending process::finish() {
  if (!eventually([this] { return has_ended(); }))
    signal(SIGKILL);
  return wait();
}

} // namespace penstock::test
