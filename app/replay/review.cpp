#include "app/replay/review.hpp"

#include "config/output_file.hpp"
#include "core/text.hpp"
#include "replay/csv.hpp"

#include <absl/strings/str_replace.h>
#include <fmt/core.h>
#include <nlohmann/json.hpp>

namespace penstock {

namespace {

/// A list has spaces between its items.
std::string cell_text(const json& cell) {
  std::string text;
  for (const json& item : cell) // A string is its own only item, and null has none.
    text += (text.empty() ? "" : " ") + item.get<std::string>();
  return text;
}

} // namespace

review::review(const invocation& call, const review_options& given) : options{&given}, job{call} {
  if (!job.passed())
    return;
  job.attempt({}, [&] {
    check_replaceable(given.csv, "sql_id");
    check_replaceable(given.html, "<!doctype html>");
    store.emplace(job.plan->state_dir);
    labels = given.rounds.empty() ? store->list() : given.rounds;
    if (labels.empty())
      throw failure{{job.plan->state_dir.string(), "the job has no round of a replay yet",
                     "there is nothing to report", "make one with `penstock replay run`"}};
    if (!owners_file().empty())
      owners = owner_list{owners_file()};
    if (!given.owner.empty() && !owners.has_owner(given.owner))
      throw failure{
          {.what = fmt::format("--owner {} is in no file of owners", given.owner),
           .effect = "nothing was reported",
           .fix = "correct the name, or give the file with --owners or `owners` under [replay]"}};
  });
}

std::filesystem::path review::owners_file() const {
  return options->owners.empty() ? job.plan->replay.owners : options->owners;
}

bool review::is_wanted(const table_group& group) const {
  return options->owner.empty() || equal_ignoring_case(group.owner, options->owner);
}

void review::publish(const invocation& call, json result, const char* view,
                     const std::string& text) {
  const auto has_owner = [](const json& each) {
    return !each.at("owner").get<std::string>().empty();
  };
  if (const auto file = owners_file();
      !file.empty() && std::ranges::none_of(result.at("statements"), has_owner))
    job.problems.push_back({file.string(), "no row matches a table of any statement",
                            "no statement has an owner", "correct its `table` column",
                            severity::warning});
  result["job"] = job.plan->name;
  result["threshold_percent"] = options->limit.threshold_percent;
  result["floor_ms"] = options->limit.floor_ms;
  if (!options->html.empty())
    replace_file(options->html, replay_page(result, view));
  if (json& all = result["statements"]; options->top && all.size() > *options->top)
    all.erase(all.begin() + static_cast<std::ptrdiff_t>(*options->top), all.end());
  print_problems(job.problems);
  print_result(call, std::move(result), job.problems, text);
}

exit_status with_review(const invocation& call, const review_options& options,
                        exit_status (*work)(const invocation&, review&)) {
  review opened{call, options};
  std::optional<exit_status> status;
  if (opened.job.passed())
    opened.job.attempt({}, [&] { status = work(call, opened); });
  return status ? *status : give_up(call, opened.job.problems);
}

void write_table(const std::filesystem::path& path, const std::vector<std::string>& places,
                 const json& entries) {
  output_file file{path};
  std::string text{csv_start};
  std::vector<json::json_pointer> pointers;
  for (const std::string& place : places) {
    pointers.emplace_back("/" + place);
    append_csv_cell(text, absl::StrReplaceAll(place, {{"/", "."}}));
  }
  end_csv_row(text);
  for (const json& entry : entries) {
    for (const json::json_pointer& pointer : pointers) {
      const json cell = entry.value(pointer, json());
      if (cell.is_number()) // Its minus starts no formula.
        text += cell.dump() + ",";
      else
        append_csv_cell(text, cell_text(cell));
    }
    end_csv_row(text);
    file.write(std::exchange(text, {}));
  }
  file.write(text);
  file.finish();
}

void check_replaceable(const std::filesystem::path& file, std::string_view start) {
  if (std::filesystem::is_regular_file(file) &&
      !input_file{file}.next_line().value_or(start).starts_with(start))
    throw failure{{file.string(), "the file exists, and is not what this option writes",
                   "it is left as it is", "name another, or remove it"}};
}

std::string spell_time(std::int64_t time_us) {
  const double milliseconds = static_cast<double>(time_us) / 1000;
  if (std::abs(milliseconds) >= 1000)
    return fmt::format("{:.1f} s", milliseconds / 1000);
  return fmt::format("{:.{}f} ms", milliseconds, std::abs(milliseconds) < 10 ? 2 : 0);
}

std::string shortened(const std::string& text) {
  constexpr std::size_t width = 80;
  const std::string_view start =
      is_utf8(text) ? utf8_prefix(text, width) : std::string_view{text}.substr(0, width);
  return std::string{start} + (start.size() < text.size() ? "..." : "");
}

std::string in_words(std::string_view name) {
  std::string words{name};
  std::ranges::replace(words, '_', ' ');
  return words;
}

} // namespace penstock
