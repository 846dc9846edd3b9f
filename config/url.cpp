#include "config/url.hpp"

#include "core/text.hpp"

#include <absl/strings/str_replace.h>
#include <netinet/in.h>
#include <uriparser/Uri.h>

#include <algorithm>
#include <map>
#include <memory>

namespace penstock {
namespace {

// A misplaced delimiter moves a piece of the password into any other part, so none is quoted.
[[noreturn]] void refuse(const std::string& what, std::string fix) {
  throw failure{{.what = "the URL " + what, .fix = std::move(fix)}};
}

[[noreturn]] void refuse_form() {
  refuse("is malformed",
         "write mysql://USER:PASSWORD@HOST:PORT or sqlite:FILE; give a password with punctuation "
         "as ${VARIABLE}, in `password_file`, or percent-encoded");
}

std::string_view text_of(const UriTextRangeA& range) {
  return {range.first, range.afterLast};
}

std::string percent_decoded(std::string_view encoded) {
  std::string text{encoded};
  const char* end = uriUnescapeInPlaceExA(text.data(), URI_FALSE, URI_BR_DONT_TOUCH);
  text.resize(static_cast<std::size_t>(end - text.data()));
  return text;
}

std::filesystem::path resolved(const std::filesystem::path& folder, const std::string& name) {
  return std::filesystem::absolute(folder / name).lexically_normal();
}

/// People write file names as they are, with spaces and letters that a URL may not have.
std::filesystem::path database_file(std::string_view name, const std::filesystem::path& folder) {
  if (name.starts_with("///"))
    name.remove_prefix(2);
  if (name.empty() || name.starts_with("//") || name.ends_with('/'))
    refuse("names no file", "write sqlite:FILE, or sqlite:///FILE for an absolute path");
  if (name.find('?') != std::string_view::npos)
    refuse("has options, and a file takes none", "remove them; in a file's name, write ? as %3F");
  if (name == ":memory:")
    refuse("names a database that would vanish with the process", "write sqlite:FILE");
  return resolved(folder, percent_decoded(name));
}

bool is_loopback(const UriUriA& parts) {
  if (const UriIp4* address = parts.hostData.ip4)
    return address->data[0] == IN_LOOPBACKNET;
  if (const UriIp6* address = parts.hostData.ip6)
    return std::ranges::equal(address->data, in6addr_loopback.s6_addr);
  return equal_ignoring_case(text_of(parts.hostText), "localhost");
}

std::map<std::string, std::string> options_of(const UriUriA& parts) {
  std::map<std::string, std::string> options;
  if (text_of(parts.query).empty())
    return options;
  UriQueryListA* list = nullptr;
  if (uriDissectQueryMallocExA(&list, nullptr, parts.query.first, parts.query.afterLast, URI_FALSE,
                               URI_BR_DONT_TOUCH) != URI_SUCCESS)
    refuse_form();
  const std::unique_ptr<UriQueryListA, decltype(&uriFreeQueryListA)> owner{list, uriFreeQueryListA};
  for (const UriQueryListA* item = list; item != nullptr; item = item->next)
    if (!options.emplace(ascii_lower(item->key), item->value == nullptr ? "" : item->value).second)
      refuse("gives an option twice", "keep one of the two");
  return options;
}

/// Such a server has databases that no connection can cross.
bool needs_database(const endpoint& server) {
  return server.scheme == "postgresql" || server.scheme == "postgres" || server.scheme == "oracle";
}

void read_database(const UriUriA& parts, endpoint& server) {
  if (parts.pathHead != nullptr)
    server.database = percent_decoded(text_of(parts.pathHead->text));
  if (!needs_database(server) && (parts.pathHead != parts.pathTail || !server.database.empty()))
    refuse("names a database", "remove the path; `from` and `to` in [[tables]] name the databases, "
                               "or --database for `init`");
  if (needs_database(server) && (parts.pathHead != parts.pathTail || server.database.empty()))
    refuse("needs the name of one database after the host",
           "write postgresql://USER@HOST:PORT/DATABASE or oracle://USER@HOST:PORT/SERVICE; `from` "
           "and `to` in [[tables]] name the schemas");
}

/// OceanBase's users are called user@tenant#cluster, and people paste them as they are.
std::string with_user_encoded(std::string_view url) {
  const auto host = url.rfind('@');
  const auto end = std::min(url.find(':', url.find(':') + 1), host);
  if (host == std::string_view::npos)
    return std::string{url};
  return absl::StrReplaceAll(std::string{url.substr(0, end)}, {{"@", "%40"}, {"#", "%23"}})
      .append(url.substr(end));
}

void read_security(const UriUriA& parts, const std::filesystem::path& folder, endpoint& server) {
  auto options = options_of(parts);
  const auto tls = options.extract("tls");
  const auto authority = options.extract("ca");
  if (const auto driver = options.find("driver"); driver != options.end() && needs_database(server))
    server.driver = options.extract(driver).mapped();
  if (!options.empty())
    refuse("has an unknown option",
           needs_database(server) ? "keep only tls=verify or tls=off, ca=FILE, and driver=NAME"
                                  : "keep only tls=verify or tls=off, and ca=FILE");

  const std::string choices = "?tls=verify to encrypt and check the server's certificate, or "
                              "?tls=off for clear text";
  if (!tls && !is_loopback(parts))
    refuse("leads to another machine and does not say whether to use TLS", "add " + choices);
  server.tls = tls && equal_ignoring_case(tls.mapped(), "verify");
  if (tls && !server.tls && !equal_ignoring_case(tls.mapped(), "off"))
    refuse("has an unknown value for tls", "write " + choices);

  if (!authority)
    return;
  if (!server.tls || authority.mapped().empty())
    refuse("has a ca option that would not be used", "write ?tls=verify&ca=FILE, or remove ca");
  server.ca_file = resolved(folder, authority.mapped());
}

void read_address(const UriUriA& parts, endpoint& server) {
  server.host = text_of(parts.hostText);
  if (const std::string_view port = text_of(parts.portText); !port.empty()) {
    server.port = parse_number<std::uint16_t>(port);
    if (server.port.value_or(0) == 0)
      refuse("has a port that does not exist", "give a port from 1 to 65535");
  }
  const std::string_view account = text_of(parts.userInfo);
  const auto colon = account.find(':');
  server.user = percent_decoded(account.substr(0, colon));
  if (colon != std::string_view::npos)
    server.password = percent_decoded(account.substr(colon + 1));
}

} // namespace

endpoint parse_url(std::string_view url, const std::filesystem::path& folder) {
  const auto colon = url.find(':');
  if (colon == std::string_view::npos)
    refuse_form();
  endpoint result{.scheme = ascii_lower(url.substr(0, colon))};
  // With @ or ?, it is rather a server's URL that lacks its slashes, and may have a password.
  const std::string_view rest = url.substr(colon + 1);
  const bool has_no_host =
      rest.starts_with("///") ||
      (!rest.starts_with("//") && rest.find_first_of("@?") == std::string_view::npos);
  if (result.scheme == "sqlite" || has_no_host) {
    result.file = database_file(rest, folder);
    return result;
  }

  const std::string encoded =
      result.scheme == "oceanbase" ? with_user_encoded(url) : std::string{url};
  UriUriA parts{};
  if (uriParseSingleUriExA(&parts, encoded.data(), encoded.data() + encoded.size(), nullptr) !=
      URI_SUCCESS)
    refuse_form();
  const std::unique_ptr<UriUriA, decltype(&uriFreeUriMembersA)> owner{&parts, uriFreeUriMembersA};

  // With a bare / or ? in it, a password that starts with digits passes for a port.
  const bool account_cut_short =
      parts.userInfo.first == nullptr && url.find('@') != std::string_view::npos;
  if (account_cut_short || text_of(parts.hostText).empty() || parts.fragment.first != nullptr)
    refuse_form();
  read_database(parts, result);
  read_address(parts, result);
  read_security(parts, folder, result);
  return result;
}

} // namespace penstock
