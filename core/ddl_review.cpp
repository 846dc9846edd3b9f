#include "core/ddl_review.hpp"

#include "core/ddl.hpp"
#include "core/table_review.hpp"
#include "core/target_specs.hpp"
#include "core/text.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace penstock {
namespace {

using enum alteration::kind;

const table* target_of(const catalog& tables, const table_name& source) {
  const rule* by = tables.rule_for(source);
  return by == nullptr ? nullptr : tables.first_destination(*by, source);
}

/// Many sources take a name in any letter case, and DDL has it as it was typed.
table_name as_copied(const catalog& tables, const table_name& typed) {
  const rule* by = best_rule(tables.rules(), typed);
  if (target_of(tables, typed) != nullptr || (by != nullptr && by->exclude))
    return typed;
  std::set<std::string> databases{typed.database, ascii_lower(typed.database)};
  std::set<std::string> names{ascii_lower(typed.table)};
  const auto consider = [&](const table_name& known) {
    if (equal_ignoring_case(known.database, typed.database))
      databases.insert(known.database);
    if (equal_ignoring_case(known.table, typed.table))
      names.insert(known.table);
  };
  for (const rule& each : tables.rules())
    consider(each.from);
  for (const table_schema& each : tables.definitions())
    consider(each.name);
  for (const std::string& database : databases)
    for (const std::string& name : names)
      if (target_of(tables, {database, name, typed.source}) != nullptr)
        return {database, name, typed.source};
  return typed;
}

gap creation_gap(const rule& by, const table_name& name, alteration cure, type_reliance reliance) {
  cure.table = name;
  cure.reliance = reliance;
  const char* advice = "";
  if (by.key.empty() && std::ranges::none_of(cure.keys, &key_spec::primary))
    advice = "give it a primary key, or exclude it";
  else if (std::ranges::any_of(cure.columns,
                               [](const column_spec& spec) { return spec.shape.generated; }))
    advice = "define its virtual columns as the source does, since not every producer sends them";
  return {.what = "has a new table",
          .cure = std::move(cure),
          .sort = *advice == '\0' ? gap::remedy::additive : gap::remedy::by_hand,
          .advice = advice};
}

/// Each of a rule's shards has the same gap.
void add_once(std::vector<std::string>& lines, std::string line) {
  if (std::ranges::count(lines, line) == 0)
    lines.push_back(std::move(line));
}

std::string show(std::span<const std::string> statements) {
  constexpr std::size_t most = 32;
  const auto shown = statements.first(std::min(statements.size(), most));
  return fmt::format(
      "run this on the target: {};{}", fmt::join(shown, "; "),
      shown.size() == statements.size()
          ? ""
          : fmt::format(" and {} more like it, for the other shards", statements.size() - most));
}

/// A schemaless target takes any column. What DDL does to rows that exist is for `verify` to find.
ddl_policy suit_to_notes(gap& found, std::string& what) {
  const alteration::kind sort = found.cure ? found.cure->sort : unreadable;
  if (sort == add_column || sort == change_column)
    found.sort = gap::remedy::additive;
  if (found.sort == gap::remedy::only_rows) {
    what += ", which takes `penstock copy --replace`";
    return ddl_policy::ignore;
  }
  if (sort == drop_column || sort == rename_column || sort == drop_key || sort == convert_text) {
    what +=
        sort == drop_column || sort == rename_column ? ", and older rows keep the old field" : "";
    return ddl_policy::ignore;
  }
  if (sort == rename_table || sort == drop_table || sort == replace_key)
    found.advice = "do the same to the store by hand, and skip the message";
  return ddl_policy::additive;
}

class statement_review {
public:
  explicit statement_review(const catalog& tables) : tables_{&tables} {}

  std::vector<std::string> review(std::span<const alteration> steps) && {
    for (std::size_t index = 0; index < steps.size(); ++index)
      review_step(steps[index], steps.subspan(index + 1));
    if (!wrongs_.empty())
      refuse();
    return std::move(notices_);
  }

private:
  void review_step(const alteration& step, std::span<const alteration> later) {
    const auto helper = tables_->as_helper(step.table);
    const bool is_about_columns = step.sort >= add_column;
    if (step.sort == drop_database)
      review_dropped_database(step.table);
    else if (step.sort == rename_table)
      review_rename(step, later);
    else if (!helper)
      review_table(step.table, step, later);
    else if (helper->is_successor && is_about_columns)
      review_table(helper->base, step, later);
  }

