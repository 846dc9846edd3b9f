#include "tests/bench/free_port.hpp"

#include <arpa/inet.h>
#include <sys/socket.h>
#include <unistd.h>

#include <cerrno>
#include <system_error>

namespace penstock::test {

std::uint16_t free_port() {
  sockaddr_in address{.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
  socklen_t size = sizeof address;
  auto* const generic = reinterpret_cast<sockaddr*>(&address);
  const int probe = socket(AF_INET, SOCK_STREAM, 0);
  const bool is_bound = bind(probe, generic, size) == 0 && getsockname(probe, generic, &size) == 0;
  const int error = errno;
  close(probe);
  if (!is_bound)
    throw std::system_error{error, std::generic_category(), "a free port"};
  return ntohs(address.sin_port);
}

} // namespace penstock::test
