#include "config/job_form.hpp"

#include "config/job_text.hpp"
#include "config/setting.hpp"
#include "config/toml_spelling.hpp"
#include "config/url.hpp"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <algorithm>
#include <array>
#include <set>

namespace penstock {
namespace {

using json = job_form;

constexpr std::array stream_keys{"brokers", "topics", "format", "time_zone"};
constexpr std::array rule_keys{"from", "to", "exclude", "targets", "key", "drop", "where"};
/// The others run code, read files or have a secret.
constexpr std::array<std::string_view, 6> open_filters{"where", "rename",  "drop",
                                                       "set",   "compute", "mask"};
constexpr std::array groups{"sources", "targets"};
constexpr std::size_t most_rules = 5000;

[[noreturn]] void refuse(std::string what, std::string fix) {
  throw failure{
      {.what = std::move(what), .effect = "the file is as it was", .fix = std::move(fix)}};
}

// NOLINTNEXTLINE(misc-no-recursion): the parser has limited the depth.
json as_json(const toml::node* given) {
  if (given == nullptr)
    return {};
  json made = given->is_array() ? json::array() : json::object();
  if (const toml::array* items = given->as_array())
    for (const toml::node& item : *items)
      made.push_back(as_json(&item));
  else if (const toml::table* members = given->as_table())
    for (const auto& [key, member] : *members)
      made[std::string{key.str()}] = as_json(&member);
  else if (given->is_boolean())
    made = given->value_or(false);
  else
    made = given->is_integer() ? json(given->value_or(std::int64_t{})) : json(given->value_or(""));
  return made;
}

// NOLINTNEXTLINE(misc-no-recursion): the request's depth is limited.
std::string as_toml(const json& given) {
  if (given.is_string() && given.get<std::string>().find("${") != std::string::npos)
    refuse("the editor takes no ${VARIABLE}, since that could show a secret",
           "add it in a text editor");
  if (!given.is_structured())
    return given.is_string() ? toml_text(given.get<std::string>()) : given.dump();
  std::vector<std::string> items;
  for (const auto& [key, item] : given.items())
    items.push_back(given.is_array() ? as_toml(item) : toml_key(key) + " = " + as_toml(item));
  return given.is_array() ? fmt::format("[{}]", fmt::join(items, ", "))
                          : fmt::format("{{ {} }}", fmt::join(items, ", "));
}

/// Null for what a form leaves blank.
json filled(const json& keys, const char* key) {
  const json given = keys.value(key, json());
  return given.empty() || given == json("") || given == json(false) ? json() : given;
}

bool is_open_filter(const json& step) {
  return step.is_object() && step.size() == 1 &&
         std::ranges::count(open_filters, step.begin().key()) > 0;
}

/// Without its user and password, or whatever a variable gives.
std::string address_in(std::string url) {
  // No URL may have the braces of a variable, which usually stands for the password.
  const auto account = url.find("://");
  if (const auto host = url.find('@');
      host != std::string::npos && account < host && url.find('?') > host)
    url.replace(account, host - account, "://user");
  try {
    const endpoint at = parse_url(url, ".");
    if (!at.file.empty())
      return at.scheme == "sqlite" ? "sqlite:" + at.file.filename().string() : "a file";
    return fmt::format("{}://{}{}{}", at.scheme, at.host,
                       at.port ? fmt::format(":{}", *at.port) : "",
                       at.database.empty() ? "" : "/" + at.database);
  } catch (const failure&) {
    return "as the job file has it";
  }
}

json read_rule(const toml::table& keys, std::size_t place) {
  json form{{"place", place}, {"filters", json::array()}};
  for (const char* key : rule_keys)
    form[key] = as_json(keys.get(key));
  for (const json& step : as_json(keys.get("filters"))) {
    const bool is_shown = is_open_filter(step) && step.dump().find("${") == std::string::npos;
    form["filters"].push_back(is_shown ? step : json{{"kept", form["filters"].size()}});
  }
  return form;
}

json form_of(const job_text& file) {
  json form{{"name", as_json(file.root().get("name"))}, {"stream", {}}, {"rules", json::array()}};
  if (const toml::table* stream = file.find({"stream"});
      stream != nullptr && !stream->contains("files"))
    for (const char* key : stream_keys)
      form["stream"][key] = as_json(stream->get(key));
  form["has_other_input"] = form["stream"].is_null() &&
                            (file.root().contains("stream") || file.root().contains("streams"));
  for (const char* group : groups) {
    form[group] = json::array();
    const json members = as_json(file.find({group}));
    for (const auto& [name, keys] : members.items())
      form[group].push_back(
          {{"name", name}, {"address", address_in(keys.is_object() ? keys.value("url", "") : "")}});
  }
  while (const toml::table* keys = file.find({.group = "tables", .place = form["rules"].size()}))
    form["rules"].push_back(read_rule(*keys, form["rules"].size()));
  return form;
}

void set_changed(job_text& file, const heading& where, std::span<const char* const> keys,
                 const json& old, const json& wanted) {
  for (const char* key : keys)
    if (const json given = filled(wanted, key);
        given != filled(old.is_null() ? json::object() : old, key))
      file.set(where, key, given.is_null() ? std::nullopt : std::optional{as_toml(given)});
}

void apply_stream(job_text& file, const json& old, const json& wanted) {
  if (wanted.is_null()) {
    if (!old.is_null())
      file.remove({"stream"});
    return;
  }
  if (old.is_null())
    file.add({"stream"});
  else if (file.find({"stream"})->contains("properties") &&
           filled(old, "brokers") != filled(wanted, "brokers"))
    refuse("the stream's `properties` may have secrets, so the editor keeps its brokers",
           "change them in a text editor");
  set_changed(file, {"stream"}, stream_keys, old, wanted);
}

/// It may bring its own password, and nothing of this machine's.
void require_harmless(const std::string& url) {
  const endpoint at = parse_url(url, "/job");
  const bool reads_machine = !at.ca_file.empty() || !at.driver.empty() ||
                             (at.scheme.starts_with("postgres") && at.password.empty());
  // Only a bare name is in the job's folder, wherever that is.
  const bool is_path =
      !at.file.empty() &&
      (at.file.parent_path() != "/job" || parse_url(url, "/other").file.parent_path() != "/other");
  if (reads_machine || is_path)
    refuse("the editor takes no URL that names a path, a `ca` or a `driver`, nor one of "
           "PostgreSQL's without its password",
           "add that server in a text editor");
}

void apply_servers(job_text& file, const char* group, const json& old, const json& wanted) {
  for (const json& each : old)
    if (std::ranges::none_of(wanted, [&](const json& kept) {
          return kept.at("name") == each.at("name") && !kept.contains("url");
        }))
      file.remove({group, each.at("name")});
  for (const json& each : wanted) {
    if (!each.contains("url"))
      continue;
    const heading where{group, each.at("name")};
    if (!is_plain_name(where.name) || file.find(where) != nullptr)
      refuse("a server needs a name of its own", plain_name_advice);
    const std::string spelled = as_toml(each.at("url"));
    require_harmless(each.at("url"));
    file.add(where);
    file.set(where, "url", spelled);
  }
}

void apply_filters(job_text& file, const heading& where, const json& wanted) {
  std::vector<std::string> steps;
  for (const json& step : wanted) {
    const toml::node* kept =
        step.contains("kept")
            ? (*file.find(where))["filters"][step.at("kept").get<std::size_t>()].node()
            : nullptr;
    if (kept == nullptr && !is_open_filter(step))
      refuse("the editor has no such filter", "add it in a text editor");
    steps.push_back(kept == nullptr ? as_toml(step) : file.spelling(*kept));
  }
  file.set(where, "filters",
           steps.empty() ? std::nullopt
                         : std::optional{fmt::format("[{}]", fmt::join(steps, ", "))});
}

/// Rules keep their order, and new ones follow.
void apply_rules(job_text& file, const json& old, const json& wanted) {
  if (wanted.size() > most_rules)
    refuse(fmt::format("the editor takes up to {} rules", most_rules), "use globs in `from`");
  std::set<std::size_t> kept;
  std::size_t count = old.size();
  for (const json& each : wanted) {
    const bool is_new = each.value("place", json()).is_null();
    const heading where{.group = "tables",
                        .place = is_new ? count++ : each.at("place").get<std::size_t>()};
    const json before = is_new ? json::object() : old.at(*where.place);
    if (is_new)
      file.add(where);
    set_changed(file, where, rule_keys, before, each);
    if (filled(each, "filters") != filled(before, "filters"))
      apply_filters(file, where, filled(each, "filters"));
    kept.insert(*where.place);
  }
  for (std::size_t place = old.size(); place-- > 0;)
    if (!kept.contains(place))
      file.remove({.group = "tables", .place = place});
}

} // namespace

job_form read_form(const std::string& text) {
  return form_of(job_text{text});
}

std::string apply_form(const std::string& text, const job_form& wanted) {
  job_text file{text};
  const json old = form_of(file);
  try {
    set_changed(file, {}, std::array{"name"}, old, wanted);
    apply_stream(file, old.at("stream"), wanted.at("stream"));
    for (const char* group : groups)
      apply_servers(file, group, old.at(group), wanted.at(group));
    apply_rules(file, old.at("rules"), wanted.at("rules"));
  } catch (const json::exception&) {
    refuse("the request is no form of this job", "load the page again");
  }
  return file.text();
}

std::string find_form_part(const std::string& text, std::size_t line) {
  const job_text file{text};
  const auto has_line = [&](const heading& where) {
    return file.find(where) != nullptr && line >= file.lines_of(where).first &&
           line <= file.lines_of(where).second;
  };
  for (const char* group : groups)
    if (const toml::table* members = file.find({group}))
      for (const auto& [name, keys] : *members)
        if (has_line({group, std::string{name.str()}}))
          return fmt::format("{}.{}", group, name.str());
  for (std::size_t place = 0; file.find({.group = "tables", .place = place}) != nullptr; ++place)
    if (has_line({.group = "tables", .place = place}))
      return fmt::format("rules.{}", place);
  return has_line({"stream"}) ? "stream" : "";
}

} // namespace penstock
