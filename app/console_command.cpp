#include "app/commands.hpp"
#include "app/console/console.hpp"
#include "app/preflight.hpp"
#include "app/report.hpp"
#include "app/stop_signals.hpp"
#include "config/job_file.hpp"

namespace penstock {
namespace {

constexpr const char* usual_address = "127.0.0.1:8080";

} // namespace

exit_status console_command(const invocation& call, const std::string& http) {
  stop_signals signals;
  signals.defer();
  std::optional<console> served;
  try {
    // The editor can make a file that is not there, and mend one that is no job yet.
    invocation opened = call;
    if (!opened.text)
      opened.text = std::filesystem::exists(call.job_file) ? read_small_file(call.job_file) : "";
    const preflight job{opened};
    if (!opened.text->empty())
      print_problems(job.problems);
    const auto of_job = job.plan ? job.plan->http : std::nullopt;
    const auto settings = choose_http(of_job, http);
    served.emplace(opened, settings ? *settings : choose_http(of_job, usual_address).value(),
                   job.plan ? job.plan->state_dir
                            : std::filesystem::absolute(call.job_file).parent_path() / "var",
                   nullptr);
  } catch (const failure& refused) {
    return give_up(call, std::vector{refused.problem()});
  }
  while (!signals.take(std::chrono::hours{1})) {
  }
  return exit_status::done;
}

} // namespace penstock
