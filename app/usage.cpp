#include "app/usage.hpp"

#include <absl/strings/str_replace.h>
#include <fmt/format.h>

#include <map>

namespace penstock {
namespace {

std::string roff(const std::string& text) {
  return "\\&" +
         absl::StrReplaceAll(text, {{"\\", "\\e"}, {"-", "\\-"}, {"'", "\\(aq"}, {"`", "\\(ga"}});
}

/// CLI11 adds what it checks, as in `INT:INT in [1 - 9]` and `TEXT:{text,json}`.
std::string plain_argument(const std::string& type) {
  return type.starts_with("INT:") ? "INT" : absl::StrReplaceAll(type, {{"TEXT:", ""}});
}

std::string parent_of(const std::string& path) {
  return path.find(' ') == std::string::npos ? "" : path.substr(0, path.rfind(' '));
}

std::string last_word(const std::string& path) {
  return path.substr(path.rfind(' ') + 1);
}

std::string bash_script(const std::vector<command_sheet>& commands) {
  std::vector<std::string> paths;
  std::string cases;
  for (const command_sheet& each : commands) {
    std::vector<std::string> words;
    for (const command_sheet& other : commands)
      if (!other.path.empty() && parent_of(other.path) == each.path)
        words.push_back(last_word(other.path));
    if (each.path == "completion")
      words = {"bash", "zsh", "fish"};
    for (const command_sheet::option& option : each.options)
      words.push_back(option.name);
    paths.push_back(fmt::format("'{}'", each.path));
    cases += fmt::format("        '{}') words='{}' ;;\n", each.path, fmt::join(words, " "));
  }
  return fmt::format(R"(_penstock() {{
    local command='' longer word words current=${{COMP_WORDS[COMP_CWORD]}}
    for word in "${{COMP_WORDS[@]:1:$((COMP_CWORD-1))}}"; do
        longer=${{command:+$command }}$word
        case $longer in {}) command=$longer ;; esac
    done
    case $command in
{}    esac
    # With no match, the shell offers files.
    COMPREPLY=()
    [[ $words != -* || $current == -* ]] || return 0
    for word in $words; do
        [[ $word != "$current"* ]] || COMPREPLY+=("$word")
    done
}}
complete -o default -F _penstock penstock
)",
                     fmt::join(paths, " | "), cases);
}

std::string fish_script(const std::vector<command_sheet>& commands) {
  const auto quoted = [](const std::string& text) {
    return "'" + absl::StrReplaceAll(text, {{"\\", "\\\\"}, {"'", "\\'"}}) + "'";
  };
  const auto within = [](const std::string& path) {
    return path.empty()
               ? "__fish_use_subcommand"
               : "__fish_seen_subcommand_from " +
                     absl::StrReplaceAll(path, {{" ", "; and __fish_seen_subcommand_from "}});
  };
  std::string text;
  for (const command_sheet& each : commands) {
    if (!each.path.empty())
      text += fmt::format("complete -c penstock -n '{}' -a {} -d {}\n",
                          within(parent_of(each.path)), last_word(each.path), quoted(each.purpose));
    for (const command_sheet::option& option : each.options)
      text += fmt::format("complete -c penstock -n '{}' -l {}{} -d {}\n", within(each.path),
                          option.name.substr(2), option.argument.empty() ? "" : " -r",
                          quoted(option.purpose));
  }
  return text;
}

} // namespace

std::string example_of(const std::string& path) {
  static const std::map<std::string, std::string> examples{
      {"", "run job.toml"},
      {"init", "init job.toml --brokers 127.0.0.1:9092 --source 'mysql://reader:${OLD}@127.0.0.1' "
               "--target 'postgresql://writer:${NEW}@127.0.0.1/shop'"},
      {"discover", "discover job.toml"},
      {"console", "console job.toml --http 127.0.0.1:8080"},
      {"run", "run job.toml --until-end"},
      {"check", "check job.toml --grants"},
      {"status", "status job.toml --json"},
      {"schema", "schema diff job.toml"},
      {"schema create", "schema create job.toml --apply"},
      {"schema index", "schema index job.toml --apply"},
      {"schema sequences", "schema sequences job.toml --apply"},
      {"schema diff", "schema diff job.toml --tables 'orders*'"},
      {"schema classify", "schema classify job.toml 'ALTER TABLE shop.orders ADD note TEXT'"},
      {"replay", "replay report job.toml"},
      {"replay parse", "replay parse general.log --out q.csv"},
      {"replay run", "replay run job.toml q.csv --on old,new --speed 2 --hash"},
      {"replay report", "replay report job.toml --threshold 20 --html report.html"},
      {"replay compare", "replay compare job.toml --html trends.html"},
      {"audit", "audit job.toml --rows-per-second 50000"},
      {"ids", "ids job.toml > ids.jsonl"},
      {"copy", "copy job.toml --tables orders,items"},
      {"verify", "verify job.toml --changed"},
      {"repair", "repair job.toml --known --apply"},
      {"cutover", "cutover job.toml --percent 10 --dry-run"},
      {"rewind", "rewind job.toml --to-time 2026-04-02T09:00:00Z"},
      {"inspect", "inspect job.toml --count 3"},
      {"held", "held list job.toml"},
      {"held list", "held list job.toml --table orders --limit 20"},
      {"held retry", "held retry job.toml"},
      {"held drop", "held drop job.toml --id 3fa9c2 --apply"},
      {"completion", "completion bash > ~/.local/share/bash-completion/completions/penstock"},
      {"manual", "manual | man -l -"},
  };
  return "penstock " + examples.at(path);
}

std::string man_page(const std::vector<command_sheet>& commands) {
  std::string text = fmt::format(R"(.TH PENSTOCK 1 "" "penstock {}" "User Commands"
.nh
.ad l
.SH NAME
penstock \- apply database change events, and prove that the copy is right
.SH SYNOPSIS
.B penstock
.I COMMAND job.toml
.RI [ OPTION ]...
.SH DESCRIPTION
{}
One file describes a job, and every command reads the same rules from it.
.SH COMMANDS
)",
                                 PENSTOCK_VERSION, roff(commands.front().purpose));
  for (const command_sheet& each : commands) {
    if (each.path.empty())
      continue;
    text += fmt::format(".SS {}{}\n{}.\n", roff(each.path), each.operands, roff(each.purpose));
    for (const command_sheet::option& option : each.options)
      if (option.name != "--help")
        text += fmt::format(".TP\n\\fB{}\\fR \\fI{}\\fR\n{}\n", roff(option.name),
                            roff(plain_argument(option.argument)), roff(option.purpose));
    text += fmt::format(".PP\nExample:\n.RS\n.EX\n{}\n.EE\n.RE\n", roff(example_of(each.path)));
  }
  return text + fmt::format(".SH EXIT STATUS\n{}\n.SH ENVIRONMENT\n.TP\n.B NO_COLOR\nIf it is set, "
                            "nothing is shown in colour.\n"
                            ".SH SEE ALSO\nThe manual, in share/doc/penstock under the prefix that "
                            "it was installed to.\n",
                            exit_statuses);
}

std::string completion_script(const std::vector<command_sheet>& commands,
                              const std::string& shell) {
  if (shell == "fish")
    return fish_script(commands);
  return (shell == "zsh" ? "autoload -U +X bashcompinit && bashcompinit\n" : "") +
         bash_script(commands);
}

} // namespace penstock
