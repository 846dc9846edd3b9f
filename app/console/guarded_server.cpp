#include "app/console/guarded_server.hpp"

#include <poll.h>
#include <sys/socket.h>
#include <unistd.h>

#include <array>
#include <chrono>
#include <string_view>

namespace penstock {
namespace {

using std::chrono::steady_clock;

constexpr std::chrono::seconds patience_for_headers{10};
constexpr std::chrono::seconds patience_for_hang_up{1};
using header_room = std::array<char, std::size_t{32} << 10U>;

/// Also true once the client has hung up.
bool await_bytes(int client, int count, steady_clock::time_point deadline) {
  setsockopt(client, SOL_SOCKET, SO_RCVLOWAT, &count, sizeof count);
  const auto left = std::chrono::ceil<std::chrono::milliseconds>(deadline - steady_clock::now());
  pollfd wanted{.fd = client, .events = POLLIN};
  const bool has_news = left.count() > 0 && poll(&wanted, 1, static_cast<int>(left.count())) > 0;
  const int usual = 1;
  setsockopt(client, SOL_SOCKET, SO_RCVLOWAT, &usual, sizeof usual);
  return has_news;
}

/// It leaves them to be read.
bool await_headers(int client) {
  const auto deadline = steady_clock::now() + patience_for_headers;
  header_room room{};
  for (ssize_t had = 0; had < std::ssize(room);) {
    if (!await_bytes(client, static_cast<int>(had) + 1, deadline))
      return false;
    const ssize_t has = recv(client, room.data(), room.size(), MSG_PEEK | MSG_DONTWAIT);
    if (has <= had)
      return false;
    if (std::string_view{room.data(), static_cast<std::size_t>(has)}.find("\r\n\r\n") !=
        std::string_view::npos)
      return true;
    had = has;
  }
  return false;
}

/// Closing with a refused request's body unread would reset the connection, and lose the refusal.
void hang_up(int client) {
  shutdown(client, SHUT_WR);
  const auto deadline = steady_clock::now() + patience_for_hang_up;
  header_room unused{};
  while (await_bytes(client, 1, deadline) &&
         recv(client, unused.data(), unused.size(), MSG_DONTWAIT) > 0) {
  }
  close(client);
}

} // namespace

// Later releases of the library take the addresses too, which nothing here looks at.
template <class Stream>
bool guarded_server::serve(Stream& stream) {
  bool is_closed = false;
  if constexpr (requires { process_request(stream, true, is_closed, nullptr); })
    return process_request(stream, true, is_closed, nullptr);
  else
    return process_request(stream, "", 0, "", 0, true, is_closed, nullptr);
}

bool guarded_server::process_and_close_socket(socket_t client) {
  const bool is_served =
      await_headers(client) &&
      httplib::detail::process_client_socket(
          client, read_timeout_sec_, read_timeout_usec_, write_timeout_sec_, write_timeout_usec_,
          [this](httplib::Stream& stream) { return serve(stream); });
  hang_up(client);
  return is_served;
}

} // namespace penstock
