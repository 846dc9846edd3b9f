#pragma once

#include "app/preflight.hpp"
#include "app/replay/replay_commands.hpp"
#include "app/report.hpp"
#include "replay/owners.hpp"
#include "replay/round_store.hpp"

/// What `replay report` and `replay compare` share.
namespace penstock {

using text_rows = std::vector<std::vector<std::string>>;

/// A job's rounds, and its owners. It reaches no server.
struct review {
  /// Leaves its problems in `job`.
  review(const invocation& call, const review_options& given);

  /// Empty for none.
  [[nodiscard]] std::filesystem::path owners_file() const;
  [[nodiscard]] bool is_wanted(const table_group& group) const;
  /// How many a terminal shows of each list.
  [[nodiscard]] std::size_t shown() const { return options->top.value_or(10); }
  /// Writes the page, if one is asked for, and prints the result. Throws `failure`.
  void publish(const invocation& call, json result, const char* view, const std::string& text);

  const review_options* options;
  preflight job;
  std::optional<round_store> store;
  /// At least one, if the job has passed.
  std::vector<std::string> labels;
  owner_list owners;
};

/// Opens the review, does the work, and takes a `failure` for a refusal.
[[nodiscard]] exit_status with_review(const invocation& call, const review_options& options,
                                      exit_status (*work)(const invocation&, review&));

/// Writes a CSV file with a row for each entry, and a column for each place in it, such as
/// `new_side/runs`. Throws `failure`.
void write_table(const std::filesystem::path& path, const std::vector<std::string>& places,
                 const json& entries);

/// Throws `failure` if the file exists, and does not start as this kind of output does: a slip
/// must not replace a log, a capture or the owners.
void check_replaceable(const std::filesystem::path& file, std::string_view start);

/// One file that needs no other. `view` names the function of web/replay.js that draws it.
[[nodiscard]] std::string replay_page(const json& result, std::string_view view);

/// "0.25 ms", "12 ms" or "3.4 s".
[[nodiscard]] std::string spell_time(std::int64_t time_us);
/// To fit a terminal's line.
[[nodiscard]] std::string shortened(const std::string& text);
/// `timed_out` as "timed out".
[[nodiscard]] std::string in_words(std::string_view name);

} // namespace penstock
