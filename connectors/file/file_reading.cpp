#include "connectors/file/file_reading.hpp"

#include <fmt/core.h>
#include <zlib.h>

namespace penstock {
namespace {

position after(position before, std::string_view line) {
  const auto checksum = crc32_z(static_cast<uLong>(before.fingerprint),
                                reinterpret_cast<const Bytef*>(line.data()), line.size());
  return {.offset = before.offset + 1, .fingerprint = static_cast<std::int64_t>(checksum)};
}

bool matches(position found, position expected) {
  return found.offset == expected.offset &&
         (expected.fingerprint == 0 || found.fingerprint == expected.fingerprint);
}

} // namespace

file_reading::file_reading(const stream_file& file, const reading& wanted)
    : owner_{wanted.owner}, end_{wanted.end}, lines_{file, wanted.max_message_bytes},
      next_{wanted.from.value_or(position{})}, ahead_{wanted.ahead} {}

file_reading::turn file_reading::take_turn() {
  const std::int64_t offset_before = next_.offset;
  parcel filled{.owner = owner_};
  bool has_more = false;
  try {
    has_more = fill(filled);
    filled.at_end = is_at_end();
  } catch (const failure& stop) {
    filled.problem = stop.problem();
  }
  if (next_.offset == offset_before && !filled.at_end && !filled.problem)
    return {.idle = !has_more};

  filled.next = next_;
  return {.delivery = std::move(filled)};
}

bool file_reading::fill(parcel& into) {
  const line_reader::outcome found = lines_.load();
  if (found == line_reader::outcome::changed) {
    scanned_ = {};
    return true;
  }
  if (found == line_reader::outcome::exhausted) {
    accept_end_of_file(into);
    return false;
  }
  while (!is_at_end()) {
    const auto line = lines_.take_line();
    if (!line)
      break;
    accept(*line, into);
  }
  return true;
}

void file_reading::accept(std::string_view line, parcel& into) {
  const bool is_new = is_verified();
  if (is_new && !lines_.is_blank(line))
    into.add(scanned_, line);
  scanned_ = after(scanned_, line);
  if (!is_new && is_verified() && !matches(scanned_, next_))
    refuse(fmt::format("the first {} lines are not those that were read before", next_.offset));
  if (is_verified())
    next_ = scanned_;
  for (const position& other : ahead_)
    if (other.offset == scanned_.offset && !matches(scanned_, other))
      refuse(fmt::format("the first {} lines are not those that a target has had", other.offset));
}

void file_reading::accept_end_of_file(parcel& into) {
  if (const auto last = lines_.unterminated_line(); last && !is_at_end()) {
    const std::int64_t lines = scanned_.offset + 1;
    // Following, a line that a run with an end has applied is verified anew when its newline comes.
    if (!end_ && lines == next_.offset && matches(after(scanned_, *last), next_))
      return;
    if (lines == next_.offset || lines == end_)
      accept(*last, into);
  }
  if (!is_verified())
    refuse(
        fmt::format("the file is shorter than the {} lines that were read before", next_.offset));
  for (const position& other : ahead_) // One more may lack its newline.
    if (other.offset > scanned_.offset + 1)
      refuse(
          fmt::format("the file is shorter than the {} lines that a target has had", other.offset));
  if (end_ && !is_at_end())
    refuse(fmt::format("the file is shorter than the {} lines it had when the run began", *end_));
}

void file_reading::refuse(std::string what) const {
  throw failure{{.where = to_string(owner_->partition),
                 .what = std::move(what),
                 .effect = "no more of it is read; its checkpoint stays where it is",
                 .fix = "put the old file back; or, to read this one from its start, give it "
                        "another name in `files` or use `penstock rewind`"}};
}

} // namespace penstock
