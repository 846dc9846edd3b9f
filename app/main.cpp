#include "app/command_maker.hpp"
#include "app/log.hpp"
#include "app/replay/replay_line.hpp"
#include "app/report.hpp"
#include "app/usage.hpp"
#include "config/job_file.hpp"
#include "core/text.hpp"

#include <fmt/core.h>
#include <sys/stat.h>

#include <csignal>
#include <cstdio>
#include <functional>

namespace penstock {
namespace {

/// The command line, and the command that it chose.
class command_line : command_maker {
public:
  command_line() {
    app_.require_subcommand(1);
    app_.set_version_flag("--version", "penstock " PENSTOCK_VERSION);
    add_beginnings();
    add_run();
    add_check();
    add(app_, "status", "Show how the job and its nodes stand, with lag and held rows",
        [this] { return status_command(call); });
    add_preparation();
    add_copy();
    add_verify();
    add_repair();
    add_cutover();
    add_rewind();
    add_inspect();
    add_held();
    replays_.add_replay(app_);
    add_references();
    describe(app_, "");
  }

  exit_status execute(int count, char** arguments) {
    try {
      app_.parse(count, arguments);
    } catch (const CLI::ParseError& usage) {
      return app_.exit(usage) == 0 ? exit_status::done : exit_status::refused;
    }
    start_log(verbose, log_style == "json" ? log_format::json : log_format::text);
    diagnostic problem{.effect = "the command did not finish", .fix = "run it again"};
    try {
      if (reads_stdin)
        call.text = read_small_file("/dev/stdin");
      return chosen();
    } catch (const failure& known) {
      problem = known.problem();
    } catch (const std::exception& other) {
      problem.what = other.what();
    }
    return give_up(call, {&problem, 1}, exit_status::failed);
  }

private:
  /// Gives each command its example, and lists them all.
  void describe(CLI::App& command, const std::string& path) { // NOLINT(misc-no-recursion)
    command.footer(
        fmt::format("Example:\n  {}\n\nExit status: {}", example_of(path), exit_statuses));
    command_sheet sheet{path, command.get_description()};
    std::vector<CLI::App*> below;
    std::vector<CLI::App*> groups{&command};
    for (CLI::App* each : command.get_subcommands([](const CLI::App*) { return true; }))
      (each->get_name().empty() ? groups : below).push_back(each);
    for (CLI::App* group : groups) {
      for (const CLI::Option* option : group->get_options()) {
        if (option->get_positional())
          sheet.operands +=
              option->get_name() == "job" ? " job.toml" : " " + ascii_upper(option->get_name());
        if (!option->get_lnames().empty() && (group == &command || option != group->get_help_ptr()))
          sheet.options.push_back(
              {"--" + option->get_lnames().front(),
               option->get_items_expected_max() == 0 ? "" : option->get_type_name(),
               option->get_description()});
      }
    }
    sheets_.push_back(std::move(sheet));
    for (CLI::App* each : below)
      describe(*each, path.empty() ? each->get_name() : path + " " + each->get_name());
  }

  void add_references() {
    const auto add_printer = [this](const char* name, const char* purpose,
                                    const std::function<std::string()>& text) {
      return app_.add_subcommand(name, purpose)->callback([this, text] {
        chosen = [text] {
          fmt::print("{}", text());
          return exit_status::done;
        };
      });
    };
    add_printer("completion", "Print a script that has a shell complete these commands",
                [this] { return completion_script(sheets_, shell_); })
        ->add_option("shell", shell_)
        ->required()
        ->check(CLI::IsMember({"bash", "zsh", "fish"}));
    add_printer("manual", "Print the man page", [this] { return man_page(sheets_); });
  }

