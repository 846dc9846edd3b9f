#pragma once

#include "replay/round.hpp"

#include <nlohmann/json_fwd.hpp>

#include <filesystem>

namespace penstock {

/// A job's rounds, a file for each: a line of JSON for the heading, and one for each SQL id.
/// Each call throws `failure`.
class round_store {
public:
  explicit round_store(const std::filesystem::path& state_dir) : folder_{state_dir / "replay"} {}

  /// The labels, oldest first.
  [[nodiscard]] std::vector<std::string> list() const;
  [[nodiscard]] replay_round load(const std::string& label) const;

  /// Makes the folder, and requires that no round has the label.
  void make_room(const std::string& label) const;
  void save(const replay_round& made) const;

  [[nodiscard]] std::filesystem::path file_of(const std::string& label) const;

private:
  std::filesystem::path folder_;
};

[[nodiscard]] nlohmann::ordered_json as_json(const round_heading& given);
[[nodiscard]] nlohmann::ordered_json as_json(const statement_figures& given);

} // namespace penstock
