#include "app/replay/replay_line.hpp"

#include "core/text.hpp"

namespace penstock {
namespace {

double read_speed(const std::string& text) {
  if (text == "max")
    return 0;
  const double speed = parse_number<double>(without_trailing('x', text)).value_or(0);
  if (std::isnan(speed) || speed < 0.01 || speed > 10'000)
    throw CLI::ValidationError{"--speed", "give a factor from 0.01 to 10000, or max"};
  return speed;
}

} // namespace

void replay_line::add_replay(CLI::App& program) {
  CLI::App& replay =
      *program.add_subcommand("replay", "Try production's SQL on the old and the new database");
  replay.require_subcommand(1);
  add_parse(replay);
  add_run(replay);
  add_review(commands_->add(replay, "report",
                            "List what fails, differs or is slower on the new side",
                            [this] { return replay_report_command(commands_->call, review_); }))
      .add_option_function<std::string>(
          "--round", [this](const std::string& label) { review_.rounds = {label}; },
          "By default, the last")
      ->type_name("LABEL");
  add_review(commands_->add(replay, "compare", "Follow each statement through the rounds",
                            [this] { return replay_compare_command(commands_->call, review_); }))
      .add_option("--rounds", review_.rounds, "Only these, oldest first")
      ->delimiter(',')
      ->allow_extra_args(false)
      ->type_name("LABEL,...");
}

void replay_line::add_parse(CLI::App& replay) {
  CLI::App& parse = commands_->add_without_job(
      replay, "parse", "Make a capture of general logs, slow logs or CSV exports",
      [this] { return replay_parse_command(commands_->call, parse_); });
  parse.add_option("log", parse_.logs, "They may be gzipped, and in any order")
      ->required()
      ->type_name("[SHARD=]FILE");
  parse.add_option("--out", parse_.out, "The capture")
      ->required()
      ->check(not_empty)
      ->type_name("FILE");
  parse
      .add_option(
          "--columns", parse_.columns,
          "The files are CSV, with these headings for sql, time, session, database and shard")
      ->delimiter(',')
      ->allow_extra_args(false)
      ->type_name("WHAT=HEADING,...");
  parse.add_option("--database", parse_.database, "For the sessions whose log does not tell");
  parse.add_option("--time-zone", parse_.time_zone, "Of times that carry none")
      ->capture_default_str();
  parse.add_option("--top", parse_.top, "How many of the busiest templates to list")
      ->check(CLI::Range(1, 1'000'000'000))
      ->capture_default_str();
}

void replay_line::add_run(CLI::App& replay) {
  CLI::App& run =
      commands_->add(replay, "run", "Send a capture to the servers, and save the round",
                     [this] { return replay_run_command(commands_->call, round_, label_); });
  run.add_option("capture", round_.capture, "What `replay parse` wrote")
      ->required()
      ->type_name("FILE");
  run.add_option("--on", round_.servers,
                 "The job's sources, as the old side, and targets, as the new")
      ->required()
      ->check(not_empty)
      ->delimiter(',')
      ->allow_extra_args(false)
      ->type_name("NAME,...");
  run.add_option("--label", label_, "The round's; by default, the time")->check(not_empty);
  run.add_option_function<std::string>(
         "--speed", [this](const std::string& text) { round_.speed = read_speed(text); },
         "Times production's pace, or flat out; by default, 1")
      ->type_name("N|max");
  add_duration(run, "--timeout", "For each statement; by default, 30s",
               [this](std::chrono::milliseconds given) {
                 if (given.count() == 0 || given > std::chrono::days{1})
                   throw CLI::ValidationError{"--timeout", "give a time from 1ms to 24h"};
                 round_.timeout = given;
               });
  run.add_flag("--hash", round_.hashes, "Compare the two sides' results");
  run.add_flag("--writes", round_.allowed.writes,
               "Send writes too, to the servers that the job calls disposable");
  const auto allow = [this](const std::vector<std::string>& names) {
    const auto has = [&](const char* name) { return std::ranges::count(names, name) > 0; };
    round_.allowed.routines = has("routines");
    round_.allowed.files = has("files");
    round_.allowed.admin = has("admin");
  };
  run.add_option_function<std::vector<std::string>>("--allow", allow, "Send these too")
      ->delimiter(',')
      ->allow_extra_args(false)
      ->check(CLI::IsMember({"routines", "files", "admin"}));
}

CLI::App& replay_line::add_review(CLI::App& command) {
  const auto amount = [](const std::string& text) {
    const double given = parse_number<double>(text).value_or(-1);
    return std::isfinite(given) && given >= 0 ? "" : "is not a number of zero or more";
  };
  command
      .add_option("--threshold", review_.limit.threshold_percent,
                  "A statement is slower if its mean grows by more percent than this")
      ->transform([](const std::string& text) { return std::string{without_trailing('%', text)}; })
      ->check(amount)
      ->capture_default_str();
  command.add_option("--floor-ms", review_.limit.floor_ms, "And by at least this")
      ->check(amount)
      ->capture_default_str();
  command.add_option("--owners", review_.owners, "A CSV file with table, group and owner")
      ->check(not_empty)
      ->type_name("FILE");
  command.add_option("--owner", review_.owner, "Only the statements of this owner")
      ->check(not_empty);
  command
      .add_option("--top", review_.top,
                  "The most to print of each list; by default 10, and in JSON all")
      ->check(CLI::Range(1, 1'000'000'000));
  command.add_option("--csv", review_.csv, "Also write every statement to this file")
      ->check(not_empty)
      ->type_name("FILE");
  command.add_option("--html", review_.html, "Also write a page that needs no other file")
      ->check(not_empty)
      ->type_name("FILE");
  return command;
}

void replay_line::add_classify(CLI::App& schema) {
  CLI::App& classify =
      commands_->add(schema, "classify", "Say whether a change to a table would stop its writes",
                     [this] { return classify_command(commands_->call, classify_); });
  classify.add_option("statement", classify_.sql, "ALTER TABLE, CREATE INDEX or DROP INDEX")
      ->required()
      ->type_name("SQL");
  classify
      .add_option("--on", classify_.server, "This target or source; by default, the only target")
      ->check(not_empty)
      ->type_name("NAME");
  classify.add_option("--database", classify_.database, "For the tables that it names without one");
}

} // namespace penstock
