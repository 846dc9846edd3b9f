#include "replay/sql_nature.hpp"

#include "core/sql_lexer.hpp"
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

/// As part of a keyword or of a name that is not a user's variable.
bool names_any(const sql_terms& terms, std::initializer_list<std::string_view> words) {
  if (has_doubtful_strings(terms))
    return mentions(terms.text(), words);
  for (std::size_t at = 0; at < terms.size(); ++at) {
    const bool is_name = !terms[at].is_literal() || terms[at + 1].is_any({"=", ":=", "(", "."});
    const bool is_users = terms[at - 1].is("@") && !terms[at - 2].is("@");
    if (is_name && !is_users && mentions(terms[at].text, words))
      return true;
  }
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
    return {.writes = names_any(terms, {"write"}) || terms[0].is_any({"xa", "lock"})};
  if (kind == "set")
    return {.writes = names_any(terms, {"read_only"}) ||
                      (names_any(terms, {"transaction"}) && names_any(terms, {"write"})),
            .admin = names_any(terms, {"global", "persist", "password", "sql_log_bin", "gtid",
                                       "debug", "role"}) ||
                     terms[1].is_any({"statement", "resource"})};
  if (kind == "call")
    return {.writes = true, .routines = true};
  if (kind == "ddl")
    return {.writes = true, .files = terms.has("directory"), .admin = !defines_tables(terms)};
  if (terms[0].is("load"))
    return {.writes = true, .files = true};
  return {.writes = true, .admin = kind == "other"};
}

bool is_volatile(const sql_terms& terms, std::size_t at) {
  const sql_term& term = terms[at];
  if (terms[at + 1].is("."))
    return mentions(term.text, {"information_schema", "performance_schema"});
  if (terms[at + 1].is("(") &&
      term.is_any({"now", "sysdate", "curdate", "curtime", "rand", "uuid", "uuid_short", "user",
                   "version", "database", "schema", "connection_id", "last_insert_id", "row_count",
                   "session_user", "system_user"}))
    return true;
  return term.is_any({"@", "current_timestamp", "current_date", "current_time", "current_user",
                      "localtime", "localtimestamp", "utc_timestamp", "utc_date", "utc_time"}) ||
         (term.is("unix_timestamp") && terms[at + 2].is(")"));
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
  powers.files = powers.files || names_any(terms, {"outfile", "dumpfile", "load_file"});
  return powers;
}

bool has_settled_result(const sql_terms& terms) {
  std::vector<bool> has_order(1); // For each open parenthesis.
  for (std::size_t at = 0; at < terms.size(); ++at) {
    if (terms[at].is("("))
      has_order.push_back(false);
    else if (terms[at].is(")") && has_order.size() > 1)
      has_order.pop_back();
    else if (terms[at].is("order"))
      has_order.back() = true;
    else if (is_volatile(terms, at) || (terms[at].is("limit") && !has_order.back()))
      return false;
  }
  return true;
}

bool is_from_trigger(const sql_terms& terms) {
  const auto qualifies_unknown = [&](std::string_view word) {
    bool qualifies = false;
    for (std::size_t at = 0; at < terms.size(); ++at) {
      if (terms[at].is(word) && !terms[at + 1].is("."))
        return false; // It is a table, or an alias.
      qualifies = qualifies ||
                  (terms[at].is(word) && !terms[at - 1].is_any({"from", "join", "into", "update"}));
    }
    return qualifies;
  };
  return kind_of(terms) != "ddl" && (qualifies_unknown("new") || qualifies_unknown("old"));
}

std::optional<std::string> database_used(std::string_view sql) {
  if (const auto first = sql_lexer{sql}.next(); !first || !equal_ignoring_case(first->text, "use"))
    return std::nullopt;
  const sql_terms terms{sql};
  return terms.size() == 2 && terms[1].is_identifier() ? std::optional{terms[1].identifier()}
                                                       : std::nullopt;
}

bool is_ordered(const sql_terms& terms) {
  return has_at_top(terms, "order");
}

} // namespace penstock
