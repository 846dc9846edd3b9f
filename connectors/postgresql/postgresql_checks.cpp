#include "connectors/postgresql/postgresql_checks.hpp"

#include "connectors/postgresql/postgresql_dialect.hpp"
#include "connectors/postgresql/postgresql_schema.hpp"
#include "core/rule.hpp"

#include <absl/strings/str_replace.h>
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <map>

namespace penstock {
namespace {

/// Something that stands in the way of writing a table.
struct obstacle {
  /// A condition on `c`, its row of pg_class.
  std::string_view condition;
  /// Continues "table ...".
  const char* what;
  const char* effect;
  const char* fix;
};

constexpr auto obstacles = std::to_array<obstacle>({
    {R"(NOT (has_schema_privilege(c.relnamespace, 'USAGE') AND has_table_privilege(c.oid, 'SELECT')
        AND has_table_privilege(c.oid, 'INSERT') AND has_table_privilege(c.oid, 'UPDATE')
        AND has_table_privilege(c.oid, 'DELETE')))",
     "is one on which the user lacks a right", "the job could not write",
     "GRANT SELECT, INSERT, UPDATE, DELETE on it, and USAGE on its schema; `check --grants` prints "
     "all that it needs"},
    {R"(current_setting('session_replication_role') <> 'replica' AND EXISTS (
        SELECT FROM pg_constraint WHERE contype = 'f' AND c.oid IN (conrelid, confrelid)))",
     "has a foreign key, and the user may not turn those off",
     "rows arrive in any order, and a delete could cascade to rows that the source keeps",
     "GRANT SET ON PARAMETER session_replication_role to the user, or drop the key until the "
     "switch"},
    {"c.relkind = 'r' AND EXISTS (SELECT FROM pg_inherits WHERE inhparent = c.oid)",
     "has tables that inherit from it", "a delete would take their rows of the same key too",
     "ALTER TABLE with NO INHERIT on them, until the switch"},
    {"row_security_active(c.oid)", "has row security for this user",
     "the job could not see all of its rows", "give the user BYPASSRLS"},
    {R"(EXISTS (SELECT FROM pg_rewrite WHERE ev_class = c.oid))", "has a rule",
     "the server refuses an upsert on such a table",
     "drop the rule while Penstock writes the table"},
    {R"(EXISTS (SELECT FROM pg_class part WHERE part.relpersistence = 'u'
        AND c.oid IN (part.oid, pg_partition_root(part.oid))))",
     "is unlogged, or has such a partition", "a crash would empty it, and keep the checkpoints",
     "ALTER TABLE with SET LOGGED"},
    {R"(EXISTS (SELECT FROM pg_attribute WHERE attrelid = c.oid AND NOT attisdropped
        AND format_type(atttypid, atttypmod) LIKE 'numeric(%,-%'))",
     "has a numeric column of negative scale", "the server would round its values",
     "give the column a scale of 0"},
});

