#include "tests/bench/order.hpp"

#include <fmt/compile.h>
#include <fmt/format.h>
#include <zlib.h>

#include <iterator>

namespace penstock::test {
namespace {

constexpr std::size_t pad_bytes = 59;
constexpr std::size_t group_bytes = 12;

/// SplitMix64's last step, which gives no result twice.
std::uint64_t scramble(std::uint64_t number) {
  number = (number ^ (number >> 30U)) * 0xbf58476d1ce4e5b9;
  number = (number ^ (number >> 27U)) * 0x94d049bb133111eb;
  return number ^ (number >> 31U);
}

std::string digit_groups(std::size_t bytes, std::uint64_t& seed) {
  std::string text(((bytes / group_bytes) + 1) * group_bytes, ' ');
  for (std::size_t at = 0; at < text.size(); at += group_bytes)
    fmt::format_to(&text[at], FMT_COMPILE("{:011}-"),
                   (seed = scramble(seed + 1)) % 100'000'000'000);
  text.resize(bytes);
  return text;
}

} // namespace

order_values::order_values(const order& row, std::size_t note_bytes)
    : id{row.id}, order_no{fmt::format("{:016x}", scramble(static_cast<std::uint64_t>(row.tag)))} {
  auto of_row = static_cast<std::uint64_t>(id);
  std::uint64_t of_version = scramble((std::uint64_t{row.version + 1} << 32U) | of_row);
  k = static_cast<std::uint32_t>(of_version % 1'000'000);
  c = digit_groups(note_bytes, of_version);
  pad = digit_groups(pad_bytes, of_row);
}

std::string order_values::text() const {
  return fmt::format("{}#{}#{}#{}#{}", id, k, order_no, c, pad);
}

std::uint32_t order_values::checksum() const {
  const std::string all = text();
  return static_cast<std::uint32_t>(
      crc32_z(0, reinterpret_cast<const unsigned char*>(all.data()), all.size()));
}

void order_values::append_tuple(std::string& sql) const {
  fmt::format_to(std::back_inserter(sql), "({},{},'{}','{}','{}')", id, k, order_no, c, pad);
}

std::string define_orders(const std::string& table, std::size_t note_bytes) {
  return fmt::format("CREATE TABLE {} (id INT PRIMARY KEY, k INT NOT NULL, order_no CHAR(16) NOT "
                     "NULL, c {} NOT NULL, pad CHAR(60) NOT NULL, KEY (k), UNIQUE (order_no))",
                     table, note_bytes > usual_note_bytes ? "MEDIUMTEXT" : "CHAR(120)");
}

// Its CHAR would give the values back padded, which MySQL's does not.
std::vector<std::string> define_postgresql_orders(const std::string& table) {
  return {fmt::format("CREATE TABLE {} (id INT PRIMARY KEY, k INT NOT NULL, order_no VARCHAR(16) "
                      "NOT NULL UNIQUE, c VARCHAR(120) NOT NULL, pad VARCHAR(60) NOT NULL)",
                      table),
          fmt::format("CREATE INDEX ON {} (k)", table)};
}

} // namespace penstock::test
