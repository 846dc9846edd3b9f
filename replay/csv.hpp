#pragma once

#include "replay/input_file.hpp"

#include <deque>
#include <initializer_list>
#include <vector>

struct csv_parser;

namespace penstock {

/// The rows below a CSV file's headings. Whatever stands above those is passed over, and so are
/// blank rows. Each call throws `failure`.
class csv_reader {
public:
  /// The headings are the first row that has this one, between commas, semicolons or tabs.
  /// `advice` is the fix if there is none.
  csv_reader(const std::filesystem::path& path, std::string_view heading, std::string_view advice);

  /// In any letter case.
  [[nodiscard]] std::optional<std::size_t> find(std::string_view heading) const;
  [[nodiscard]] std::size_t require(std::string_view heading) const;

  [[nodiscard]] bool next_row();
  /// Empty for a column that the file or the row lacks.
  [[nodiscard]] std::string_view operator[](std::optional<std::size_t> column) const;

  [[nodiscard]] const input_file& file() const { return file_; }

private:
  void start(char separator);
  /// Nothing is the end of the file. Returns false for a quote that is out of place.
  bool parse(std::optional<std::string_view> line);

  input_file file_;
  std::unique_ptr<csv_parser, void (*)(csv_parser*)> parser_;
  std::vector<std::string> headings_;
  std::vector<std::string> growing_;
  std::deque<std::vector<std::string>> rows_;
  std::size_t open_bytes_ = 0;
};

/// Without this mark, Excel would not take a file for UTF-8.
constexpr std::string_view csv_start = byte_order_mark;

/// With a comma after it. What a spreadsheet would take for a formula gets an apostrophe first.
void append_csv_cell(std::string& out, std::string_view cell);
/// Requires a cell.
inline void end_csv_row(std::string& out) {
  out.back() = '\n';
}
void append_csv_row(std::string& out, std::initializer_list<std::string_view> cells);
/// Takes that apostrophe away.
[[nodiscard]] std::string_view without_guard(std::string_view cell);

} // namespace penstock
