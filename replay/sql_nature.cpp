#include "replay/sql_nature.hpp"

#include "core/text.hpp"
#include "replay/sql_tables.hpp"

namespace penstock {
namespace {

/// Past parentheses, and the definitions of a WITH.
const sql_term& verb_of(const sql_terms& terms) {
  std::size_t at = 0;
  while (terms[at].is("("))
    ++at;
  if (!terms[at].is("with"))
    return terms[at];
  for (; at < terms.size(); ++at) {
    if (terms[at].is_any({"select", "update", "delete"}))
      break;
    if (terms[at].is("(") && terms[at - 1].is(")"))
      return terms[at + 1];
    if (terms[at].is("("))
      at = terms.closing(at);
  }
  return terms[at];
}

bool mentions(std::string_view text, std::initializer_list<std::string_view> words) {
  return std::ranges::any_of(words, [&](std::string_view word) {
    return !std::ranges::search(text, word, {}, sql_term::lowered).empty();
  });
}

/// A session's mode, its character set and the server's version can all move the end of a string.
bool has_doubtful_strings(const sql_terms& terms) {
  return terms.has_executable_comments() || std::ranges::any_of(terms.text(), [](char letter) {
           return letter == '\\' || static_cast<unsigned char>(letter) >= 0x80;
         });
}

bool uses_files(const sql_terms& terms) {
  if (has_doubtful_strings(terms))
    return mentions(terms.text(), {"outfile", "dumpfile", "load_file"});
  for (std::size_t at = 0; at < terms.size(); ++at)
    if (terms[at].is_any({"outfile", "dumpfile"}) ||
        (terms[at + 1].is("(") && mentions(terms[at].text, {"load_file"})))
      return true;
  return false;
}

bool locks_or_counts(const sql_terms& terms) {
  for (std::size_t at = 0; at < terms.size(); ++at) {
    const sql_term& next = terms[at + 1];
    if ((terms[at].is("for") && next.is_any({"update", "share"})) ||
        (terms[at].is("lock") && next.is("in")) || (terms[at].is("next") && next.is("value")) ||
        terms[at].is_any({"get_lock", "nextval", "setval"}))
      return true;
  }
  return false;
}

bool calls_any(const sql_terms& terms, const std::set<std::string>& functions) {
  for (std::size_t at = 0; at < terms.size() && !functions.empty(); ++at)
    if (terms[at].is_identifier() && terms[at + 1].is("(") &&
        functions.contains(ascii_lower(terms[at].identifier())))
      return true;
  return false;
}

bool defines_tables(const sql_terms& terms) {
  std::size_t at = 1;
  while (terms[at].is_any(
      {"temporary", "unique", "fulltext", "spatial", "or", "replace", "online", "ignore"}))
    ++at;
  return terms[0].is("truncate") || terms[at].is_any({"table", "tables", "index", "view"});
}

bool names_system_table(const sql_terms& terms) {
  return mentions(terms.text(), {"mysql", "performance_schema"}) &&
         std::ranges::any_of(tables_of(terms), [](const table_use& use) {
           const std::string database = ascii_lower(use.name.database);
           return database == "mysql" || database == "performance_schema";
         });
}

sql_powers powers_by_kind(const sql_terms& terms) {
  const std::string_view kind = kind_of(terms);
  if (kind == "select" || kind == "use")
    return {};
  if (kind == "show") // EXPLAIN ANALYZE runs its statement.
    return {.writes = !terms[0].is("show") && (terms.has("update") || terms.has("delete") ||
                                               terms.has("insert") || terms.has("replace"))};
  if (kind == "transaction")
    return {.writes = mentions(terms.text(), {"write"}) || terms[0].is_any({"xa", "lock"})};
  if (kind == "set") // A variable's name may stand in any kind of quotes.
    return {.writes =
                mentions(terms.text(), {"read_only"}) ||
                (mentions(terms.text(), {"transaction"}) && mentions(terms.text(), {"write"})),
            .admin = mentions(terms.text(),
                              {"global", "persist", "password", "sql_log_bin", "gtid", "debug"}) ||
                     terms.has("role") || terms.has("statement") || terms.has("resource")};
  if (kind == "call")
    return {.writes = true, .routines = true};
  if (kind == "ddl")
    return {.writes = true, .files = terms.has("directory"), .admin = !defines_tables(terms)};
  if (terms[0].is("load"))
    return {.writes = true, .files = true};
  return {.writes = true, .admin = kind == "other"};
}

bool has_at_top(const sql_terms& terms, std::string_view keyword) {
  for (std::size_t at = 0; at < terms.size(); at = (terms[at].is("(") ? terms.closing(at) : at) + 1)
    if (terms[at].is(keyword))
      return true;
  return false;
}

} // namespace

std::string_view kind_of(const sql_terms& terms) {
  const sql_term& verb = verb_of(terms);
  for (const std::string_view own :
       {"select", "insert", "update", "delete", "replace", "set", "use", "call"})
    if (verb.is(own))
      return own;
  if (verb.is_any({"table", "values", "do"}))
    return "select";
  if (verb.is_any({"show", "explain", "describe", "desc"}))
    return "show";
  if (verb.is_any({"create", "alter", "drop", "truncate", "rename"}))
    return "ddl";
  // MariaDB's BEGIN NOT ATOMIC starts a program.
  const bool begins = (verb.is("begin") && terms.size() == (terms[1].is("work") ? 2 : 1)) ||
                      (verb.is("start") && terms[1].is("transaction"));
  const bool locks = verb.is_any({"lock", "unlock"}) && terms[1].is_any({"table", "tables"});
  if (begins || locks || verb.is_any({"commit", "rollback", "savepoint", "release", "xa"}))
    return "transaction";
  return "other";
}

sql_powers powers_of(const sql_terms& terms, const std::set<std::string>& functions) {
  sql_powers powers = powers_by_kind(terms);
  powers.admin =
      powers.admin || terms.has_doubtful_start() || (powers.writes && names_system_table(terms));
  powers.writes = powers.writes || locks_or_counts(terms);
  powers.routines = powers.routines || calls_any(terms, functions);
  powers.files = powers.files || uses_files(terms);
  return powers;
}

bool has_settled_result(const sql_terms& terms) {
  for (std::size_t at = 0; at < terms.size(); ++at) {
    const sql_term& term = terms[at];
    if ((term.is("@") && terms[at + 1].is("@")) ||
        term.is_any({"current_timestamp", "current_date", "current_time", "current_user",
                     "localtime", "localtimestamp", "utc_timestamp", "utc_date", "utc_time",
                     "information_schema", "performance_schema"}) ||
        (terms[at + 1].is("(") &&
         term.is_any({"now", "sysdate", "curdate", "curtime", "rand", "uuid", "uuid_short", "user",
                      "version", "database", "schema", "connection_id", "last_insert_id",
                      "row_count", "session_user", "system_user"})) ||
        (term.is("unix_timestamp") && terms[at + 2].is(")")))
      return false;
  }
  return !terms.has("limit") || terms.has("order"); // Or any of the rows will do.
}

bool is_ordered(const sql_terms& terms) {
  return has_at_top(terms, "order");
}

} // namespace penstock