/// ON CONFLICT cannot use such an index. And a trigger enforces it, which is off with foreign keys.
void check_deferrable_keys(connection& session, const std::map<table_name, const table*>& written,
                           std::vector<diagnostic>& problems) {
  for (const row& found : session.run({R"(
      SELECT n.nspname, c.relname, x.relname FROM pg_index i JOIN pg_class x ON x.oid = i.indexrelid
        JOIN pg_class c ON c.oid = coalesce(pg_partition_root(i.indrelid), i.indrelid)
        JOIN pg_namespace n ON n.oid = c.relnamespace
      WHERE NOT i.indimmediate AND NOT x.relispartition)"}))
    if (const table_name name = table_named_in(found); written.contains(name))
      problems.push_back({.what = fmt::format("the key {} of table {} is deferrable",
                                              found[2].bytes(), to_string(name)),
                          .effect = "the server would refuse the upsert, or let duplicates in",
                          .fix = "make the constraint NOT DEFERRABLE until the switch"});
}

void check_obstacle(connection& session, const obstacle& kind,
                    const std::map<table_name, const table*>& written,
                    std::vector<diagnostic>& problems) {
  std::set<table_name> names;
  for (const row& found :
       session.run({fmt::format("SELECT n.nspname, c.relname FROM pg_class c JOIN pg_namespace n "
                                "ON n.oid = c.relnamespace WHERE c.relkind IN ('r', 'p') AND {}",
                                kind.condition)}))
    if (written.contains(table_named_in(found)))
      names.insert(table_named_in(found));
  if (!names.empty())
    problems.push_back(
        {.what = fmt::format(
             "table {} {}{}", to_string(*names.begin()), kind.what,
             names.size() > 1 ? fmt::format(" ({} more tables too)", names.size() - 1) : ""),
         .effect = kind.effect,
         .fix = kind.fix});
}

/// Runs GRANT for each schema that a glob matches. It has %I for the schema.
std::string for_schemas(const std::string& pattern, const std::string& grant) {
  const std::string like = absl::StrReplaceAll(
      pattern, {{"\\", "\\\\"}, {"_", "\\_"}, {"%", "\\%"}, {"*", "%"}, {"?", "_"}});
  return "DO " + postgresql_literal(fmt::format(
                     "DECLARE s name; BEGIN FOR s IN SELECT nspname FROM pg_namespace WHERE "
                     "nspname LIKE {} AND nspname !~ '^(pg_|information_schema$)' LOOP EXECUTE "
                     "format({}, s); END LOOP; END",
                     postgresql_literal(like), postgresql_literal(grant)));
}

} // namespace

std::vector<diagnostic> check_postgresql(connection& session, std::span<const table* const> written,
                                         std::span<const table* const> created) {
  std::map<table_name, const table*> by_name;
  for (const table* target : written)
    by_name[target->name] = target;
  std::vector<diagnostic> problems;
  for (const obstacle& kind : obstacles)
    check_obstacle(session, kind, by_name, problems);
  check_deferrable_keys(session, by_name, problems);

  const row state = session
                        .run({"SELECT has_database_privilege(current_database(), 'CREATE')::int, "
                              "current_setting('transaction_read_only')"})
                        .at(0);
  if (!created.empty() && state[0].bytes() == "0")
    problems.push_back({.what = fmt::format("the user may not create the schema {}",
                                            created.front()->name.database),
                        .effect = "the job could not keep its checkpoints",
                        .fix = "have an administrator GRANT CREATE ON DATABASE to the user, or "
                               "with a job file, run what `check --grants` prints"});
  if (state[1].bytes() == "on")
    problems.push_back({.what = "the server is read-only",
                        .effect = "the job waits until that ends",
                        .fix = "point the URL at the primary",
                        .level = severity::warning});
  return problems;
}

std::vector<std::string> postgresql_grants(const std::string& user,
                                           std::span<const permission> needed) {
  const dialect& speech = postgresql_dialect();
  const std::string to = " TO " + speech.quote(user);
  std::vector<std::string> statements;
  const auto add = [&](std::string statement) {
    if (std::ranges::count(statements, statement) == 0)
      statements.push_back(std::move(statement));
  };
  for (const permission& each : needed) {
    const auto grant = [&](const std::string& start) {
      add(is_glob(each.on.database)
              ? for_schemas(each.on.database,
                            fmt::format("{}%I{}", start, absl::StrReplaceAll(to, {{"%", "%%"}})))
              : fmt::format("{}{}{}", start, speech.quote(each.on.database), to));
    };
    const bool writes = each.up_to != permission::level::read;
    const std::string rights =
        writes ? "GRANT SELECT, INSERT, UPDATE, DELETE ON " : "GRANT SELECT ON ";
    grant(each.up_to == permission::level::alter ? "GRANT USAGE, CREATE ON SCHEMA "
                                                 : "GRANT USAGE ON SCHEMA ");
    if (is_glob(to_string(each.on)))
      grant(rights + "ALL TABLES IN SCHEMA ");
    else
      add(fmt::format("{}{}{}", rights, speech.name_of(each.on), to));
    if (each.on.database != "_penstock")
      grant(writes ? "GRANT USAGE, SELECT, UPDATE ON ALL SEQUENCES IN SCHEMA "
                   : "GRANT SELECT ON ALL SEQUENCES IN SCHEMA ");
    if (writes)
      add("GRANT SET ON PARAMETER session_replication_role" + to);
  }
  return statements;
}

} // namespace penstock
