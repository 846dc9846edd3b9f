#include "replay/sql_tables.hpp"

#include "core/text.hpp"

#include <set>

namespace penstock {
namespace {

bool ends_tables(const sql_term& term) {
  return term.is_any({"where", "set", "group", "order", "having", "limit", "union", "except",
                      "intersect", "window", "select", "values", "into", "returning", "lock",
                      "duplicate", "procedure"});
}

bool is_alias(const sql_term& term) {
  return term.is_identifier() && !ends_tables(term) &&
         !term.is_any({"on", "using", "join", "inner", "cross", "left", "right", "natural", "for",
                       "straight_join", "use", "force", "ignore", "partition", "from", "value"});
}

bool is_modifier(const sql_term& term) {
  return term.is_any({"low_priority", "high_priority", "delayed", "ignore", "into", "table", "if",
                      "not", "exists", "lateral"});
}

class table_finder {
public:
  explicit table_finder(const sql_terms& terms) : terms_{&terms} {}

  std::vector<table_use> run() && {
    const sql_terms& terms = *terms_;
    for (at_ = 0; at_ < terms.size(); ++at_) {
      if (terms[at_].is("(")) // It may hold joined tables, or a query.
        levels_.push_back({.is_query = expects_table_, .lists_tables = expects_table_});
      else if (terms[at_].is(")"))
        leave_level();
      else if (expects_table_)
        read_table();
      else if (!terms[at_ - 1].is_any({".", "@"}))
        read_keyword();
    }
    std::erase_if(found_, [&](const table_use& use) {
      return use.name.database.empty() && defined_.contains(ascii_lower(use.name.table));
    });
    return std::move(found_);
  }

private:
  struct level {
    /// FROM also stands in calls, such as EXTRACT's.
    bool is_query = true;
    /// A comma brings another table.
    bool lists_tables = false;
    bool lists_definitions = false;
  };

  void leave_level() {
    if (levels_.size() > 1)
      levels_.pop_back();
    expects_table_ = false;
  }

  void read_table() {
    const sql_terms& terms = *terms_;
    if (is_modifier(terms[at_]))
      return;
    expects_table_ = false;
    if (!terms[at_].is_identifier() ||
        terms[at_].is_any({"select", "with", "values", "dual", "json_table"})) {
      read_keyword();
      return;
    }
    table_name name{.table = terms[at_].identifier()};
    if (terms[at_ + 1].is(".") && terms[at_ + 2].is_identifier())
      name = {name.table, terms[at_ += 2].identifier()};
    const sql_term& next = terms[at_ + (terms[at_ + 1].is("as") ? 2 : 1)];
    std::string label = is_alias(next) ? next.identifier() : name.table;
    found_.push_back({std::move(name), std::move(label)});
  }

  void read_keyword() {
    const sql_terms& terms = *terms_;
    const sql_term& term = terms[at_];
    level& here = levels_.back();
    if (term.is("with") || (term.is(",") && here.lists_definitions)) {
      const sql_term& name = terms[at_ + (terms[at_ + 1].is("recursive") ? 2 : 1)];
      here = {.lists_definitions = !name.is("rollup")};
      defined_.insert(ascii_lower(name.identifier()));
    } else if (opens_list()) {
      here = {.lists_tables = true};
      expects_table_ = true;
    } else if (ends_tables(term)) {
      here = {.is_query = here.is_query || term.is("select")};
      expects_table_ = term.is("into") && terms[at_ + 1].is("table");
    } else {
      expects_table_ = (term.is(",") && here.lists_tables) || precedes_table();
    }
  }

  [[nodiscard]] bool opens_list() const {
    const sql_terms& terms = *terms_;
    const sql_term& term = terms[at_];
    if (term.is("from"))
      return levels_.back().is_query;
    if (term.is("update"))
      return !terms[at_ - 1].is_any({"for", "key", "on"});
    if (term.is("using"))
      return terms[0].is("delete") && terms[at_ + 1].is_identifier();
    return term.is_any({"table", "tables"}) && at_ <= 2 && terms[0].is_any({"drop", "lock"});
  }

  [[nodiscard]] bool precedes_table() const {
    const sql_terms& terms = *terms_;
    const sql_term& term = terms[at_];
    if (term.is_any({"join", "straight_join"}))
      return levels_.back().lists_tables && !terms[at_ - 1].is("for");
    if (term.is_any({"insert", "replace", "truncate"})) // Each is a function too.
      return !terms[at_ + 1].is("(") && !terms[at_ - 1].is("or") && !terms[0].is("load");
    if (term.is("on"))
      return terms[0].is_any({"create", "drop"}) && found_.empty();
    return term.is_any({"table", "references"});
  }

  const sql_terms* terms_;
  std::size_t at_ = 0;
  std::vector<level> levels_{1};
  bool expects_table_ = false;
  std::vector<table_use> found_;
  std::set<std::string> defined_;
};

bool is_named(const sql_term& term, std::string_view name) {
  return term.is_identifier() && equal_ignoring_case(term.identifier(), name);
}

} // namespace

std::vector<table_use> tables_of(const sql_terms& terms) {
  if (terms[0].is_any({"show", "grant", "revoke", "prepare", "flush"}))
    return {};
  return table_finder{terms}.run();
}

std::vector<std::string> names_of(const std::vector<table_use>& uses) {
  std::vector<std::string> names;
  std::set<table_name> seen;
  for (const table_use& use : uses)
    if (seen.insert(use.name).second)
      names.push_back(to_string(use.name));
  return names;
}

column_tie tie_of(const sql_terms& terms, const table_use& use, std::string_view column) {
  column_tie found = column_tie::loose;
  bool is_in_using = false;
  for (std::size_t at = 0; at < terms.size(); ++at) {
    is_in_using = terms[at].is("using") || (is_in_using && !terms[at].is(")"));
    const bool is_qualified = terms[at - 1].is(".");
    if (!is_named(terms[at], column) || (is_qualified && !is_named(terms[at - 2], use.label)))
      continue;
    const std::size_t start = is_qualified ? at - 2 : at;
    const bool equals_next = terms[at + 1].is_any({"=", "<=>"});
    const bool equals_last = terms[start - 1].is_any({"=", "<=>"});
    const bool is_listed = terms[at + 1].is("in");
    if ((equals_next && terms[at + 2].is_literal()) ||
        (equals_last && terms[start - 2].is_literal()) ||
        (is_listed && terms[at + 3].is_literal() && terms[at + 4].is(")")))
      return column_tie::to_value;
    if (equals_next || equals_last || is_listed || is_in_using)
      found = column_tie::to_column;
  }
  return found;
}

} // namespace penstock
