#pragma once

#include "tests/rig/database.hpp"

#include <fmt/core.h>

namespace penstock::test {

/// A whole PostgreSQL database, for what schemas would share: extensions, and the rights to
/// Penstock's own tables. With it comes a user of the same name, who has no rights.
class postgresql_site {
public:
  /// It has all that a connection string must escape.
  static constexpr const char* password = R"(Marker7f3a9c ;={'\}})";
  static constexpr const char* password_in_url = "Marker7f3a9c%20%3B%3D%7B%27%5C%7D%7D";

  explicit postgresql_site(const std::string& engine, const std::string& encoding = "UTF8")
      : administrator_{engine} {
    administrator_.run(fmt::format("CREATE DATABASE {} TEMPLATE template0 LOCALE 'C' ENCODING {}",
                                   name(), encoding));
    administrator_.run(fmt::format("CREATE USER {} PASSWORD $${}$$", name(), password));
  }
  postgresql_site(const postgresql_site&) = delete;
  postgresql_site& operator=(const postgresql_site&) = delete;
  ~postgresql_site() {
    administrator_.run("DROP DATABASE " + name() + " WITH (FORCE)");
    administrator_.run("DROP OWNED BY " + name());
    administrator_.run("DROP USER " + name());
  }

  [[nodiscard]] const std::string& name() const { return administrator_.name(); }

  /// The administrator's.
  [[nodiscard]] std::string url() const {
    const endpoint server = administrator_.address();
    return url_for(server.user + ":" + server.password, server.host, "tls=off");
  }

  [[nodiscard]] std::string user_url(const std::string& host = "127.0.0.1",
                                     const std::string& options = "tls=off") const {
    return url_for(name() + ":" + password_in_url, host, options);
  }

private:
  [[nodiscard]] std::string url_for(const std::string& account, const std::string& host,
                                    const std::string& options) const {
    const endpoint server = administrator_.address();
    return fmt::format("postgresql://{}@{}:{}/{}?{}{}", account, host, server.port.value(), name(),
                       options, server.driver.empty() ? "" : "&driver=PostgreSQL%20ANSI");
  }

  database administrator_;
};

} // namespace penstock::test
