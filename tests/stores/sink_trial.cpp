#include "tests/stores/sink_trial.hpp"

#include "config/url.hpp"
#include "connectors/registry.hpp"
#include "tests/rig/messages.hpp"

#include <absl/strings/str_split.h>
#include <fmt/core.h>

#include <algorithm>

namespace penstock::test {
namespace {

std::string as_text(json image) {
  for (json& cell : image)
    if (cell.is_number())
      cell = cell.dump();
  return image.dump();
}

std::string message(const source_table& of, const std::string& type, const json& image,
                    const std::string& extra = "") {
  return canal(
      type, of.name, as_text(image),
      fmt::format(R"("pkNames":["{}"],"mysqlType":{},{})", of.key, of.types.dump(), extra));
}

} // namespace

std::string source_table::insert(const json& image) const {
  return message(*this, "INSERT", image);
}

std::string source_table::update(const json& image, const json& old) const {
  return message(*this, "UPDATE", image, R"("old":[)" + as_text(old) + "],");
}

std::string source_table::erase(const json& image) const {
  return message(*this, "DELETE", image);
}

const source_table entries{
    "entries", "code", {{"code", "varchar(64)"}, {"word", "varchar(64)"}, {"note", "varchar(64)"}}};

json entry(const std::string& code, const json& word, const json& note) {
  return {{"code", code}, {"word", word}, {"note", note}};
}

json listed(std::vector<json> rows) {
  std::ranges::sort(rows, {}, [](const json& each) { return each.dump(); });
  return rows;
}

sink_trial::sink_trial(const std::string& kind) : target{make_sink(kind)} {
  for (const char* file : {"p0", "p1", "p2"})
    folder_.write(file, "");
}

std::string sink_trial::rule_for(const source_table& from, const std::string& more) const {
  return fmt::format("[[tables]]\nfrom = 'shop.{0}'\nto = '{1}.{1}'\n{2}\n", from.name, name, more);
}

void sink_trial::send(int partition, const std::string& message) {
  folder_.append(fmt::format("p{}", partition), message + "\n");
  ++sent_;
}

std::unique_ptr<process> sink_trial::start(const std::string& command, const std::string& options) {
  lines arguments = absl::StrSplit(command, ' ');
  arguments.push_back(folder_.write(
      unique_name() + ".toml",
      fmt::format("name = '{}'\n[stream]\nformat = 'canal'\n{}\n[targets.new]\nurl = '{}'\n{}\n{}",
                  name, stream, url, keys, rules)));
  for (const auto word : absl::StrSplit(options, ' ', absl::SkipEmpty{}))
    arguments.emplace_back(word);
  return std::make_unique<process>(arguments, variables);
}

ending sink_trial::command(const std::string& command, const std::string& options) {
  return start(command, options)->finish();
}

json sink_trial::succeed(const std::string& command, const std::string& options, int status) {
  const ending end = start(command, options + " --json")->finish();
  if (end.status != status)
    throw std::runtime_error{fmt::format("`{} {}` ended with {}, not {}:\n{}{}", command, options,
                                         end.status, status, end.out, end.err)};
  return json::parse(end.out);
}

json sink_trial::held() {
  return json::parse(command("held list", "--json").out).at("rows");
}

bool sink_trial::has_caught_up() const {
  const auto opened = open_target(parse_url(target->url, folder_.path()), name);
  std::int64_t total = 0;
  if (opened->is_prepared())
    for (const auto& [partition, point] : opened->store().read_checkpoints())
      total += point.resume_at.offset;
  return total == sent_;
}

void sink_trial::go_direct() {
  url = target->url;
  keys = target->keys;
}

} // namespace penstock::test