  void add_beginnings() {
    CLI::App& init = add(app_, "init", "Look at a broker and a database, and write a job file",
                         [this] { return init_command(call, init_); });
    init.add_option("--source", init_.source, "The database that has the rows")
        ->required()
        ->check(not_empty)
        ->type_name("URL");
    init.add_option("--target", init_.target, "Where they are to go")
        ->required()
        ->check(not_empty)
        ->type_name("URL");
    CLI::Option* brokers =
        init.add_option("--brokers", init_.brokers, "The Kafka that has its changes")
            ->type_name("HOST:PORT");
    const auto add_list = [&](const char* name, std::vector<std::string>& items,
                              const char* purpose) {
      return init.add_option(name, items, purpose)->check(not_empty)->allow_extra_args(false);
    };
    add_list("--database", init_.databases, "Only these; by default, those that the topics have")
        ->delimiter(',');
    add_list("--topic", init_.topics, "Only these; by default, those that have the source's rows")
        ->delimiter(',')
        ->needs(brokers);
    add_list("--property", init_.properties, "For librdkafka")
        ->type_name("KEY=VALUE")
        ->needs(brokers)
        ->check([](const std::string& text) {
          return text.find('=') == std::string::npos ? "needs KEY=VALUE" : "";
        });
    init.add_option("--format", init_.format, "By default, that of the messages")->needs(brokers);
    init.add_option("--time-zone", init_.time_zone, "The producer's, if its TIMESTAMPs have none")
        ->needs(brokers);
    init.add_option("--name", init_.name, "The job's; by default, the first database's");

    add(app_, "discover", "List the topics and tables that the job's servers have",
        [this] { return discover_command(call); });
    add(app_, "console", "Serve the console and the job editor, without running the job",
        [this] { return console_command(call, run_.http); })
        .add_option("--http", run_.http, "By default the job's `http`, or 127.0.0.1:8080")
        ->type_name("HOST:PORT");
  }

  void add_run() {
    CLI::App& run = add(app_, "run", "Apply the stream to the target",
                        [this] { return run_command(call, run_); });
    run.add_flag("--until-end", run_.until_end, "Stop at the end offsets seen at the start");
    run.add_flag("--dry-run", run_.dry_run, "Read to the end and count, but write nothing");
    run.add_flag("--sources-down", run_.sources_down, "Start although the sources do not answer");
    run.add_option("--http", run_.http, "Serve here, or not at all, whatever the job's `http`")
        ->type_name("HOST:PORT|off");
    run.add_option("--skip", run_.skips, "Pass over this message, if it is bad")
        ->type_name("PARTITION@OFFSET")
        ->allow_extra_args(false);
  }

  void add_check() {
    CLI::App& check = add(app_, "check", "List all that would prevent or disturb a run", [this] {
      if (conformance_)
        return conformance_command(call);
      return grants_ ? grants_command(call) : check_command(call);
    });
    CLI::Option* grants = check.add_flag(
        "--grants", grants_, "Instead, print the least rights that the job needs, as SQL");
    check
        .add_flag("--conformance", conformance_,
                  "Instead, try the write protocol on each target, in a scratch schema")
        ->excludes(grants);
  }

  static CLI::Option* add_tables(CLI::App& command, std::vector<std::string>& patterns,
                                 const std::string& names = "--tables") {
    return command.add_option(names, patterns, "Only these tables of the target")
        ->check(not_empty)
        ->delimiter(',')
        ->allow_extra_args(false)
        ->type_name("GLOB,...");
  }

  CLI::App& add_survey(CLI::App& command) {
    add_tables(command, survey_.tables);
    command.add_option("--target", survey_.target, "Only this target")->check(not_empty);
    return command;
  }