  void review_table(const table_name& source, const alteration& step,
                    std::span<const alteration> later) {
    const rule* by = tables_->rule_for(source);
    if (by == nullptr)
      return;
    for (const table_name& name : by->destinations(source))
      review_destination(*by, source, tables_->names().fold(name), step, later);
  }

  void review_destination(const rule& by, const table_name& source, const table_name& name,
                          const alteration& step, std::span<const alteration> later) {
    const table* target = tables_->find_table(name);
    if (target == nullptr) {
      if (step.sort == create_table)
        note(by, source, creation_gap(by, name, in_target(by, step), step.reliance));
      else if (step.sort == copy_table)
        note(by, source, copy_gap(by, name, step));
    } else if (step.sort == truncate || step.sort == move_rows) {
      if (by.operations.deletes)
        throw lost_rows{source,
                        step.sort == truncate ? "TRUNCATE" : "DDL that removes or adds rows"};
    } else if (step.sort == drop_table) {
      review_dropped(by, source, *target);
    } else if (step.sort == unreadable) {
      note(by, source,
           {.what = step.name.empty()
                        ? "ran DDL that is too large to follow"
                        : fmt::format("gives column {} a type that is not known", step.name),
            .advice = "do the same to the target, and skip the message"});
    } else if (!is_renaming_) { // What follows a rename speaks of a column that is yet to appear.
      for (gap& found : find_gaps(by, *target, step, later))
        note(by, source, std::move(found));
    }
  }

  [[nodiscard]] gap copy_gap(const rule& by, const table_name& name, const alteration& step) const {
    if (const table* known = target_of(*tables_, step.other))
      return creation_gap(by, name, definition_of(*known), step.reliance);
    return {.what = "has a new table like " + to_string(step.other),
            .advice = "create " + to_string(name) + " in the target"};
  }

  void review_dropped(const rule& by, const table_name& source, const table& target) {
    if (!by.operations.deletes)
      return;
    if (by.merges() || by.shards)
      note(by, source,
           {.what = "takes the table away",
            .advice = "delete its rows from the merged table, and skip the message"});
    else
      note(by, source,
           {.what = "drops the table",
            .cure = alteration{.sort = drop_table, .table = target.name},
            .advice = "exclude the table, in case other partitions still have rows"});
  }

  void review_dropped_database(const table_name& dropped) {
    for (const rule& by : tables_->rules()) {
      const table_name source{dropped.database, by.from.table, dropped.source};
      const auto is_filled_by_it = [&](const table* target) {
        return glob_matches(tables_->destination(by, source), tables_->names().fold(target->name));
      };
      if (!by.exclude && by.operations.deletes && by.matches(source) && !by.is_spare_copy(source) &&
          std::ranges::any_of(tables_->tables(), is_filled_by_it))
        note(by, source,
             {.what = "drops the database",
              .advice = "drop or empty its tables in the target, and skip the message"});
    }
  }

