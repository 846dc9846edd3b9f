#include "connectors/sql/conditions.hpp"

#include "core/text.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace penstock {
namespace {

// Below SQLite's limits on nesting and on UNION, and before MariaDB turns a list into a join.
constexpr std::size_t max_terms = 400;

std::string prefix_pattern(const column& of, const key_part& part, std::string_view bytes) {
  const std::string_view prefix = of.holds_bytes()
                                      ? bytes.substr(0, part.prefix)
                                      : without_trailing(' ', utf8_prefix(bytes, part.prefix));
  std::string pattern;
  for (const char letter : prefix) {
    if (letter == '%' || letter == '_' || letter == '!')
      pattern += '!';
    pattern += letter;
  }
  return pattern + '%';
}

/// A join on part of a column cannot use the index, but these ranges can.
void append_prefix_ranges(statement& sql, const dialect& speech, const table& target,
                          const unique_key& index, std::span<const probed_image> images) {
  sql << " AND (";
  separator either{" OR "};
  for (const probed_image& probed : images) {
    sql << either();
    separator both{" AND "};
    for (const key_part& part : index.parts) {
      const column& of = target.columns[part.column];
      const std::string_view bytes = (*probed.image)[part.column].bytes();
      sql << both() << "t." << speech.quote(of.name) << (part.prefix == 0 ? " = " : " LIKE ");
      if (part.prefix == 0) {
        speech.append_comparable(sql, of, part, bytes);
      } else {
        speech.append_comparable(sql, of, part, prefix_pattern(of, part, bytes));
        sql << " ESCAPE '!'";
      }
    }
  }
  sql << ")";
}

/// Appends a table `p`, with each image's number as `n` and its values as `v0` and so on.
std::size_t append_probed(statement& sql, const dialect& speech, const table& target,
                          const unique_key& index, std::span<const probed_image> images) {
  const bool is_list = speech.lists_values();
  const auto alias = [&](const std::string& name) { return is_list ? "" : " AS " + name; };
  sql << (is_list ? "(VALUES " : "(");
  separator next{is_list ? ", " : " UNION ALL "};
  std::size_t taken = 0;
  for (; taken < std::min(images.size(), max_terms) && !sql.is_full(); ++taken) {
    sql << next() << (is_list ? "(" : "SELECT ") << std::to_string(images[taken].number)
        << alias("n");
    for (std::size_t at = 0; at < index.parts.size(); ++at) {
      const std::size_t place = index.parts[at].column;
      speech.append_value(sql << ", ", target.columns[place],
                          (*images[taken].image)[place].bytes());
      sql << alias(fmt::format("v{}", at));
    }
    sql << (is_list ? ")" : speech.no_table());
  }
  sql << ") p";
  if (is_list) {
    sql << " (n";
    for (std::size_t at = 0; at < index.parts.size(); ++at)
      sql << fmt::format(", v{}", at);
    sql << ")";
  }
  return taken;
}

std::string indexed_part(const std::string& expression, const key_part& part) {
  return part.prefix == 0 ? expression : fmt::format("SUBSTR({}, 1, {})", expression, part.prefix);
}

} // namespace

// Lists of row constructors would be shorter, but MariaDB matches them wrongly across charsets.
std::size_t append_key_condition(statement& sql, const dialect& speech, const table& target,
                                 std::span<const row_key> keys) {
  const std::vector<key_part>& parts = target.key().parts;
  const auto append_part = [&](std::size_t index, value cell) {
    speech.append_comparable(sql, target.columns[parts[index].column], parts[index], cell.bytes());
  };
  const auto name_of = [&](std::size_t index) {
    return speech.quote(target.columns[parts[index].column].name);
  };

  const std::size_t last = parts.size() - 1;
  std::vector<value> previous;
  std::size_t taken = 0;
  for (; taken < std::min(keys.size(), max_terms) && (taken == 0 || !sql.is_full()); ++taken) {
    std::vector<value> cells = keys[taken].parts();
    if (taken > 0 && std::equal(cells.begin(), cells.end() - 1, previous.begin())) {
      sql << ",";
    } else {
      sql << (taken > 0 ? ") OR " : "");
      for (std::size_t index = 0; index < last; ++index) {
        sql << name_of(index) << " = ";
        append_part(index, cells[index]);
        sql << " AND ";
      }
      sql << name_of(last) << " IN (";
    }
    append_part(last, cells[last]);
    previous = std::move(cells);
  }
  sql << ")";
  return taken;
}

// Comparing rows with `>` would be shorter, but MySQL then reads the index from its start.
void append_range_condition(statement& sql, const dialect& speech, const table& target,
                            const key_range& within) {
  const std::vector<key_part>& parts = target.key().parts;
  const auto append_limit = [&](const row_key& key, std::string_view beyond,
                                std::string_view last) {
    const std::vector<value> cells = key.parts();
    const auto compare = [&](std::size_t index, std::string_view relation) {
      const column& of = target.columns[parts[index].column];
      speech.append_bound(sql << speech.quote(of.name) << relation, of, parts[index],
                          cells[index].bytes());
    };
    sql << " AND (";
    for (std::size_t index = 0; index + 1 < parts.size(); ++index) {
      compare(index, beyond);
      sql << " OR ";
      compare(index, " = ");
      sql << " AND (";
    }
    compare(parts.size() - 1, last);
    sql << std::string(parts.size(), ')');
  };
  sql << "1 = 1";
  if (within.after)
    append_limit(*within.after, " > ", " > ");
  if (within.last)
    append_limit(*within.last, " < ", " <= ");
}

std::size_t append_probe(statement& sql, const dialect& speech, const table& target,
                         const unique_key& index, std::span<const probed_image> images) {
  sql << "SELECT p.n";
  for (const key_part& part : target.key().parts) {
    const wrapping around = speech.readable(target.columns[part.column]);
    sql << ", " << around.before << "t." << speech.quote(target.columns[part.column].name)
        << around.after;
  }

  const std::size_t taken = append_probed(sql << " FROM ", speech, target, index, images);
  sql << " CROSS JOIN " << speech.name_of(target.name) << " t WHERE ";
  separator both{" AND "};
  for (const key_part& part : index.parts) {
    const column& of = target.columns[part.column];
    const wrapping around = speech.comparable(of, part);
    sql << both() << indexed_part("t." + speech.quote(of.name), part) << " = " << around.before
        << indexed_part(fmt::format("p.v{}", &part - index.parts.data()), part) << around.after;
  }
  if (std::ranges::any_of(index.parts, [](const key_part& part) { return part.prefix > 0; }))
    append_prefix_ranges(sql, speech, target, index, images.first(taken));
  return taken;
}

} // namespace penstock
