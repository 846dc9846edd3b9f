#include "app/commands.hpp"
#include "app/message_display.hpp"
#include "app/preflight.hpp"
#include "connectors/partition_reader.hpp"

#include <fmt/core.h>
#include <nlohmann/json.hpp>

namespace penstock {
namespace {

extent_map select_partitions(preflight& job, const inspect_options& options) {
  extent_map chosen = *job.extents;
  std::erase_if(chosen, [&](const auto& entry) {
    return (!options.topic.empty() && entry.first.topic != options.topic) ||
           (options.partition && entry.first.number != *options.partition);
  });
  const auto refuse = [&](std::string what, std::string fix) {
    job.problems.push_back(
        {.what = std::move(what), .effect = "nothing is shown", .fix = std::move(fix)});
  };
  if (chosen.empty())
    refuse("the job reads no such topic or partition", "see those of `penstock status`");
  if (!options.offset || chosen.empty())
    return chosen;

  auto& [partition, offsets] = *chosen.begin();
  if (chosen.size() > 1)
    refuse("--offset needs one partition",
           "add --topic and --partition; a file's topic is its name");
  else if (*options.offset < offsets.first || *options.offset >= offsets.end)
    refuse(fmt::format("{} has no offset {}", to_string(partition), *options.offset),
           fmt::format("give one from {} and below {}", offsets.first, offsets.end));
  offsets.first = *options.offset;
  return chosen;
}

/// As part of the first stream, and of that one's first source.
void read_file_instead(job& plan, const std::filesystem::path& file) {
  plan.streams.resize(1);
  stream_config& stream = plan.streams.front();
  stream.files = {{file.string(), std::filesystem::absolute(file)}};
  if (!stream.sources.empty())
    stream.sources = {{"*", stream.sources.begin()->second}};
}

} // namespace

exit_status inspect_command(const invocation& call, const inspect_options& options) {
  preflight job{call};
  if (job.plan && !job.plan->streams.empty() && !options.file.empty())
    read_file_instead(*job.plan, options.file);
  job.reach_stream();
  const extent_map chosen = job.extents ? select_partitions(job, options) : extent_map{};
  if (!job.passed())
    return give_up(call, job.problems);
  job.reach_targets(); // Messages can be decoded without it.
  job.presume_tables();
  job.bind_tables();
  print_problems(job.problems);

  message_display display{job};
  json messages = json::array();
  bool are_all_good = job.passed();
  for (const auto& [partition, offsets] : chosen) {
    if (offsets.first == offsets.end)
      continue;
    std::int64_t left = options.count;
    read_partition(*job.input,
                   {std::make_shared<const claim>(claim{partition}), position{offsets.first},
                    offsets.end, job.plan->stream_of(partition).max_message_bytes},
                   [&, &from = partition](position at, std::string_view payload) {
                     json described = display.describe(from, at, payload);
                     are_all_good = are_all_good && described["problem"].is_null();
                     if (call.json)
                       messages.push_back(std::move(described));
                     else
                       fmt::print("{}", display.to_lines(described));
                     return --left > 0;
                   });
  }
  print_result(call, {{"messages", messages}}, job.problems, "");
  return are_all_good ? exit_status::done : exit_status::failed;
}

} // namespace penstock
