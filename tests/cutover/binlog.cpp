#include "tests/cutover/binlog.hpp"

#include <absl/strings/str_split.h>

#include <array>
#include <stdexcept>

namespace penstock::test {
namespace {

constexpr std::size_t header_bytes = 19;
constexpr std::size_t checksum_bytes = 4;

/// MariaDB writes rows in the first form, and MySQL in the second. Updates and deletes follow each.
enum event_type : std::uint8_t {
  query = 2,
  rotation = 4,
  table_map = 19,
  first_rows = 23,
  second_rows = 30
};
enum column_code : std::uint8_t {
  int_code = 3,
  bigint_code = 8,
  varchar_code = 15,
  text_code = 252
};

std::string take_bytes(std::string_view& rest, std::size_t count) {
  std::string bytes{rest.substr(0, count)};
  rest = rest.substr(count);
  return bytes;
}

std::uint64_t take_number(std::string_view& rest, std::size_t width) {
  const std::string bytes = take_bytes(rest, width);
  std::uint64_t number = 0;
  for (std::size_t index = 0; index < width; ++index)
    number |= std::uint64_t{static_cast<std::uint8_t>(bytes[index])} << (8 * index);
  return number;
}

std::string take_counted(std::string_view& rest, std::size_t width = 1) {
  return take_bytes(rest, take_number(rest, width));
}

std::string take_cell(std::string_view& rest, std::uint8_t code, std::size_t length_bytes) {
  if (code == int_code)
    return std::to_string(static_cast<std::int32_t>(take_number(rest, 4)));
  if (code == bigint_code)
    return std::to_string(static_cast<std::int64_t>(take_number(rest, 8)));
  if (length_bytes == 0)
    throw std::runtime_error{"the test's producer does not know this type of column"};
  return take_counted(rest, length_bytes);
}

logged_change::image take_image(std::string_view& rest, std::string_view types,
                                std::string_view details) {
  const std::string nulls = take_bytes(rest, (types.size() + 7) / 8);
  logged_change::image cells(types.size());
  for (std::size_t index = 0; index < types.size(); ++index) {
    const auto code = static_cast<std::uint8_t>(types[index]);
    std::size_t length_bytes = 0;
    if (code == varchar_code)
      length_bytes = take_number(details, 2) > 255 ? 2 : 1;
    else if (code == text_code)
      length_bytes = take_number(details, 1);
    if ((static_cast<std::uint8_t>(nulls[index / 8]) & (1U << (index % 8))) == 0)
      cells[index] = take_cell(rest, code, length_bytes);
  }
  return cells;
}

} // namespace

binlog::binlog(database& of)
    : schema_{of.name()},
      folder_{std::filesystem::path{of.run("SELECT @@log_bin_basename").at(0)}.parent_path()} {
  const lines last = absl::StrSplit(of.run("SHOW BINARY LOGS").back(), '|');
  open(last.at(0), std::stoll(last.at(1)));
}

void binlog::open(const std::string& file, std::int64_t position) {
  std::ifstream next{folder_ / file, std::ios::binary};
  if (!next && !file_.is_open())
    throw std::runtime_error{"the server's binary log cannot be read in " + folder_.string()};
  if (!next) // The server has yet to create it, so the event that names it is read again.
    return;
  file_ = std::move(next);
  position_ = position;
}

bool binlog::read(std::vector<logged_change>& changes) {
  file_.clear();
  std::array<char, header_bytes> header{};
  if (!file_.seekg(position_).read(header.data(), header.size()))
    return false;
  const auto type = static_cast<std::uint8_t>(header[4]);
  std::string_view length{&header[9], 4};
  std::string body(take_number(length, 4) - header_bytes, '\0');
  if (!file_.read(body.data(), std::ssize(body)))
    return false;

  const std::string_view contents{body.data(), body.size() - checksum_bytes};
  if (type == rotation) {
    open(std::string{contents.substr(8)}, 4);
    return true;
  }
  position_ += std::ssize(header) + std::ssize(body);
  take(type, contents, changes);
  return true;
}

void binlog::take(std::uint8_t type, std::string_view body, std::vector<logged_change>& changes) {
  if (type == query) {
    body.remove_prefix(8);
    const std::size_t schema_bytes = take_number(body, 1);
    body.remove_prefix(2);
    take_counted(body, 2);
    body.remove_prefix(schema_bytes + 1);
    if (body.starts_with("ALTER") && body.find(schema_) != std::string_view::npos)
      changes.push_back({.type = "ALTER", .schema = schema_, .statement = std::string{body}});
  } else if (type == table_map) {
    const std::uint64_t id = take_number(body, 6);
    body.remove_prefix(2);
    layout found{.schema = take_counted(body)};
    body.remove_prefix(1);
    found.table = take_counted(body);
    body.remove_prefix(1);
    layouts_.erase(id);
    if (found.schema != schema_ && (found.schema != "_penstock" || found.table != "markers"))
      return;
    found.types = take_counted(body);
    found.details = take_counted(body);
    layouts_[id] = found;
  } else if ((type >= first_rows && type < first_rows + 3) ||
             (type >= second_rows && type < second_rows + 3)) {
    take_rows(type, body, changes);
  }
}

void binlog::take_rows(std::uint8_t type, std::string_view body,
                       std::vector<logged_change>& changes) {
  const auto found = layouts_.find(take_number(body, 6));
  if (found == layouts_.end())
    return;
  const layout& of = found->second;
  const std::string action = std::array{"INSERT", "UPDATE", "DELETE"}.at(
      static_cast<std::size_t>(type - (type >= second_rows ? second_rows : first_rows)));
  body.remove_prefix(2);
  if (type >= second_rows)
    take_bytes(body, take_number(body, 2) - 2);
  body.remove_prefix(1 + ((of.types.size() + 7) / 8 * (action == "UPDATE" ? 2 : 1)));
  while (!body.empty()) {
    logged_change& change = changes.emplace_back(logged_change{action, of.schema, of.table});
    if (action == "UPDATE")
      change.before = take_image(body, of.types, of.details);
    change.cells = take_image(body, of.types, of.details);
  }
}

} // namespace penstock::test
