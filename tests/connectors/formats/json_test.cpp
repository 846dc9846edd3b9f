#include "connectors/formats/json.hpp"

#include "core/diagnostic.hpp"
#include "tests/support/catch.hpp"

#include <fmt/core.h>

namespace penstock::test {
namespace {

std::string outline(json_value given) { // NOLINT(misc-no-recursion)
  std::string text =
      fmt::format("{}:{}:{}(", given.name(), static_cast<int>(given.kind()), given.text());
  for (const json_value part : given)
    text += outline(part);
  return text + ")";
}

std::string read_with(json_parser& parser, const std::string& text) {
  try {
    return outline(parser.parse(text, "schema"));
  } catch (const failure&) {
    return "refused";
  }
}

TEST_CASE("text is the same with and without an escape elsewhere in the message") {
  json_parser parser;
  for (const std::string other : {"", R"(\n)"}) {
    const auto [plain, empty] =
        parser.parse(R"({"é" : "a b" , "":"", "other":")" + other + R"("})").pick("é", "");
    CHECK(plain.text() == "a b");
    CHECK(empty.is(json_kind::text));
    CHECK(empty.text().empty());
  }
}

TEST_CASE("a message reads the same whichever messages came before it") {
  std::vector<std::string> messages;
  for (const std::string head : {R"({"schema":{"a":[1]},)", R"({"schema":{"a":[2]},)",
                                 R"({"sch\u0065ma":{"a":"\""},)", R"({"schema":{} ,)"})
    for (const std::string& rest : std::vector<std::string>{
             R"("payload":{"v":1}})", R"("pay\u006coad":"\n"})", R"( "payload":2})", "}", "",
             R"("schema":{"b":3}})", R"("payload":1}})", R"("payload":[)",
             R"("payload":")" + std::string(5000, 'x') + R"("})"})
      messages.push_back(head + rest);

  for (const std::string& earlier : messages) {
    for (const std::string& later : messages) {
      CAPTURE(earlier.substr(0, 60), later.substr(0, 60));
      json_parser fresh;
      json_parser used;
      const std::string expected = read_with(fresh, later);
      read_with(used, earlier);
      REQUIRE(read_with(used, later) == expected);
      REQUIRE(read_with(used, later) == expected);
    }
  }
}

} // namespace
} // namespace penstock::test
