#include "config/job_document.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <fstream>
#include <system_error>

namespace penstock {
namespace {

constexpr std::size_t max_file_bytes = std::size_t{16} << 20U;

diagnostic job_error(std::string where, std::string what, std::string fix) {
  return {.where = std::move(where),
          .what = std::move(what),
          .effect = "the command does not start",
          .fix = std::move(fix)};
}

/// toml++ quotes what it stumbled on, which may be part of a password.
std::string without_quotation(std::string_view description) {
  const auto saw = description.find(", saw ");
  description = description.substr(0, saw == std::string_view::npos ? description.find('\'') : saw);
  return std::string{description.substr(0, description.find_last_not_of(": ") + 1)};
}

} // namespace

std::string read_small_file(const std::filesystem::path& file) {
  std::ifstream input{file, std::ios::binary};
  std::string text;
  // In pieces, since a pipe has no size to ask for.
  for (std::array<char, 4096> piece{}; input && text.size() <= max_file_bytes;) {
    input.read(piece.data(), piece.size());
    text.append(piece.data(), static_cast<std::size_t>(input.gcount()));
  }
  if (text.size() > max_file_bytes)
    throw failure{{.what = fmt::format("the file is larger than {} MiB", max_file_bytes >> 20U),
                   .fix = "check that the path names the right file"}};
  if (!input.eof())
    throw failure{{.what = "the file cannot be read: " + std::generic_category().message(errno),
                   .fix = "check its path and its permissions"}};
  if (text.starts_with("\xFF\xFE") || text.starts_with("\xFE\xFF") || text.find('\0') < 2)
    throw failure{{.what = "the file is in UTF-16", .fix = "save it as UTF-8"}};
  return text;
}

job_document::job_document(const std::filesystem::path& file, environment variables,
                           const std::optional<std::string>& text)
    : name_{file.string()}, variables_{std::move(variables)} {
  try {
    root_ = toml::parse(text ? *text : read_small_file(file));
  } catch (const failure& unreadable) {
    throw failure{job_error(name_, unreadable.problem().what, unreadable.problem().fix)};
  } catch (const toml::parse_error& malformed) {
    throw failure{job_error(location(malformed.source().begin),
                            "this is not TOML: " + without_quotation(malformed.description()),
                            "write `key = value` in UTF-8, each key once, with text in quotes; "
                            "in 'single quotes' a backslash needs no escape")};
  }
  // Canonical, so that `..` in a path means what it means to the system.
  folder_ = std::filesystem::canonical(std::filesystem::absolute(file).parent_path());
}

std::string job_document::location(toml::source_position at) const {
  return fmt::format("{}:{}:{}", name_, at.line, at.column);
}

void job_document::report(toml::source_position at, std::string what, std::string fix) {
  // Each output of a pipeline reads its filters.
  diagnostic problem = job_error(location(at), std::move(what), std::move(fix));
  const auto [first, last] = problems_.equal_range(at);
  if (std::none_of(first, last, [&](const auto& entry) { return entry.second == problem; }))
    problems_.emplace(at, std::move(problem));
}

std::vector<diagnostic> job_document::problems() const {
  std::vector<diagnostic> all;
  all.reserve(problems_.size());
  for (const auto& [at, problem] : problems_)
    all.push_back(problem);
  return all;
}

} // namespace penstock
