#include "connectors/sql/sql_reader.hpp"

#include "connectors/sql/conditions.hpp"
#include "core/text.hpp"

#include <fmt/core.h>

namespace penstock {

statement sql_reader::select(const std::string& what, const table& of,
                             const key_range& within) const {
  statement query{fmt::format("SELECT {} FROM {} WHERE ", what, server_->speech().keyed(of))};
  append_range_condition(query, server_->speech(), of, within);
  return query;
}

std::optional<row_key> sql_reader::find_key(const table& of, const key_range& within,
                                            std::size_t place) {
  const dialect& speech = server_->speech();
  statement shown;
  statement order;
  separator comma{", "};
  for (const key_part& part : of.key().parts) {
    const std::string name = speech.quote(of.columns[part.column].name);
    const wrapping around = speech.readable(of.columns[part.column]);
    const std::string_view before = comma();
    shown << before << around.before << name << around.after;
    order << before << name << speech.ordering(part);
  }
  statement query = select(shown.text, of, within);
  const std::vector<row> found =
      server_->session().run(query << " ORDER BY " << order.text << speech.limit(1, place - 1));
  if (found.empty())
    return std::nullopt;
  std::vector<value> parts;
  for (std::size_t index = 0; index < found[0].size(); ++index) {
    if (found[0][index].is_null())
      throw failure{{.what = fmt::format("a row of {} has NULL in its key", to_string(of.name)),
                     .effect = "the table cannot be compared",
                     .fix = "give the row a key, or choose another `key`"}};
    parts.push_back(found[0][index]);
  }
  return row_key{parts};
}

std::vector<row> sql_reader::read_range(const table& of, const key_range& within) {
  statement query = rows_.select(of);
  append_range_condition(query, server_->speech(), of, within);
  return rows_.fetch(of, query);
}

checksum sql_reader::hash_range(const table& of, std::span<const std::size_t> columns,
                                const key_range& within) {
  const row found =
      server_->session()
          .run(select("COUNT(*), " + server_->speech().hash_sum(of, columns), of, within))
          .at(0);
  return {parse_number<std::int64_t>(found[0].bytes()).value(),
          parse_number<std::uint64_t>(found[1].bytes()).value()};
}

bool sql_reader::has_keyless_rows(const table& of) {
  const dialect& speech = server_->speech();
  statement query = select("1", of, {}) << " AND (1 = 0";
  for (const key_part& part : of.key().parts)
    query << " OR " << speech.is_null(speech.quote(of.columns[part.column].name));
  return !server_->session().run(query << ")" << speech.limit(1, 0)).empty();
}

std::int64_t sql_reader::estimate_rows(const table& of) {
  if (const auto known = server_->estimate_rows(of.name))
    return *known;
  return parse_number<std::int64_t>(
             server_->session().run(select("COUNT(*)", of, {})).at(0)[0].bytes())
      .value();
}

} // namespace penstock
