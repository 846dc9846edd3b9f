#include "tests/rig/relay.hpp"

#include <absl/strings/str_replace.h>
#include <arpa/inet.h>
#include <fmt/core.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <sys/socket.h>
#include <unistd.h>

#include <array>
#include <deque>
#include <list>
#include <system_error>

namespace penstock::test {
namespace {

using std::chrono::steady_clock;

constexpr std::chrono::milliseconds poll_interval{10};

bool send_all(int socket, std::string_view bytes) {
  return send(socket, bytes.data(), bytes.size(), MSG_NOSIGNAL) == std::ssize(bytes);
}

sockaddr_in loopback(std::uint16_t port) {
  return {.sin_family = AF_INET, .sin_port = htons(port), .sin_addr = {htonl(INADDR_LOOPBACK)}};
}

} // namespace

struct relay::link {
  link(int accepted, std::uint16_t port) : client{accepted} {
    const sockaddr_in address = loopback(port);
    std::ignore = connect(server, reinterpret_cast<const sockaddr*>(&address), sizeof address);
    const int on = 1;
    for (const int side : {client, server})
      setsockopt(side, IPPROTO_TCP, TCP_NODELAY, &on, sizeof on);
  }
  link(const link&) = delete;
  link& operator=(const link&) = delete;
  ~link() {
    close(client);
    close(server);
  }

  [[nodiscard]] bool pass_due_answers() {
    for (; !answers.empty() && answers.front().first <= steady_clock::now(); answers.pop_front())
      if (!send_all(client, answers.front().second))
        return false;
    return true;
  }

  std::deque<std::pair<steady_clock::time_point, std::string>> answers;
  int client;
  int server = socket(AF_INET, SOCK_STREAM, 0);
  bool saw_first = false;
  bool doomed = false;
};

relay::relay(endpoint server, std::chrono::milliseconds round_trip)
    : server_{std::move(server)}, round_trip_{round_trip},
      listener_{socket(AF_INET, SOCK_STREAM, 0)} {
  sockaddr_in address = loopback(0);
  socklen_t size = sizeof address;
  auto* const generic = reinterpret_cast<sockaddr*>(&address);
  if (bind(listener_, generic, size) != 0 || listen(listener_, SOMAXCONN) != 0 ||
      getsockname(listener_, generic, &size) != 0)
    throw std::system_error{errno, std::generic_category(), "relay"};
  port_ = ntohs(address.sin_port);
  thread_ = std::jthread{[this](const std::stop_token& stop) { serve(stop); }};
}

relay::~relay() {
  thread_ = {};
  close(listener_);
}

std::string relay::url() const {
  return fmt::format("{}://{}:{}@127.0.0.1:{}{}{}", server_.scheme, server_.user, server_.password,
                     port_, server_.database.empty() ? "" : "/" + server_.database,
                     server_.driver.empty()
                         ? ""
                         : "?driver=" + absl::StrReplaceAll(server_.driver, {{" ", "%20"}}));
}

void relay::lose_answer(std::string first, std::string second) {
  arm(std::move(first), std::move(second), true);
}

void relay::lose_request(std::string first, std::string second) {
  arm(std::move(first), std::move(second), false);
}

void relay::arm(std::string first, std::string second, bool delivers) {
  const std::scoped_lock guard{mutex_};
  lost_ = false;
  delivers_ = delivers;
  first_ = std::move(first);
  second_ = std::move(second);
}

void relay::serve(const std::stop_token& stop) {
  std::list<link> links;
  while (!stop.stop_requested()) {
    std::vector<pollfd> watched{{listener_, POLLIN}};
    std::chrono::nanoseconds wait = poll_interval;
    for (const link& between : links) {
      watched.insert(watched.end(), {{between.client, POLLIN}, {between.server, POLLIN}});
      if (!between.answers.empty())
        wait = std::clamp(between.answers.front().first - steady_clock::now(), {}, wait);
    }
    const timespec patience{.tv_nsec = wait.count()};
    ppoll(watched.data(), watched.size(), &patience, nullptr);

    auto event = watched.begin() + 1;
    for (auto next = links.begin(); next != links.end(); event += 2) {
      const bool goes_on = !down_ && (event[0].revents == 0 || carry(*next, true)) &&
                           (event[1].revents == 0 || carry(*next, false)) &&
                           next->pass_due_answers();
      next = goes_on ? std::next(next) : links.erase(next);
    }
    if (watched[0].revents != 0)
      links.emplace_back(accept(listener_, nullptr, nullptr), server_.port.value());
  }
}

bool relay::carry(link& between, bool from_client) {
  std::array<char, 65536> buffer{};
  const ssize_t size =
      recv(from_client ? between.client : between.server, buffer.data(), buffer.size(), 0);
  if (size <= 0 || between.doomed) {
    lost_ = lost_ || between.doomed;
    return false;
  }
  const std::string_view bytes{buffer.data(), static_cast<std::size_t>(size)};
  if (const std::scoped_lock guard{mutex_}; from_client && !first_.empty()) {
    between.saw_first = between.saw_first || bytes.find(first_) != std::string_view::npos;
    between.doomed = between.saw_first && bytes.find(second_) != std::string_view::npos;
    if (between.doomed)
      first_.clear();
    if (between.doomed && !delivers_) {
      lost_ = true;
      return false;
    }
  }
  if (from_client)
    return send_all(between.server, bytes);
  between.answers.emplace_back(steady_clock::now() + round_trip_, bytes);
  return true;
}

} // namespace penstock::test
