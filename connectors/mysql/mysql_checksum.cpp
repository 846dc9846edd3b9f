#include "connectors/mysql/mysql_checksum.hpp"

#include "connectors/mysql/mysql_dialect.hpp"

#include <fmt/format.h>

namespace penstock {
namespace {

/// Arguments of CONCAT_WS, which leaves out NULL. No two values give the same, nor run together.
std::string terms_for(const column& slot) {
  const dialect& speech = mysql_dialect();
  const wrapping around = speech.readable(slot);
  std::string cell = around.before + speech.quote(slot.name) + around.after;
  const bool is_text = slot.has_charset() || slot.type == column_type::json;
  if (!is_text && !slot.holds_bytes()) // A number or a time has no comma, and is never N.
    return slot.nullable ? fmt::format("IFNULL(CONCAT({}), 'N')", cell) : cell;
  if (is_text && slot.charset != "utf8mb4")
    cell = fmt::format("CONVERT({} USING utf8mb4)", cell);
  // Unlike a CAST, this makes no NULL of a long value. Texts of two collations cannot be joined.
  return fmt::format("IFNULL(LENGTH({0}), -1), CONVERT({0} USING binary)", cell);
}

} // namespace

std::string mysql_hash_sum(const table& of, std::span<const std::size_t> columns) {
  std::vector<std::string> terms;
  for (const std::size_t index : columns)
    terms.push_back(terms_for(of.columns[index]));
  // A row beyond max_allowed_packet gives NULL. It must match nothing, and so be compared in full.
  return fmt::format(
      "IFNULL(SUM(CAST(CONV(LEFT(SHA2(IFNULL(CONCAT_WS(',', {}), RAND()), 256), 16), "
      "16, 10) AS UNSIGNED)) % 18446744073709551616, 0)",
      fmt::join(terms, ", "));
}

} // namespace penstock
