#include "replay/ddl_rehearsal.hpp"

#include "connectors/mysql/mysql_dialect.hpp"
#include "core/diagnostic.hpp"
#include "core/text.hpp"
#include "replay/sql_terms.hpp"

#include <fmt/core.h>

namespace penstock {
namespace {

[[noreturn]] void refuse(std::string what, std::string fix) {
  throw failure{{.what = std::move(what), .effect = "nothing was tried", .fix = std::move(fix)}};
}

/// Reads a statement from left to right, and puts the tables that it meets in the scratch database.
class respelling {
public:
  respelling(const sql_terms& terms, std::string database, std::string scratch)
      : terms_{&terms}, database_{std::move(database)}, scratch_{std::move(scratch)} {}

  /// Moves past it.
  table_name take_table(std::size_t& at) const {
    const sql_terms& terms = *terms_;
    const bool is_qualified = terms[at + 1].is(".");
    const sql_term& last = terms[at + (is_qualified ? 2 : 0)];
    if (!terms[at].is_identifier() || !last.is_identifier())
      refuse("the statement lacks the name of a table", "write it bare, or in backticks");
    table_name name{is_qualified ? terms[at].identifier() : database_, last.identifier()};
    if (name.database.empty())
      refuse("nothing tells the database of table " + name.table,
             "write it as DATABASE.TABLE, or add --database");
    at += is_qualified ? 3 : 1;
    return name;
  }

  [[nodiscard]] std::string in_scratch(const table_name& name) const {
    return mysql_dialect().name_of({scratch_, name.table});
  }

  /// The text from that term to the end, comments and all.
  std::string rest_from(std::size_t first, std::vector<table_name>& needed) const {
    const sql_terms& terms = *terms_;
    std::string text;
    const char* copied = first < terms.size() ? terms[first].text.begin() : terms.text().end();
    for (std::size_t at = first; at < terms.size();) {
      const bool must_exist = terms[at - 1].is_any({"references", "table"});
      if (!must_exist && !follows_rename(at)) {
        ++at;
        continue;
      }
      text.append(copied, terms[at].text.begin());
      table_name name = take_table(at);
      text += " " + in_scratch(name);
      copied = terms[at - 1].text.end();
      if (must_exist)
        needed.push_back(std::move(name));
    }
    return text.append(copied, terms.text().end());
  }

private:
  [[nodiscard]] bool follows_rename(std::size_t at) const {
    const sql_terms& terms = *terms_;
    if (terms[at - 1].is("rename"))
      return !terms[at].is_any({"to", "as", "=", "column", "index", "key"});
    return terms[at - 2].is("rename") && terms[at - 1].is_any({"to", "as", "="});
  }

  const sql_terms* terms_;
  std::string database_;
  std::string scratch_;
};

void check_reach(const sql_terms& terms) {
  if (terms.has(";") || terms.is_cut())
    refuse("that is not one whole statement", "give one at a time");
  if (terms.has_executable_comments())
    refuse("the statement has a comment that only some servers execute",
           "write it without /*! and */");
  for (std::size_t at = 0; at < terms.size(); ++at)
    if (terms[at].is("union") ||
        (terms[at].is("directory") && terms[at - 1].is_any({"data", "index"})) ||
        (terms[at].is("connection") && (terms[at + 1].is("=") || terms[at + 1].is_literal())))
      refuse("the statement names other tables, folders or servers for its table's rows",
             "try it by hand, on a copy of the server");
}

} // namespace

ddl_rehearsal::ddl_rehearsal(std::string_view sql, const std::string& database,
                             const std::string& scratch) {
  const std::string bare = take_options(sql);
  const sql_terms terms{bare};
  const respelling names{terms, database, scratch};
  std::size_t at = 2;
  if (terms[0].is("alter") && terms[1].is("table")) {
    subject_ = names.take_table(at);
  } else {
    const std::size_t index = terms[1].is_any({"unique", "fulltext", "spatial"}) ? 2 : 1;
    at = index + (terms[index + 2].is("using") ? 5 : 3);
    if (!terms[0].is_any({"create", "drop"}) || !terms[index].is("index") ||
        !terms[at - 1].is("on"))
      refuse("the statement is no ALTER TABLE, CREATE INDEX or DROP INDEX", "give one of those");
    changes_ = fmt::format("{} {} ", terms[0].is("create") ? "ADD" : "DROP",
                           std::string_view{terms[1].text.begin(), terms[at - 2].text.end()});
    subject_ = names.take_table(at);
  }
  start_ = "ALTER TABLE " + names.in_scratch(subject_);
  takes_comma_ = !(terms[at].is("partition") && terms[at + 1].is("by")) && !terms[at].is("remove");
  changes_ += respelling{terms, subject_.database, scratch}.rest_from(at, others_);
  if (changes_.empty())
    refuse("the statement changes nothing", "say what to alter");
}

/// Returns the text without them.
std::string ddl_rehearsal::take_options(std::string_view sql) {
  const sql_terms terms{sql};
  check_reach(terms);
  std::string text{sql};
  const auto blank = [&](const sql_term& term) {
    std::fill_n(text.begin() + (term.text.begin() - sql.begin()), term.text.size(), ' ');
  };
  for (std::size_t at = 0, taken_comma = 0; at < terms.size(); ++at) {
    const std::size_t last = at + (terms[at + 1].is("=") ? 2 : 1);
    if (terms[at].is("algorithm") &&
        terms[last].is_any({"default", "instant", "nocopy", "inplace", "copy"}))
      algorithm_ = ascii_lower(terms[last].text);
    else if (terms[at].is("lock") && terms[last].is_any({"default", "none", "shared", "exclusive"}))
      asks_for_lock_ = terms[last].is_any({"shared", "exclusive"});
    else
      continue;
    for (std::size_t each = at; each <= last; ++each)
      blank(terms[each]);
    taken_comma = terms[at - 1].is(",") && taken_comma != at - 1 ? at - 1 : last + 1;
    if (terms[taken_comma].is(","))
      blank(terms[taken_comma]);
  }
  return text;
}

std::string ddl_rehearsal::statement(std::string_view options) const {
  return fmt::format("{} {}{} {}", start_, options, !options.empty() && takes_comma_ ? "," : "",
                     changes_);
}

std::string rehearsed_creation(std::string_view definition, const std::string& database,
                               const std::string& scratch, std::vector<table_name>& parents) {
  const sql_terms terms{definition};
  const respelling names{terms, database, scratch};
  if (!terms[0].is("create") || !terms[1].is("table"))
    refuse("the statement names a view", "name a table");
  for (std::size_t at = 0; at < terms.size(); ++at) // A copy of a link would have the real rows.
    if (terms[at].is("engine") &&
        !terms[at + 2].is_any({"innodb", "myisam", "aria", "memory", "rocksdb"}))
      refuse("a table has an engine that may keep its rows elsewhere",
             "try it by hand, on a copy of the server");
  std::size_t at = 2;
  const table_name own = names.take_table(at);
  return "CREATE TABLE IF NOT EXISTS " + names.in_scratch(own) + " " + names.rest_from(at, parents);
}

} // namespace penstock
