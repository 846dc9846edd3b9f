#pragma once

#include <httplib.h>

namespace penstock {

/// Takes one request on each connection, and only one whose headers are short and prompt. The
/// library would keep headers of any size, before it asks anyone.
class guarded_server final : public httplib::Server {
private:
  bool process_and_close_socket(socket_t client) override;

  template <class Stream>
  bool serve(Stream& stream);
};

} // namespace penstock