  static void add_rate(CLI::App& command, std::optional<std::int64_t>& rows_per_second) {
    command.add_option("--rows-per-second", rows_per_second, "Read no faster than this")
        ->check(CLI::Range(1, 1'000'000'000));
  }

  void add_preparation() {
    CLI::App& schema = *app_.add_subcommand("schema", "Create or compare the tables of all shards");
    schema.require_subcommand(1);
    CLI::App& create =
        add_survey(add(schema, "create", "Make the tables that the targets lack", [this] {
          return schema_create_command(call, survey_, apply_, defers_indexes_);
        }));
    create.add_flag("--apply", apply_, "Do it; without this, only print the DDL");
    create.add_flag("--defer-indexes", defers_indexes_,
                    "Leave plain indexes to `schema index`, for a faster copy");
    add_survey(add(schema, "index", "Add the plain indexes that the targets' tables lack", [this] {
      return schema_index_command(call, survey_, apply_);
    })).add_flag("--apply", apply_, "Do it; without this, only print the DDL");
    add_survey(add(schema, "sequences",
                   "Raise the targets' next ids past the sources' and their own rows",
                   [this] { return schema_sequences_command(call, survey_, apply_); }))
        .add_flag("--apply", apply_, "Do it; without this, only show what would change");
    add_survey(add(schema, "diff", "Compare the shards with each other, and with the targets",
                   [this] { return schema_diff_command(call, survey_); }));
    replays_.add_classify(schema);
    add_rate(add_survey(add(app_, "audit", "Find what would go wrong in loading the targets",
                            [this] { return audit_command(call, survey_); })),
             survey_.rows_per_second);
    add_rate(add_survey(add(app_, "ids", "Print each old id with its new one, as JSON Lines",
                            [this] { return ids_command(call, survey_); })),
             survey_.rows_per_second);
  }

  void add_copy() {
    CLI::App& copy = add(app_, "copy", "Copy the rows that the sources have",
                         [this] { return copy_command(call, copy_); });
    add_tables(copy, copy_.tables);
    copy.add_option("--target", copy_.target, "Only this target")->check(not_empty);
    copy.add_flag("--replace", copy_.replace,
                  "Overwrite the rows that are there, and remove those that the sources lack");
    copy.add_flag("--restart", copy_.restart, "Forget an unfinished copy");
    add_rate(copy, copy_.rows_per_second);
  }

  void add_cutover() {
    CLI::App& cutover = add(app_, "cutover", "Move the users' writes to the new side, or back",
                            [this] { return cutover_command(call, cutover_); });
    CLI::Option* percent = cutover
                               .add_option("--percent", cutover_.percent,
                                           "The share of the buckets that the new side is to have")
                               ->check(CLI::Range(0, 100));
    CLI::Option* allow =
        cutover.add_option("--allow", cutover_.allowed, "Move the buckets of these values")
            ->check(not_empty)
            ->delimiter(',')
            ->allow_extra_args(false)
            ->type_name("VALUE,...");
    CLI::Option* tables = add_tables(cutover, cutover_.tables);
    CLI::Option* rollback =
        cutover.add_flag("--rollback", cutover_.rollback, "Move to the old side");
    cutover
        .add_flag("--force", cutover_.force,
                  "Even if the new side is down, which can lose its last writes")
        ->needs(rollback)
        ->excludes(percent, allow, tables);
    CLI::Option* dry_run = cutover.add_flag("--dry-run", cutover_.dry_run, "Only print the plan");
    cutover.add_flag("--history", cutover_.history, "Only list the steps of earlier cut-overs")
        ->excludes(percent, allow, tables, rollback, dry_run);
  }

  void add_comparison(CLI::App& command) {
    CLI::App& which = *command.add_option_group("Instead of all rows");
    which.add_flag("--changed", verify_.changed,
                   "The rows that changed since they were last compared, and the known");
    which.add_flag("--known", verify_.known, "The rows that were found different or unchecked");
    which.add_flag("--resume", verify_.resume, "The rest of an unfinished comparison of all rows");
    which.require_option(0, 1);
    command.add_option("--target", verify_.target, "Only this target")->check(not_empty);
    add_tables(command, verify_.tables, "--tables,--table");
    add_rate(command, verify_.rows_per_second);
    add_duration(command, "--timeout", "Give up after this, as 2h",
                 [this](std::chrono::milliseconds given) { verify_.timeout = given; });
  }

  void add_verify() {
    CLI::App& verify = add(app_, "verify", "Compare the targets with the sources",
                           [this] { return verify_command(call, verify_); });
    add_comparison(verify);
    verify.add_option("--html", verify_.html, "Also write a report to this file")
        ->check(not_empty)
        ->type_name("FILE");
  }

  void add_repair() {
    CLI::App& repair = add(app_, "repair", "Compare, and make the rows that differ equal",
                           [this] { return repair_command(call, verify_, repair_); });
    add_comparison(repair);
    repair.add_flag("--apply", repair_.apply, "Do it; without this, only print the plan as SQL");
    repair.add_option("--max-rows", repair_.max_rows, "Refuse if more rows than this differ")
        ->check(CLI::Range(1, 100'000))
        ->capture_default_str();
  }

  void add_rewind() {
    CLI::App& rewind =
        add(app_, "rewind", "Move the checkpoints, so that a replay overwrites the target",
            [this] { return rewind_command(call, rewind_); });
    rewind.add_flag("--apply", rewind_.apply, "Do it; without this, only show what would move");
    rewind.add_option("--topic", rewind_.topic, "Only this topic, or this one of the job's files")
        ->check(not_empty);
    rewind.add_option("--target", rewind_.target, "Only this target")->check(not_empty);
    CLI::App& where = *rewind.add_option_group("Where to");
    where.add_flag("--to-earliest", rewind_.to_earliest, "The earliest message that is kept");
    where
        .add_option("--to-time", rewind_.to_time,
                    "The first message from then, as 2026-04-02T09:00:00Z")
        ->check(not_empty)
        ->type_name("TIME");
    where.add_option("--to-offset", rewind_.to_offsets, "This offset, of one partition or of all")
        ->check(not_empty)
        ->type_name("[PARTITION@]OFFSET")
        ->allow_extra_args(false);
    where.add_flag("--to-latest", rewind_.to_latest, "The end, passing over all that is unread");
    where.add_flag("--keep-offsets", rewind_.keep_offsets,
                   "Nowhere: only accept the job's changed routing");
    where.require_option(1);
  }

  void add_inspect() {
    CLI::App& inspect = add(app_, "inspect", "Show messages decoded, and where each would go",
                            [this] { return inspect_command(call, inspect_); });
    inspect.add_option("--topic", inspect_.topic,
                       "Only this topic, or this one of the job's files");
    inspect.add_option("--partition", inspect_.partition, "Only the partitions with this number");
    inspect.add_option("--offset", inspect_.offset, "Start here, and not at the earliest message");
    inspect.add_option("--count", inspect_.count, "The most messages of each partition")
        ->check(CLI::Range(1, 1'000'000'000))
        ->capture_default_str();
    inspect.add_option("--file", inspect_.file, "Read this file in place of the job's stream")
        ->type_name("FILE");
  }

  void add_selection(CLI::App& command) {
    command.add_option("--target", held_.target, "Only the rows of this target")->check(not_empty);
    command.add_option("--table", held_.table, "Only the rows of this target table")
        ->check(not_empty);
    command.add_option("--id", held_.ids, "Only the row whose id starts so")
        ->check(not_empty)
        ->allow_extra_args(false);
  }

  void add_held() {
    CLI::App& held = *app_.add_subcommand("held", "Work with the rows that could not be written");
    held.require_subcommand(1);
    CLI::App& list = add(held, "list", "Show them, with the reason",
                         [this] { return held_list_command(call, held_); });
    add_selection(list);
    list.add_option("--limit", held_.limit, "The most to show of each target")
        ->check(CLI::Range(1, 1'000'000'000));
    add(held, "retry", "Try to write them now", [this] { return held_retry_command(call); });

    CLI::App& drop = add(held, "drop", "Give them up for good",
                         [this] { return held_drop_command(call, held_, apply_); });
    drop.add_flag("--apply", apply_, "Do it; without this, only show what would go");
    CLI::App& which = *drop.add_option_group("Which rows");
    add_selection(which);
    which.add_flag("--all")->description("Every held row of the job");
    which.require_option(1, 0);
  }

  CLI::App app_{"Applies database change events from Kafka or files, and loses no row.",
                "penstock"};
  replay_line replays_{*this};
  std::string shell_;
  std::vector<command_sheet> sheets_;
  init_options init_;
  bool grants_ = false;
  bool conformance_ = false;
  run_options run_;
  verify_options verify_;
  repair_options repair_;
  survey_options survey_;
  copy_options copy_;
  cutover_options cutover_;
  rewind_options rewind_;
  inspect_options inspect_;
  held_selection held_;
  bool apply_ = false;
  bool defers_indexes_ = false;
};

} // namespace
} // namespace penstock

int main(int count, char** arguments) {
  std::signal(SIGPIPE, SIG_IGN); // A server that hangs up is an outage, not the end.
  std::signal(SIGXFSZ, SIG_IGN); // A limit on file sizes is a full disk.
  umask(S_IRWXG | S_IRWXO);      // State files have row keys.
  const auto status = penstock::command_line{}.execute(count, arguments);
  const bool reported = std::fflush(stdout) == 0;
  // No static destructors: a thread that a server still blocks may be using what they destroy.
  std::quick_exit(static_cast<int>(reported ? status : penstock::exit_status::failed));
}
