#pragma once

#include "config/job.hpp"
#include "connectors/file/line_reader.hpp"
#include "connectors/source.hpp"

#include <optional>
#include <string>
#include <string_view>

namespace penstock {

/// Turns one file into parcels. It always starts at the top, and delivers nothing until the lines
/// before the resume position have proved to be those that were read before.
class file_reading {
public:
  struct turn {
    std::optional<parcel> delivery;
    /// Nothing more will come until the file changes.
    bool idle = false;
  };

  file_reading(const stream_file& file, const reading& wanted);

  [[nodiscard]] const claim_ptr& owner() const { return owner_; }

  /// Reads one block. There is no turn after a parcel that is at its end or has a problem.
  [[nodiscard]] turn take_turn();

private:
  /// Returns whether the file may have more at once.
  bool fill(parcel& into);
  void accept(std::string_view line, parcel& into);
  void accept_end_of_file(parcel& into);
  [[nodiscard]] bool is_verified() const { return scanned_.offset >= next_.offset; }
  [[nodiscard]] bool is_at_end() const { return end_ && is_verified() && next_.offset >= *end_; }
  [[noreturn]] void refuse(std::string what) const;

  claim_ptr owner_;
  std::optional<std::int64_t> end_;
  line_reader lines_;
  /// After the last line that was looked at. It is behind `next_` until that is verified.
  position scanned_;
  /// The first line to deliver.
  position next_;
  /// As `reading::ahead`.
  std::vector<position> ahead_;
};

} // namespace penstock
