#pragma once

#include "tests/browser/http.hpp"

namespace penstock::test {

/// Whether Chromium and ChromeDriver are on the PATH. If not, as `tool`.
[[nodiscard]] bool has_browser();

/// Headless Chromium, through WebDriver. Elements are named by XPath, and each action waits until
/// its element is there and takes it. What never succeeds is thrown, with the page's text.
class browser {
public:
  browser();
  browser(const browser&) = delete;
  browser& operator=(const browser&) = delete;
  ~browser();

  void open(const std::string& url);
  void sign_in(const served& console, const std::string& page = "");
  void click(const std::string& path);
  /// The button or the link with these words.
  void press(const std::string& words, const std::string& within = "");
  /// In place of what the field with this label has.
  void type(const std::string& label, const std::string& text, const std::string& within = "");
  void choose(const std::string& label, const std::string& choice);
  void answer_question(bool agrees);

  /// Wait until the element's text has this in it, or is just this.
  void await_text(const std::string& part, const std::string& path = "//body");
  void await_figure(const std::string& id, const std::string& figure);
  /// The body of a function, which gives its result.
  json evaluate(const std::string& script, const json& arguments = json::array());

  /// Whether the page needs no scrolling sideways, on a desk's screen and on a phone's. If
  /// PENSTOCK_SCREENSHOTS names a folder, both are saved there.
  [[nodiscard]] bool fits(const std::string& name);

private:
  void start_driver();
  [[nodiscard]] reply attempt(const std::string& path, const json& body) const;
  json order(const std::string& path, const json& body);
  /// Nothing unless it is there, and can be seen.
  std::optional<std::string> find(const std::string& path);
  std::string text_of(const std::string& path);
  void await(const std::string& what, const std::function<bool()>& condition);
  void resize(int width, int height);

  scratch_folder profile_;
  std::unique_ptr<process> driver_;
  int port_ = 0;
  std::string session_ = "/session";
};

} // namespace penstock::test