  void review_rename(const alteration& step, std::span<const alteration> later) {
    const auto leaving = tables_->as_helper(step.table);
    const auto arriving = tables_->as_helper(step.other);
    if (leaving && leaving->base == step.other)
      notices_.push_back(fmt::format("{} takes the place of {}, and is taken to have the same rows",
                                     to_string(step.table), to_string(step.other)));
    if (leaving && (arriving || leaving->base == step.other))
      return;
    if (arriving && arriving->base == step.table) {
      if (std::ranges::count(later, step.table, &alteration::other) > 0)
        return;
      if (step.other.table.ends_with("_del")) { // gh-ost can also swap in two statements.
        notices_.push_back(fmt::format(
            "{} steps aside, and is taken to come back with the same rows", to_string(step.table)));
        return;
      }
    }

    if (is_renaming_)
      return;
    const rule* by = leaving ? nullptr : tables_->rule_for(step.table);
    const rule* new_by = tables_->rule_for(step.other);
    const std::string what = "renames the table to " + to_string(step.other);
    if (by == nullptr && new_by != nullptr) {
      note(*new_by, step.table,
           {.what = what + ", whose rows were filtered until now",
            .advice = "copy them to the target, and skip the message"});
    } else if (const table* target = by == nullptr ? nullptr : target_of(*tables_, step.table);
               target != nullptr && target != target_of(*tables_, step.other)) {
      if (by->merges() || by->shards) {
        review_dropped(*by, step.table, *target);
        return;
      }
      if (std::ranges::count(later, step.table, &alteration::other) > 0) {
        note(*by, step.table,
             {.what = "puts another table in its place",
              .advice = "make the target's match the new one, and skip the message"});
        is_renaming_ = true;
        return;
      }
      const table_name name = tables_->destination(new_by == nullptr ? *by : *new_by, step.other);
      note(*by, step.table,
           {.what = what,
            .cure = alteration{.sort = rename_table, .table = target->name, .other = name},
            .advice = "first let the other partitions catch up"});
    }
  }

  void note(const rule& by, const table_name& source, gap found) {
    std::string what = fmt::format("in {} the source {}", to_string(source), found.what);
    const ddl_policy policy = tables_->names().is_schemaless && by.ddl != ddl_policy::ignore
                                  ? suit_to_notes(found, what)
                                  : by.ddl;
    if (policy == ddl_policy::ignore || found.sort == gap::remedy::none ||
        (policy == ddl_policy::additive && found.sort == gap::remedy::optional)) {
      add_once(notices_, what + "; the target is left as it is");
      return;
    }
    add_once(wrongs_, std::move(what));
    is_renaming_ = found.cure && found.cure->sort == rename_column;
    const auto spelled = found.cure ? tables_->spell(*found.cure) : std::vector<std::string>{};
    statements_.insert(statements_.end(), spelled.begin(), spelled.end());
    if (found.cure && spelled.empty())
      add_once(advice_, fmt::format("make {} match by hand, as no statement can{}",
                                    to_string(by.shards ? tables_->destination(by, source)
                                                        : found.cure->table),
                                    found.cure->reliance == type_reliance::none
                                        ? ""
                                        : ", or have the producer send types"));
    if (!found.advice.empty())
      add_once(advice_, std::move(found.advice));
    may_run_ = may_run_ && policy == ddl_policy::additive && !spelled.empty() &&
               found.sort == gap::remedy::additive;
  }

  [[noreturn]] void refuse() {
    if (!statements_.empty())
      advice_.push_back(show(statements_));
    throw unfit_target{{.what = fmt::to_string(fmt::join(wrongs_, "; ")),
                        .fix = fmt::to_string(fmt::join(advice_, "; "))},
                       may_run_ ? std::move(statements_) : std::vector<std::string>{}};
  }

  const catalog* tables_;
  std::vector<std::string> notices_;
  std::vector<std::string> wrongs_;
  std::vector<std::string> advice_;
  std::vector<std::string> statements_;
  bool may_run_ = true;
  bool is_renaming_ = false;
};

} // namespace

lost_rows::lost_rows(const table_name& source, std::string_view cause)
    : failure{{.what = fmt::format("the source ran {} on {}", cause, to_string(source)),
               .fix = "other partitions may be before or past this moment, so bring the target "
                      "table in line with the source by hand"}} {}

std::vector<std::string> review_ddl(const catalog& tables, std::vector<alteration> steps,
                                    type_reliance reliance) {
  for (alteration& step : steps) {
    step.reliance = reliance;
    step.table = as_copied(tables, step.table);
  }
  return statement_review{tables}.review(steps);
}

std::vector<std::string> review_event(const catalog& tables, const event& given,
                                      type_reliance reliance, const std::string& source) {
  if (given.action == event::kind::other)
    return {};
  std::vector<alteration> steps{{.sort = alteration::kind::truncate,
                                 .table = {std::string{given.database}, std::string{given.table}}}};
  if (given.action == event::kind::ddl)
    steps = read_ddl(given.statement, given.database);
  for (alteration& step : steps)
    step.table.source = step.other.source = source;
  return review_ddl(tables, std::move(steps), reliance);
}

} // namespace penstock
