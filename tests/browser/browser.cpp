#include "tests/browser/browser.hpp"

#include <absl/strings/escaping.h>
#include <fmt/core.h>
#include <unistd.h>

#include <fstream>
#include <stdexcept>

namespace penstock::test {
namespace {

constexpr int wide = 1200;
constexpr int narrow = 390;
constexpr int usual_height = 800;

constexpr const char* find_by_path =
    "const found = document.evaluate(arguments[0], document, null, "
    "XPathResult.FIRST_ORDERED_NODE_TYPE).singleNodeValue;";

lines chromium_flags(const std::filesystem::path& profile) {
  lines flags{"--headless",
              "--disable-gpu",
              "--disable-quic",
              "--no-first-run",
              "--disable-background-networking",
              "--disable-component-update",
              "--disable-sync",
              "--disable-dev-shm-usage",
              "--hide-scrollbars",
              "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
              "--remote-debugging-pipe", // So it ends with its driver.
              "--user-data-dir=" + profile.string()};
  if (geteuid() == 0) // As root it does not start otherwise.
    flags.emplace_back("--no-sandbox");
  return flags;
}

} // namespace

bool has_browser() {
  return tool("chromium") && tool("chromedriver");
}

browser::browser() {
  start_driver();
  const json options{{"binary", tool("chromium").value()},
                     {"args", chromium_flags(profile_.path() / "profile")}};
  const json wanted{{"goog:chromeOptions", options}, {"unhandledPromptBehavior", "ignore"}};
  session_ +=
      "/" +
      order("", {{"capabilities", {{"alwaysMatch", wanted}}}}).at("sessionId").get<std::string>();
  resize(wide, usual_height);
}

browser::~browser() {
  exchange(port_, "DELETE", session_);
}

/// It ends if the port that it got for IPv6 is taken for IPv4.
void browser::start_driver() {
  const std::string label = "started successfully on port ";
  const auto is_up = [&] {
    const std::string log = driver_->log();
    return log.find('\n', log.find(label)) != std::string::npos;
  };
  for (int tries = 0; tries < 5; ++tries) {
    driver_ = std::make_unique<process>(lines{"-c", "exec chromedriver --port=0 >&2"}, lines{},
                                        "/bin/sh");
    if (eventually([&] { return is_up() || driver_->has_ended(); }) && is_up()) {
      port_ = std::stoi(driver_->log().substr(driver_->log().find(label) + label.size()));
      return;
    }
  }
  throw std::runtime_error{"ChromeDriver did not start: " + driver_->log()};
}

reply browser::attempt(const std::string& path, const json& body) const {
  return exchange(port_, "POST", session_ + path, {}, body.dump());
}

json browser::order(const std::string& path, const json& body) {
  const reply answer = attempt(path, body);
  if (answer.status != 200)
    throw std::runtime_error{fmt::format("WebDriver refused {}: {}", path, answer.body)};
  return json::parse(answer.body).at("value");
}

json browser::evaluate(const std::string& script, const json& arguments) {
  return order("/execute/sync", {{"script", script}, {"args", arguments}});
}

std::optional<std::string> browser::find(const std::string& path) {
  const json found = evaluate(std::string{find_by_path} + R"(
      const box = found?.closest("select") ?? found;
      if (!box?.checkVisibility() || found.disabled) return null;
      box.scrollIntoView({ block: "center" });
      return found;)",
                              json::array({path}));
  if (found.is_null())
    return std::nullopt;
  return "/element/" + found.front().get<std::string>();
}

std::string browser::text_of(const std::string& path) {
  return evaluate(std::string{find_by_path} + "return found?.innerText ?? '';",
                  json::array({path}));
}

void browser::await(const std::string& what, const std::function<bool()>& condition) {
  if (!eventually(condition))
    throw std::runtime_error{
        fmt::format("waited in vain for {}; the page says:\n{}", what, text_of("//body"))};
}

void browser::open(const std::string& url) {
  order("/url", {{"url", url}});
}

void browser::sign_in(const served& console, const std::string& page) {
  open(console.url() + page);
  type("Token", console.token);
  press("Open");
}

// The page may replace an element between finding and clicking it.
void browser::click(const std::string& path) {
  await(path, [&] {
    const auto found = find(path);
    return found && attempt(*found + "/click", json::object()).status == 200;
  });
}

void browser::press(const std::string& words, const std::string& within) {
  click(fmt::format("{}//*[self::button or self::a][. = '{}']", within, words));
}

void browser::type(const std::string& label, const std::string& text, const std::string& within) {
  const std::string path = fmt::format("{}//label[starts-with(., '{}')]/input", within, label);
  await(path, [&] {
    const auto found = find(path);
    return found && attempt(*found + "/clear", json::object()).status == 200 &&
           (text.empty() || attempt(*found + "/value", {{"text", text}}).status == 200);
  });
}

void browser::choose(const std::string& label, const std::string& choice) {
  click(fmt::format("//label[starts-with(., '{}')]//option[. = '{}']", label, choice));
}

void browser::answer_question(bool agrees) {
  await("a question", [&] {
    return attempt(agrees ? "/alert/accept" : "/alert/dismiss", json::object()).status == 200;
  });
}

void browser::await_text(const std::string& part, const std::string& path) {
  await(fmt::format("`{}` in {}", part, path),
        [&] { return text_of(path).find(part) != std::string::npos; });
}

void browser::await_figure(const std::string& id, const std::string& figure) {
  await(fmt::format("{} to be {}", id, figure),
        [&] { return text_of(fmt::format("//*[@id = '{}']", id)) == figure; });
}

void browser::resize(int width, int height) {
  order("/goog/cdp/execute",
        {{"cmd", "Emulation.setDeviceMetricsOverride"},
         {"params",
          {{"width", width}, {"height", height}, {"deviceScaleFactor", 1}, {"mobile", false}}}});
}

bool browser::fits(const std::string& name) {
  bool is_within = true;
  for (const int width : {narrow, wide}) {
    resize(width, usual_height);
    await("the new width", [&] { return evaluate("return innerWidth;") == width; });
    is_within = is_within && evaluate("return document.documentElement.scrollWidth;") <= width;
    if (const auto folder = variable("PENSTOCK_SCREENSHOTS")) {
      resize(width, evaluate("return document.documentElement.scrollHeight;"));
      const json shot = json::parse(exchange(port_, "GET", session_ + "/screenshot").body);
      std::string picture;
      absl::Base64Unescape(shot.at("value").get<std::string>(), &picture);
      std::ofstream{fmt::format("{}/{}-{}.png", *folder, name, width), std::ios::binary} << picture;
    }
  }
  resize(wide, usual_height);
  return is_within;
}

} // namespace penstock::test
