#pragma once

#include <toml++/toml.h>

#include <optional>
#include <string>
#include <vector>

namespace penstock {

/// A heading of a job file: `[stream]`, `[targets.NAME]` or one of the `[[tables]]`.
struct heading {
  /// Empty for the top of the file.
  std::string group;
  std::string name;
  std::optional<std::size_t> place;
};

/// Changes a job file as a person would, so that its comments, order and other keys stay.
/// Calls throw `failure`, which quotes nothing of it.
class job_text {
public:
  explicit job_text(std::string text);

  [[nodiscard]] const std::string& text() const { return text_; }
  [[nodiscard]] const toml::table& root() const { return root_; }
  /// Null if there is none.
  [[nodiscard]] const toml::table* find(const heading& where) const;
  /// As the file has it.
  [[nodiscard]] std::string spelling(const toml::node& of) const;
  /// The section's first and last lines, from one.
  [[nodiscard]] std::pair<std::size_t, std::size_t> lines_of(const heading& where) const;

  /// Takes the value as TOML. Nothing removes the key.
  void set(const heading& where, const std::string& key, const std::optional<std::string>& spelled);
  /// At the end of the file, with no keys.
  void add(const heading& where);
  void remove(const heading& where);

private:
  [[nodiscard]] std::size_t offset_of(toml::source_position at) const;
  [[nodiscard]] std::size_t start_of(std::size_t line) const;
  [[nodiscard]] const toml::table& editable(const heading& where) const;
  void replace(std::size_t from, std::size_t to, const std::string& with);

  std::string text_;
  std::string line_end_;
  toml::table root_;
};

} // namespace penstock
