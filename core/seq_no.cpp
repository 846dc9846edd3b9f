#include "core/seq_no.hpp"

#include "core/diagnostic.hpp"
#include "core/text.hpp"

#include <fmt/format.h>
#include <xxhash.h>

namespace penstock {

std::string to_string(const stamp& given) {
  return fmt::format("{}@{}", given.line, given.offset);
}

stamp parse_stamp(std::string_view text) {
  const std::size_t mark = text.find('@');
  const auto line = parse_number<std::uint64_t>(text.substr(0, mark));
  const auto offset = parse_number<std::int64_t>(text.substr(mark + 1));
  return line && offset && mark != std::string_view::npos ? stamp{*line, *offset} : stamp{};
}

seq_no epoch::at(std::int64_t offset) const {
  // The upper half is left for the writes that count up from the stored version.
  if (offset >= std::int64_t{1} << (offset_bits - 1))
    throw failure{{.what = fmt::format("offset {} is too large for a version", offset),
                   .effect = "the job stops, since rows could not be kept in order",
                   .fix = "have the producer write to a new topic"}};
  return of_copy() + offset + 2;
}

std::uint64_t epoch::line_of(const partition_id& partition) const {
  const std::string name = to_string(partition);
  return XXH3_64bits_withSeed(name.data(), name.size(), static_cast<std::uint64_t>(salt)) | 1U;
}

} // namespace penstock
