#include "app/commands.hpp"
#include "app/preflight.hpp"
#include "app/report.hpp"
#include "connectors/registry.hpp"
#include "core/text.hpp"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

namespace penstock {

exit_status grants_command(const invocation& call) {
  preflight job{call};
  if (!job.passed())
    return give_up(call, job.problems);
  json listed = json::array();
  std::string text;
  const auto add = [&](const endpoint& address, std::span<const rule> rules, endpoint_role as) {
    const char* role = as == endpoint_role::source ? "source" : "target";
    const auto statements = open_target(address, job.plan->name)->provisioning(rules, as);
    listed.push_back({{"role", role}, {"name", address.name}, {"statements", statements}});
    text += fmt::format("-- On {} {}:\n", role, printable(address.name));
    for (const std::string& statement : statements)
      text += terminated(statement);
  };
  for (const job_target& each : job.targets)
    job.attempt({}, [&] { add(each.address, each.rules, endpoint_role::target); });
  for (const endpoint& origin : job.plan->sources)
    job.attempt({}, [&] { add(origin, job.plan->rules, endpoint_role::source); });
  if (!job.passed())
    return give_up(call, job.problems);
  for (const stream_config& stream :
       job.plan->reads_kafka() ? job.plan->streams : std::span<stream_config>{})
    text += printable(fmt::format(
                "-- In Kafka: Read on the group {}; Read and DescribeConfigs on the topics {}",
                stream.group, fmt::join(stream.topics, ", "))) +
            "\n";
  print_problems(job.problems);
  print_result(call, {{"grants", listed}}, job.problems, text);
  return exit_status::done;
}

} // namespace penstock
