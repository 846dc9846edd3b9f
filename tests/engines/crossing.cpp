#include "tests/engines/crossing.hpp"

#include "tests/support/catch.hpp"

#include <absl/strings/str_split.h>
#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <algorithm>

namespace penstock::test {
namespace {

using json = nlohmann::ordered_json;

std::string name_row(const json& entry) {
  const auto table = entry.at("table").get<std::string>();
  std::string text = table.substr(table.find('.') + 1);
  for (const json& part : entry.at("key"))
    text += " " + part.get<std::string>();
  return text;
}

} // namespace

void load(database& into, const std::string& file) {
  const std::string script = read_file(std::filesystem::path{PENSTOCK_ENGINES_DIR} / file);
  for (const auto statement : absl::StrSplit(script, ";\n", absl::SkipWhitespace{}))
    into.run(std::string{statement});
}

lines columns_of(database& in, const std::string& table) {
  return in.run(fmt::format(
      "SELECT {} FROM information_schema.columns WHERE table_schema = '{}' AND table_name = '{}' "
      "AND column_name <> 'id' AND COALESCE(generation_expression, '') = '' "
      "ORDER BY ordinal_position",
      in.is_postgresql() ? "quote_ident(column_name)" : "CONCAT('`', column_name, '`')", in.name(),
      table));
}

crossing::crossing(database& source, const std::string& engine, std::string rule)
    : trial{engine, {}}, source_{&source} {
  settings = fmt::format("[verify]\nsettle = '100ms'\n[sources.old]\nurl = '{}'", source.url());
  input.clear();
  from = source.name() + ".*";
  lanes = 2;
  rules = std::move(rule);
}

ending crossing::expect(int status, const std::string& name, const std::string& options) {
  ending done = command(name, options);
  CAPTURE(name, options, done.out, done.err);
  REQUIRE(done.status == status);
  return done;
}

std::string crossing::create() {
  const ending done = expect(0, "schema create", "--apply");
  expect(0, "schema diff");
  return done.err;
}

void crossing::follow(const debezium& feed) {
  feed_ = &feed;
  format = "debezium";
  input = feed.input();
  node_ = start();
  catch_up();
  const ending copied = command("copy", "--replace");
  CAPTURE(copied.err);
  REQUIRE(copied.status <= 1); // Rows may be held.
}

void crossing::catch_up() {
  // Lanes commit apart, so only the checkpoint shows that all before the fence is applied.
  const std::string query = "SELECT n FROM fence";
  static int fences = 0;
  const lines fence{std::to_string(++fences)};
  source_->run("UPDATE fence SET n = " + fence[0]);
  const bool has_arrived = eventually([&] {
    return node_->has_ended() ||
           (target.run(query) == fence && checkpointed() == feed_->published());
  });
  CAPTURE(log(), feed_->status());
  REQUIRE((has_arrived && !node_->has_ended()));
}

lines crossing::differences() {
  const ending done = command("verify", "--json");
  CAPTURE(done.out, done.err);
  const json result = json::parse(done.out);
  lines found;
  for (const json& each : result.at("differences")) {
    found.push_back(name_row(each) + " " + each.at("kind").get<std::string>());
    for (const json& name : each.value("columns", json::array()))
      found.back() += " " + name.get<std::string>();
  }
  CHECK(done.status == (found.empty() ? 0 : 1));
  std::ranges::sort(found);
  return found;
}

lines crossing::held() {
  const json result = json::parse(command("held list", "--json").out);
  lines found;
  for (const json& each : result.at("rows"))
    found.push_back(name_row(each) + ": " + each.at("detail").get<std::string>());
  std::ranges::sort(found);
  return found;
}

} // namespace penstock::test
