#include "app/commands.hpp"
#include "app/verify_display.hpp"

#include <nlohmann/json.hpp>

#include <fstream>

namespace penstock {
namespace {

diagnostic unwritable(const std::filesystem::path& file) {
  return {.where = file.string(),
          .what = "the report cannot be written",
          .effect = "there is no report",
          .fix = "give --html a file in a folder that this user can write, with free space"};
}

} // namespace

exit_status verify_command(const invocation& call, const verify_options& options) {
  comparisons all{call, options, comparisons::purpose::reading};
  std::vector<diagnostic>& problems = all.job.problems;
  if (!all.is_ready())
    return give_up(call, problems);
  std::ofstream page;
  if (!options.html.empty()) // Now, and not after hours.
    page.open(options.html);
  if (!page)
    return give_up(call, std::vector{unwritable(options.html)});

  all.compare();
  const json result = comparison_json(all);
  if (page.is_open() && !(page << comparison_html(result, problems)).flush())
    problems.push_back(unwritable(options.html));
  print_problems(problems);
  print_result(call, result, problems, comparison_text(result));
  return all.status();
}

} // namespace penstock
