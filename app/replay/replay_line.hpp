#pragma once

#include "app/command_maker.hpp"
#include "app/replay/replay_commands.hpp"

namespace penstock {

/// The part of the command line that is about replays. It must stay where it is.
class replay_line {
public:
  explicit replay_line(command_maker& commands) : commands_{&commands} {}

  void add_replay(CLI::App& program);
  void add_classify(CLI::App& schema);

private:
  void add_parse(CLI::App& replay);
  void add_run(CLI::App& replay);
  CLI::App& add_review(CLI::App& command);

  command_maker* commands_;
  parse_options parse_;
  round_terms round_;
  std::string label_;
  review_options review_;
  classify_options classify_;
};

} // namespace penstock
