#include "replay/export_reader.hpp"

#include "replay/sql_nature.hpp"

namespace penstock {
namespace {

std::optional<std::size_t> column_of(const csv_reader& rows, const std::string& heading) {
  return heading.empty() ? std::nullopt : std::optional{rows.require(heading)};
}

} // namespace

export_reader::export_reader(const std::filesystem::path& path, const column_map& headings,
                             log_clock clock)
    : rows_{path, headings.sql,
            "correct --columns, or save the file as CSV in UTF-8, with its headings"},
      clock_{std::move(clock)}, sql_{rows_.require(headings.sql)},
      time_{column_of(rows_, headings.time)}, session_{column_of(rows_, headings.session)},
      database_{column_of(rows_, headings.database)}, shard_{column_of(rows_, headings.shard)} {}

bool export_reader::read(logged_statement& into) {
  for (;; ++empty_rows_) {
    if (!rows_.next_row())
      return false;
    if (!trimmed(rows_[sql_]).empty())
      break;
  }
  const std::string_view session = trimmed(rows_[session_]);
  if (session.find("E+") != std::string_view::npos)
    rows_.file().refuse("a spreadsheet has rounded the session's number",
                        "use the file as the server's tool wrote it");
  into.sql = rows_[sql_];
  into.session.assign("s").append(session);

  if (shard_)
    into.shard = trimmed(rows_[shard_]);
  into.time_us = time_ ? std::optional{read_time()} : std::nullopt;

  session_state& last = sessions_[into.shard + '\0' + into.session];
  if (into.time_us.value_or(0) < last.time_us)
    rows_.file().refuse("the row is earlier than the one before it in its session",
                        "export the rows with ORDER BY their time, rising");
  last.time_us = into.time_us.value_or(0);
  into.database = database_ ? trimmed(rows_[database_]) : last.database;
  if (auto used = database_used(into.sql))
    last.database = std::move(*used);
  return true;
}

std::int64_t export_reader::read_time() {
  const std::string_view text = trimmed(rows_[time_]);
  auto time = log_clock::read_epoch(text);
  if (!time)
    time = clock_.read(text);
  if (!time)
    rows_.file().refuse("the time cannot be read, or a spreadsheet has respelled it: " +
                            printable(text.substr(0, 40)),
                        "give it as 2026-04-02 09:00:00.123, or in seconds, milliseconds or "
                        "microseconds since 1970");
  return *time;
}

} // namespace penstock
