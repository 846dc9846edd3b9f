#include "replay/csv.hpp"

#include "core/diagnostic.hpp"
#include "core/text.hpp"
#include "replay/letters.hpp"

#include <absl/strings/ascii.h>
#include <csv.h>
#include <fmt/format.h>

#include <algorithm>
#include <utility>

namespace penstock {
namespace {

constexpr int most_title_lines = 50;
constexpr letters formula_starts{"=+-@\t\r'"};
/// Semicolons and tabs too, since a spreadsheet may part the cells at those.
constexpr letters needing_quotes{",;\t\r\n\""};

void free_parser(csv_parser* parser) {
  csv_free(parser);
  std::default_delete<csv_parser>{}(parser);
}

bool is_heading(const std::string& cell, std::string_view heading) {
  const auto trimmed = absl::StripAsciiWhitespace(cell);
  return equal_ignoring_case({trimmed.data(), trimmed.size()}, heading);
}

bool needs_guard(std::string_view cell) {
  return formula_starts.is_at(cell, 0);
}

} // namespace

csv_reader::csv_reader(const std::filesystem::path& path, std::string_view heading,
                       std::string_view advice)
    : file_{path}, parser_{nullptr, free_parser} {
  for (int count = 0; count < most_title_lines; ++count) {
    const auto line = file_.next_line();
    if (!line)
      break;
    for (const char separator : {',', ';', '\t'}) {
      start(separator);
      if (!parse(line) || !parse(std::nullopt))
        continue;
      // Where a carriage return ends each row, that line was all of them.
      while (!rows_.empty() &&
             std::ranges::none_of(rows_[0], [&](auto& cell) { return is_heading(cell, heading); }))
        rows_.pop_front();
      if (!rows_.empty()) {
        headings_ = rows_.front();
        return;
      }
    }
  }
  throw failure{{path.string(), fmt::format("none of the first rows has the heading `{}`", heading),
                 "the file is not used", std::string{advice}}};
}

void csv_reader::start(char separator) {
  parser_.reset(std::make_unique<csv_parser>().release());
  csv_init(parser_.get(), CSV_STRICT | CSV_STRICT_FINI);
  csv_set_delim(parser_.get(), static_cast<unsigned char>(separator));
  csv_set_space_func(parser_.get(), [](unsigned char) { return 0; });
  csv_set_blk_size(parser_.get(), std::size_t{1} << 16U);
  growing_.clear();
  rows_.clear();
}

bool csv_reader::parse(std::optional<std::string_view> line) {
  const auto end_cell = [](void* bytes, std::size_t length, void* self) {
    static_cast<csv_reader*>(self)->growing_.emplace_back(
        std::string_view{static_cast<const char*>(bytes), length});
  };
  const auto end_row = [](int, void* self) {
    csv_reader& reader = *static_cast<csv_reader*>(self);
    reader.open_bytes_ = 0;
    std::vector<std::string> cells = std::exchange(reader.growing_, {});
    while (!cells.empty() && absl::StripAsciiWhitespace(cells.back()).empty())
      cells.pop_back();
    if (!cells.empty())
      reader.rows_.push_back(std::move(cells));
  };
  if (!line)
    return csv_fini(parser_.get(), end_cell, end_row, this) == 0;
  open_bytes_ += line->size();
  if (open_bytes_ > 2 * max_statement_bytes)
    file_.refuse("a row is longer than any statement may be",
                 "look for a quote that is not closed");
  return csv_parse(parser_.get(), line->data(), line->size(), end_cell, end_row, this) ==
         line->size();
}

std::optional<std::size_t> csv_reader::find(std::string_view heading) const {
  const auto matches = [&](const std::string& cell) { return is_heading(cell, heading); };
  if (std::ranges::count_if(headings_, matches) > 1)
    file_.refuse(fmt::format("two columns have the heading `{}`", heading), "rename one of them");
  const auto found = std::ranges::find_if(headings_, matches);
  if (found == headings_.end())
    return std::nullopt;
  return found - headings_.begin();
}

std::size_t csv_reader::require(std::string_view heading) const {
  const auto column = find(heading);
  if (!column)
    file_.refuse(fmt::format("no column has the heading `{}`", heading),
                 fmt::format("add it; the headings are {}",
                             printable(fmt::to_string(fmt::join(headings_, ", ")))));
  return *column;
}

bool csv_reader::next_row() {
  if (!rows_.empty())
    rows_.pop_front();
  for (bool has_more = true; rows_.empty() && has_more;) {
    const auto line = file_.next_line();
    has_more = line.has_value();
    if (!parse(line))
      file_.refuse("a quote is out of place, or is not closed",
                   "put a cell that has quotes between quotes, and double those within it");
  }
  if (!rows_.empty() && rows_.front().size() > headings_.size())
    file_.refuse("the row has more cells than there are headings",
                 "put a cell that has the separator in it between quotes");
  return !rows_.empty();
}

std::string_view csv_reader::operator[](std::optional<std::size_t> column) const {
  return column && *column < rows_.front().size() ? rows_.front()[*column] : std::string_view{};
}

void append_csv_cell(std::string& out, std::string_view cell) {
  std::string guarded;
  if (needs_guard(cell))
    cell = guarded.assign("'").append(cell);
  if (!needing_quotes.occur_in(cell) && !cell.starts_with(' ') && !cell.ends_with(' ')) {
    out += cell;
  } else {
    const std::size_t start = out.size();
    const std::size_t room = (2 * cell.size()) + 2;
    out.resize(start + room);
    out.resize(start + csv_write(&out[start], room, cell.data(), cell.size()));
  }
  out += ',';
}

void append_csv_row(std::string& out, std::initializer_list<std::string_view> cells) {
  for (const std::string_view cell : cells)
    append_csv_cell(out, cell);
  end_csv_row(out);
}

std::string_view without_guard(std::string_view cell) {
  return cell.starts_with('\'') && needs_guard(cell.substr(1)) ? cell.substr(1) : cell;
}

} // namespace penstock
