#include "replay/capture.hpp"

#include "core/text.hpp"
#include "replay/log_lines.hpp"

#include <absl/strings/str_replace.h>
#include <fmt/compile.h>
#include <xxhash.h>

namespace penstock {
namespace {

constexpr std::string_view format_version = "1";
constexpr std::size_t flush_bytes = std::size_t{256} << 10U;
constexpr const char* original_advice =
    "use the file as `replay parse` wrote it; in a row that you have edited, empty `check`";

std::string check_of(const logged_statement& given) {
  auto hash = static_cast<std::uint64_t>(given.time_us.value_or(-1));
  for (const std::string* part : {&given.shard, &given.session, &given.database, &given.sql})
    hash = XXH3_64bits_withSeed(part->data(), part->size(), hash);
  return fmt::format(FMT_COMPILE("c{:08x}"), static_cast<std::uint32_t>(hash));
}

bool is_text(std::string_view bytes) {
  const auto is_control = [](char letter) {
    return static_cast<unsigned char>(letter) < ' ' && letter != '\t' && letter != '\n' &&
           letter != '\r';
  };
  return std::ranges::none_of(bytes, is_control) && is_utf8(bytes);
}

} // namespace

capture_writer::capture_writer(const std::filesystem::path& path) : file_{path}, rows_{csv_start} {
  append_csv_row(rows_, {"number", "time", "shard", "session", "database", "kind", "sql_id",
                         "tables", "sql", "encoding", "check", "format"});
}

void capture_writer::write(const logged_statement& given, const template_census::entry& its) {
  const std::string encoded = is_text(given.sql) ? "" : to_base64(given.sql);
  append_csv_row(rows_,
                 {std::to_string(++count_), given.time_us ? clock_.spell(*given.time_us) : "",
                  given.shard, given.session, given.database, its.facts.kind, its.facts.sql_id,
                  encoded.empty() ? its.tables : std::string_view{},
                  encoded.empty() ? given.sql : encoded, encoded.empty() ? "text" : "base64",
                  check_of(given), format_version});
  if (rows_.size() >= flush_bytes) {
    file_.write(rows_);
    rows_.clear();
  }
}

void capture_writer::finish() {
  file_.write(rows_);
  file_.finish();
}

capture_reader::capture_reader(const std::filesystem::path& path)
    : rows_{path, "encoding", "give a capture; `replay parse` makes one of a log or an export"} {}

bool capture_reader::read(logged_statement& into) {
  if (!rows_.next_row())
    return false;
  if (const std::string_view format = trimmed(rows_[format_at_]); format != format_version)
    file().refuse(format.empty()
                      ? "the row is cut short"
                      : "the row is not of format 1, or a spreadsheet has respelled that",
                  "use the file as `replay parse` wrote it, with that release or a later one");
  read_number();
  const std::string_view time = trimmed(rows_[time_at_]);
  into.time_us = time.empty() ? std::nullopt : clock_.read(time);
  if (!time.empty() && !into.time_us)
    file().refuse("the time has been respelled, as a spreadsheet does", original_advice);
  into.shard = without_guard(rows_[shard_at_]);
  into.session = without_guard(rows_[session_at_]);
  into.database = without_guard(rows_[database_at_]);
  read_sql(into.sql);

  const std::string_view check = trimmed(rows_[check_at_]);
  if (check.empty() || check == check_of(into))
    return true;
  absl::StrReplaceAll({{"\r\n", "\n"}}, &into.sql); // Windows may have changed the line ends.
  if (check != check_of(into))
    file().refuse("the row's time, shard, session, database or sql has changed since it was "
                  "written; a spreadsheet cuts long cells, and respells times, numbers and letters",
                  original_advice);
  return true;
}

void capture_reader::read_number() {
  const auto number = parse_number<std::int64_t>(trimmed(rows_[number_at_]));
  if (!number)
    file().refuse("`number` is not plain digits", "give that column no format in the spreadsheet");
  if (*number <= number_)
    file().refuse("the rows have been sorted, or one is there twice",
                  "sort them by `number` again");
  number_ = *number;
}

void capture_reader::read_sql(std::string& into) const {
  const std::string_view cell = without_guard(rows_[sql_at_]);
  const std::string_view encoding = trimmed(rows_[encoding_at_]);
  const auto decoded = encoding == "base64" ? from_base64(cell) : std::nullopt;
  if (!decoded && encoding != "text")
    file().refuse("`sql` is not what `encoding` says: text or base64", original_advice);
  into = decoded ? *decoded : cell;
}

} // namespace penstock
