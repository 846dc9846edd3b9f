#include "connectors/kafka/security.hpp"

#include "core/text.hpp"

#include <absl/strings/ascii.h>
#include <absl/strings/str_split.h>
#include <fmt/core.h>

#include <algorithm>
#include <ranges>

namespace penstock::kafka {
namespace {

std::string setting_of(const stream_config& stream, const std::string& name) {
  const auto found = stream.properties.find(name);
  return found == stream.properties.end() ? "" : ascii_lower(found->second);
}

bool is_local(absl::string_view broker) {
  const std::string address{absl::StripAsciiWhitespace(broker)};
  return address.starts_with("127.") || address.starts_with("localhost:") ||
         address.starts_with("[::1]");
}

} // namespace

std::vector<diagnostic> check_security(const stream_config& stream) {
  std::vector<diagnostic> problems;
  const auto report = [&](severity level, std::string what, std::string effect, std::string fix) {
    problems.push_back(
        {stream.location, std::move(what), std::move(effect), std::move(fix), level});
  };
  const std::string protocol = setting_of(stream, "security.protocol");
  const auto check_unused = [&](std::string_view family, const char* effect) {
    const auto is_of_family = [&](const std::string& name) {
      return name.starts_with(fmt::format("{}.", family));
    };
    if (protocol.find(family) == std::string::npos &&
        std::ranges::any_of(std::views::keys(stream.properties), is_of_family))
      report(protocol.empty() ? severity::error : severity::warning,
             fmt::format("`properties` has {}.* settings, and security.protocol does not use them",
                         family),
             effect, R"(set "security.protocol" to "ssl" or "sasl_ssl", or remove them)");
  };
  check_unused("ssl", "the connection would be clear text");
  check_unused("sasl", "the client would not log in");
  const std::vector<absl::string_view> brokers = absl::StrSplit(stream.brokers, ',');
  if (protocol.empty() && problems.empty() && !std::ranges::all_of(brokers, is_local))
    report(severity::warning,
           "the brokers are on another machine, and `properties` has no security.protocol",
           "rows cross the network in clear text",
           R"(set "security.protocol" to "ssl" or "sasl_ssl"; or to "plaintext" if that is meant)");
  const std::string verifies = setting_of(stream, "enable.ssl.certificate.verification");
  if (verifies.starts_with('f') || verifies == "0" ||
      setting_of(stream, "ssl.endpoint.identification.algorithm") == "none")
    report(severity::warning, "`properties` turns off a check of the brokers' certificates",
           "another server could pose as a broker", "remove that, and give \"ssl.ca.location\"");
  return problems;
}

} // namespace penstock::kafka
