#include "app/console/web_files.hpp"
#include "app/replay/review.hpp"
#include "core/text.hpp"

#include <absl/strings/str_replace.h>
#include <fmt/core.h>
#include <nlohmann/json.hpp>
#include <openssl/sha.h>

namespace penstock {
namespace {

std::string_view web_text(std::string_view name) {
  const auto files = web_files();
  return std::ranges::find(files, name, &web_file::name)->contents;
}

/// The console's own modules, as one.
std::string script_for(std::string_view view) {
  constexpr std::string_view end_of_imports = "from \"./dom.js\";";
  const std::string_view own = web_text("replay.js");
  return fmt::format("{}{}\nfill(byId(\"page\"), ...{}(JSON.parse(byId(\"data\").textContent)));\n",
                     web_text("dom.js"),
                     own.substr(own.find(end_of_imports) + end_of_imports.size()), view);
}

std::string digest_of(const std::string& text) {
  std::array<unsigned char, SHA256_DIGEST_LENGTH> digest{};
  SHA256(reinterpret_cast<const unsigned char*>(text.data()), text.size(), digest.data());
  return to_base64({reinterpret_cast<const char*>(digest.data()), digest.size()});
}

} // namespace

std::string replay_page(const json& result, std::string_view view) {
  const std::string script = script_for(view);
  return fmt::format(R"(<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'; script-src 'sha256-{}'">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>Penstock: replay</title>
<style>{}</style>
<main id="page"><noscript>This page needs JavaScript. The same figures come with --csv.</noscript></main>
<script type="application/json" id="data">{}</script>
<script type="module">{}</script>
</html>
)",
                     digest_of(script), web_text("console.css"),
                     absl::StrReplaceAll(to_text(result), {{"<", "\\u003c"}}), script);
}

} // namespace penstock
