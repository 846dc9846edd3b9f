#include "app/commands.hpp"
#include "app/continuity.hpp"
#include "app/standing.hpp"

namespace penstock {

exit_status status_command(const invocation& call) {
  preflight job{call};
  job.reach_stream();
  job.reach_targets();
  check_offsets(job);
  const auto now = find_standing(job);
  if (!now)
    return give_up(call, job.problems);
  print_problems(job.problems);
  print_result(call, now->result, job.problems, now->text);
  return now->status;
}

} // namespace penstock
