#include "app/child_process.hpp"

#include "core/diagnostic.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <system_error>

namespace penstock {
namespace {

constexpr int signalled = 128;

std::vector<std::string> environment_with(const std::map<std::string, std::string>& variables) {
  std::vector<std::string> all;
  for (char** entry = environ; *entry != nullptr; ++entry)
    if (const std::string text = *entry; !variables.contains(text.substr(0, text.find('='))))
      all.push_back(text);
  for (const auto& [name, text] : variables)
    all.push_back(fmt::format("{}={}", name, text));
  return all;
}

std::vector<char*> pointers_to(std::vector<std::string>& texts) {
  std::vector<char*> pointers(texts.size() + 1);
  for (std::size_t index = 0; index < texts.size(); ++index)
    pointers[index] = texts[index].data();
  return pointers;
}

} // namespace

child_process::child_process(launch wanted) {
  posix_spawn_file_actions_t files;
  posix_spawn_file_actions_init(&files);
  posix_spawn_file_actions_addopen(&files, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
  if (!wanted.log.empty())
    posix_spawn_file_actions_addopen(&files, STDERR_FILENO, wanted.log.c_str(),
                                     O_WRONLY | O_CREAT | O_APPEND, S_IRUSR | S_IWUSR);
  posix_spawn_file_actions_adddup2(&files, STDERR_FILENO, STDOUT_FILENO);
  for (std::size_t number = 0; number < wanted.streams.size(); ++number)
    posix_spawn_file_actions_adddup2(&files, wanted.streams[number], static_cast<int>(number));
  posix_spawn_file_actions_addclosefrom_np(
      &files, std::max(STDERR_FILENO + 1, static_cast<int>(wanted.streams.size())));
  posix_spawn_file_actions_addchdir_np(&files, wanted.folder.c_str());

  posix_spawnattr_t traits;
  posix_spawnattr_init(&traits);
  sigset_t signals;
  sigemptyset(&signals);
  posix_spawnattr_setsigmask(&traits, &signals);
  sigfillset(&signals);
  posix_spawnattr_setsigdefault(&traits, &signals);
  posix_spawnattr_setflags(&traits,
                           POSIX_SPAWN_SETSID | POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF);

  std::vector<std::string> variables = environment_with(wanted.variables);
  const int error =
      posix_spawnp(&id_, wanted.arguments.at(0).c_str(), &files, &traits,
                   pointers_to(wanted.arguments).data(), pointers_to(variables).data());
  posix_spawnattr_destroy(&traits);
  posix_spawn_file_actions_destroy(&files);
  if (error != 0)
    throw failure{
        {.what = fmt::format("{} cannot be started: {}", wanted.arguments[0],
                             std::generic_category().message(error)),
         .fix = "check its path, which starts at the job file's folder, and its permissions"}};
}

std::optional<int> child_process::status() {
  if (int ending = 0; !status_ && waitpid(id_, &ending, WNOHANG) == id_)
    status_ = WIFEXITED(ending) ? WEXITSTATUS(ending) : signalled + WTERMSIG(ending);
  return status_;
}

int child_process::await(const pace& time) {
  try {
    while (!status())
      time.rest(std::chrono::milliseconds{5});
  } catch (const interrupted&) {
    kill();
    throw;
  }
  return status().value();
}

void child_process::kill() {
  if (status())
    return;
  ::kill(-id_, SIGKILL);
  waitpid(id_, nullptr, 0);
  status_ = signalled + SIGKILL;
}

} // namespace penstock
