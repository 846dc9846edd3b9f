#include "config/job_text.hpp"

#include "config/toml_spelling.hpp"
#include "core/diagnostic.hpp"
#include "core/text.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace penstock {
namespace {

[[noreturn]] void refuse(std::string what) {
  throw failure{{.what = std::move(what),
                 .effect = "the file is as it was",
                 .fix = "make this change in a text editor"}};
}

bool is_on_lines_of_its_own(const toml::node& given) {
  const toml::node* first = given.is_array_of_tables() ? given.as_array()->get(0) : &given;
  return first->is_table() && !first->as_table()->is_inline();
}

// NOLINTNEXTLINE(misc-no-recursion): the parser has limited the depth.
std::size_t last_line(const toml::node& given) {
  if (!is_on_lines_of_its_own(given))
    return given.source().end.line;
  std::size_t last = given.source().begin.line;
  if (const toml::table* members = given.as_table())
    for (const auto& [key, member] : *members)
      last = std::max(last, last_line(member));
  else
    last = last_line(given.as_array()->back());
  return last;
}

/// Whether a heading within `given`, and not within `own`, stands among the lines of `own`.
// NOLINTNEXTLINE(misc-no-recursion): the parser has limited the depth.
bool interrupts(const toml::node& given, const toml::table& own) {
  if (&given == &own || !is_on_lines_of_its_own(given))
    return false;
  const std::size_t line = given.source().begin.line;
  bool found = line > own.source().begin.line && line <= last_line(own);
  if (const toml::table* members = given.as_table())
    for (const auto& [key, member] : *members)
      found = found || interrupts(member, own);
  else
    for (const toml::node& item : *given.as_array())
      found = found || interrupts(item, own);
  return found;
}

} // namespace

job_text::job_text(std::string text)
    : line_end_{text.find("\r\n") == std::string::npos ? "\n" : "\r\n"} {
  if (text.starts_with(byte_order_mark))
    text.erase(0, byte_order_mark.size());
  replace(0, 0, text.empty() || text.ends_with('\n') ? text : text + line_end_);
}

const toml::table* job_text::find(const heading& where) const {
  if (where.group.empty())
    return &root_;
  if (where.place)
    return root_[where.group][*where.place].as_table();
  return where.name.empty() ? root_[where.group].as_table()
                            : root_[where.group][where.name].as_table();
}

std::size_t job_text::start_of(std::size_t line) const {
  std::size_t at = 0;
  for (; line > 1 && at < text_.size(); --line)
    at = text_.find('\n', at) + 1;
  return at;
}

std::size_t job_text::offset_of(toml::source_position at) const {
  const std::size_t start = start_of(at.line);
  return start + utf8_prefix(std::string_view{text_}.substr(start), at.column - 1).size();
}

std::string job_text::spelling(const toml::node& of) const {
  if (is_on_lines_of_its_own(of))
    refuse("a part that would change is written with headings or dotted keys");
  const std::size_t start = offset_of(of.source().begin);
  return text_.substr(start, offset_of(of.source().end) - start);
}

std::pair<std::size_t, std::size_t> job_text::lines_of(const heading& where) const {
  const toml::table& found = *find(where);
  return {found.source().begin.line, last_line(found)};
}

const toml::table& job_text::editable(const heading& where) const {
  const toml::table* found = find(where);
  if (found == nullptr ||
      (found != &root_ &&
       text_[text_.find_first_not_of(" \t", start_of(found->source().begin.line))] != '['))
    refuse(fmt::format("`{}` has no heading of its own", where.group));
  return *found;
}

void job_text::set(const heading& where, const std::string& key,
                   const std::optional<std::string>& spelled) {
  const toml::table& keys = editable(where);
  if (const toml::node* old = keys.get(key)) {
    const std::size_t start = offset_of(old->source().begin);
    const std::size_t length = spelling(*old).size();
    if (spelled)
      replace(start, start + length, *spelled);
    else
      replace(start_of(old->source().begin.line), start_of(old->source().end.line + 1), "");
    return;
  }
  std::size_t after = &keys == &root_ ? 0 : keys.source().begin.line;
  for (const auto& [name, member] : keys)
    after = is_on_lines_of_its_own(member) ? after : std::max(after, last_line(member));
  if (spelled)
    replace(start_of(after + 1), start_of(after + 1), toml_key(key) + " = " + *spelled + line_end_);
}

void job_text::add(const heading& where) {
  const std::string path =
      where.name.empty() ? where.group : where.group + "." + toml_key(where.name);
  replace(text_.size(), text_.size(),
          line_end_ + (where.place ? "[[" + path + "]]" : "[" + path + "]") + line_end_);
}

void job_text::remove(const heading& where) {
  const toml::table& keys = editable(where);
  if (interrupts(root_, keys))
    refuse(fmt::format("another heading stands between the parts of `{}`", where.group));
  replace(start_of(keys.source().begin.line), start_of(last_line(keys) + 1), "");
}

void job_text::replace(std::size_t from, std::size_t to, const std::string& with) {
  text_.replace(from, to - from, with);
  try {
    root_ = toml::parse(text_);
  } catch (const toml::parse_error& malformed) {
    refuse(fmt::format("the job file is not TOML at line {}, or would not be",
                       malformed.source().begin.line));
  }
}

} // namespace penstock
