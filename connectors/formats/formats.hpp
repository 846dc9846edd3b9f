#pragma once

#include "config/job.hpp"
#include "core/event.hpp"

#include <memory>

namespace penstock {

/// A decoder for the stream's format. Throws `failure` if there is no such format.
[[nodiscard]] std::unique_ptr<decoder> make_decoder(const stream_config& stream);

/// The name of the first format whose envelope the message has. Empty if there is none.
[[nodiscard]] std::string_view recognise_format(std::string_view message,
                                                std::string_view other_than = {});

} // namespace penstock
