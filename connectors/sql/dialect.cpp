#include "connectors/sql/dialect.hpp"

#include "core/text.hpp"

namespace penstock {

void dialect::append_bound(statement& sql, const column& of, const key_part& part,
                           std::string_view bytes) const {
  append_comparable(sql, of, part, bytes);
}

void dialect::append_comparable(statement& sql, const column& of, const key_part& part,
                                std::string_view bytes) const {
  const wrapping around = comparable(of, part);
  append_value(sql << around.before, of, bytes);
  sql << around.after;
}

bool dialect::is_plain_text(std::string_view bytes) {
  return is_utf8(bytes) && printable(bytes) == bytes;
}

std::string dialect::name_of(const table_name& name) const {
  return name.database.empty() ? quote(name.table) : quote(name.database) + "." + quote(name.table);
}

std::string dialect::key_columns(const table& target) const {
  std::string names;
  separator comma{", "};
  for (const key_part& part : target.index().parts)
    names.append(comma()).append(quote(target.columns[part.column].name));
  return names;
}

std::string dialect::enclose(std::string_view identifier, char mark) {
  std::string quoted{mark};
  for (const char letter : identifier)
    quoted.append(letter == mark ? 2 : 1, letter);
  return quoted + mark;
}

} // namespace penstock
