#include "app/console/errand.hpp"

#include "core/diagnostic.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <nlohmann/json.hpp>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <csignal>
#include <ranges>
#include <thread>

namespace penstock {
namespace {

constexpr std::size_t most_output_bytes = std::size_t{64} << 20U;
constexpr std::size_t recent_log_bytes = 4096;
constexpr std::chrono::minutes patience{2};
constexpr std::chrono::milliseconds glance_interval{20};

[[noreturn]] void give_up_errand(std::string what) {
  throw failure{{.what = std::move(what),
                 .effect = "there is no answer",
                 .fix = "run the command in a terminal"}};
}

/// It names this very program, even if a newer release has taken its file's place.
std::vector<std::string> command_line(const invocation& on, const std::vector<std::string>& words,
                                      const std::vector<std::string>& options) {
  std::vector<std::string> all{"/proc/self/exe"};
  all.insert(all.end(), words.begin(), words.end());
  all.insert(all.end(), {"--stdin", "--json", "--log-format=json"});
  all.insert(all.end(), options.begin(), options.end());
  all.insert(all.end(), {"--", on.job_file.string()});
  return all;
}

} // namespace

errand::buffer::buffer(std::string_view contents)
    : descriptor_{memfd_create("errand", MFD_CLOEXEC)} {
  if (descriptor_ < 0 ||
      pwrite(descriptor_, contents.data(), contents.size(), 0) != std::ssize(contents))
    give_up_errand("there is no room to start the command");
}

errand::buffer::~buffer() {
  close(descriptor_);
}

std::string errand::buffer::last(std::size_t bytes) const {
  struct stat facts{};
  fstat(descriptor_, &facts);
  std::string text(std::min(bytes, static_cast<std::size_t>(facts.st_size)), '\0');
  text.resize(static_cast<std::size_t>(std::max<ssize_t>(
      pread(descriptor_, text.data(), text.size(), facts.st_size - std::ssize(text)), 0)));
  return text;
}

errand::lifeline::lifeline() {
  if (pipe2(ends_.data(), O_CLOEXEC) != 0)
    give_up_errand("there is no room to start the command");
}

errand::lifeline::~lifeline() {
  for (const int end : ends_)
    close(end);
}

void errand::lifeline::tie(pid_t holder) const {
  fcntl(reading_end(), F_SETOWN, holder);
  fcntl(reading_end(), F_SETSIG, SIGKILL);
  fcntl(reading_end(), F_SETFL, O_ASYNC);
}

errand::errand(const invocation& on, const std::vector<std::string>& words,
               const std::vector<std::string>& options)
    : input_{on.text.value()}, process_{{.arguments = command_line(on, words, options),
                                         .folder = ".",
                                         .streams = {input_.descriptor(), output_.descriptor(),
                                                     log_.descriptor(), lifeline_.reading_end()}}} {
  lifeline_.tie(process_.id());
}

errand::~errand() {
  process_.kill();
}

json errand::progress() const {
  json newest;
  const std::string recent = log_.last(recent_log_bytes);
  for (const auto line : std::views::split(recent, '\n'))
    if (json entry = json::parse(line.begin(), line.end(), nullptr, false);
        entry.is_object() && entry.contains("rows"))
      newest = std::move(entry);
  return newest;
}

json errand::result() {
  json printed = json::parse(output_.last(most_output_bytes), nullptr, false);
  if (!printed.is_object())
    give_up_errand(
        fmt::format("the command ended with status {}, and printed no result or too large a one",
                    process_.status().value()));
  printed["exit_status"] = process_.status().value();
  return printed;
}

json errand::await(const std::function<bool()>& goes_on) {
  for (const auto until = std::chrono::steady_clock::now() + patience; !has_ended();
       std::this_thread::sleep_for(glance_interval))
    if (std::chrono::steady_clock::now() > until || !goes_on())
      give_up_errand(
          fmt::format("the command was stopped, or took more than {} minutes", patience.count()));
  return result();
}

} // namespace penstock
