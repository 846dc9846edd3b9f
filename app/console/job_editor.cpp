#include "app/console/job_editor.hpp"

#include "app/preflight.hpp"
#include "config/job_file.hpp"
#include "config/job_form.hpp"
#include "config/output_file.hpp"
#include "connectors/tokens.hpp"
#include "core/text.hpp"

#include <fmt/core.h>
#include <nlohmann/json.hpp>
#include <openssl/sha.h>

namespace penstock {
namespace {

/// Keyed, so that no guess at a password in the file can be tested against it.
std::string revision_of(const std::string& text) {
  static const std::string key = std::to_string(draw_token()) + std::to_string(draw_token());
  const std::string keyed = key + text;
  std::string digest(SHA256_DIGEST_LENGTH, '\0');
  SHA256(reinterpret_cast<const unsigned char*>(keyed.data()), keyed.size(),
         reinterpret_cast<unsigned char*>(digest.data()));
  return to_hex(digest);
}

void locate_problems(json& result, const std::filesystem::path& file, const std::string& text) {
  const std::string start = file.string() + ":";
  for (json& problem : result["problems"]) {
    const std::string where = problem.at("where");
    const auto line = where.starts_with(start)
                          ? parse_number<std::size_t>(where.substr(
                                start.size(), where.find(':', start.size()) - start.size()))
                          : std::nullopt;
    problem["part"] = line ? find_form_part(text, *line) : "";
  }
}

void fill_blank(json& keys, const char* key, const json& with) {
  if (const json given = keys.value(key, json()); given.empty() || given == json(""))
    keys[key] = with;
}

} // namespace

std::string job_editor::text() const {
  return std::filesystem::exists(file_) ? read_small_file(file_) : "";
}

json job_editor::load() const {
  const std::string now = text();
  return {{"file", file_.string()},
          {"running", is_running_},
          {"revision", revision_of(now)},
          {"form", read_form(now)}};
}

std::string job_editor::draft(const json& request) const {
  const std::string now = text();
  if (request.at("revision") != revision_of(now))
    throw failure{{file_.string(),
                   "the file has changed since the editor read it, or the console has restarted",
                   "it is left as it is", "load the page again"}};
  return apply_form(now, request.at("form"));
}

json job_editor::discover(const json& request) const {
  json completed = request;
  json& form = completed.at("form");
  fill_blank(form, "name", "draft");
  if (json& stream = form.at("stream"); !stream.is_null()) {
    fill_blank(stream, "topics", {"*"});
    fill_blank(stream, "format", "debezium");
  }
  form["rules"] = json::array({{{"from", "*.*"}}});
  return try_out(completed, {"discover"});
}

json job_editor::try_out(const json& request, const std::vector<std::string>& words,
                         const std::vector<std::string>& options) const {
  const std::string wanted = draft(request);
  json result = run_({.job_file = file_, .text = wanted}, words, options);
  locate_problems(result, file_, wanted);
  return result;
}

json job_editor::save(const json& request) {
  const std::scoped_lock guard{saving_};
  json result = try_out(request, {"check"});
  const std::string wanted = draft(request);
  // A job that is yet to start may still lack its tables.
  const bool may_save = result.at("exit_status") == 0 ||
                        (!is_running_ && preflight{{.job_file = file_, .text = wanted}}.passed());
  result["saved"] = may_save;
  if (!may_save)
    return result;
  if (const std::string old = text(); old != wanted) {
    if (!old.empty())
      replace_file(file_.string() + ".bak", old);
    replace_file(file_, wanted);
  }
  result.update(load());
  return result;
}

} // namespace penstock
