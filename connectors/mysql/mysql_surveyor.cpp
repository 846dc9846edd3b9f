#include "connectors/mysql/mysql_surveyor.hpp"

#include "connectors/mysql/mysql_blueprint.hpp"
#include "connectors/mysql/mysql_creation.hpp"
#include "connectors/mysql/mysql_dialect.hpp"
#include "connectors/sql/translation.hpp"
#include "core/text.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace penstock {
namespace {

constexpr std::size_t weights_in_a_statement = 500;

void make_text(column& shape, std::size_t width, bool is_lob) {
  shape.type = column_type::text;
  shape.width = width;
  shape.is_lob = is_lob;
  shape.rounds_json = false;
  shape.charset = "utf8mb4";
  shape.collation = "utf8mb4_bin";
}

/// For a table of another engine, whose text has no character set and no limit.
void limit_text(blueprint& plan) {
  constexpr std::size_t keyed_width = 255;
  for (blueprint::field& each : plan.fields) {
    column& shape = each.spec.shape;
    if (shape.type == column_type::text && shape.charset.empty())
      make_text(shape, shape.width, shape.is_lob);
    const bool is_keyed = std::ranges::any_of(plan.indexes, [&](const blueprint::index& index) {
      return index.is_unique() &&
             std::ranges::count(index.parts, shape.name, &blueprint::index::part::column) > 0;
    });
    if (is_keyed && shape.width == 0 && (shape.type == column_type::text || shape.holds_bytes())) {
      shape.width = keyed_width;
      shape.is_lob = false;
      plan.losses.push_back(
          fmt::format("{} is in a key, so its length is limited to {}", shape.name, keyed_width));
    }
  }
}

/// A plain index takes the start of a long value.
void limit_indexes(blueprint& plan) {
  constexpr std::size_t prefix = 191;
  for (blueprint::index& index : plan.indexes)
    for (blueprint::index::part& part : index.parts)
      for (const blueprint::field& each : plan.fields)
        if (const column& shape = each.spec.shape;
            !index.is_unique() && shape.name == part.column &&
            (shape.type == column_type::text || shape.holds_bytes()) &&
            (shape.is_lob || shape.width > prefix))
          part.prefix = prefix;
}

/// Gives a translated table the words that `mysql_creation` needs.
void put_into_words(blueprint& plan) {
  plan.engine = "mysql";
  plan.charset = "utf8mb4";
  plan.collation = "utf8mb4_bin";
  if (!plan.comment.empty())
    plan.options = " COMMENT=" + mysql_literal(plan.comment);
  for (blueprint::field& each : plan.fields) {
    const column& shape = each.spec.shape;
    if (each.defaults_to_now)
      each.default_words = {{fmt::format("CURRENT_TIMESTAMP({})", shape.scale.value_or(0))}};
    // The server shows such a default otherwise than it was given.
    if (each.constant && (shape.is_lob || shape.holds_bytes() || shape.type == column_type::bit ||
                          each.constant->find_first_of("'\\") != std::string::npos)) {
      each.default_words = {{mysql_dialect().literal(shape, *each.constant)}};
      each.spec.default_value.reset();
    }
    if (!each.comment.empty())
      each.attributes = " COMMENT " + mysql_literal(each.comment);
  }
}

void adapt_to_mariadb(blueprint& plan) {
  for (blueprint::field& each : plan.fields)
    if (each.spec.shape.type == column_type::json) // What JSON stands for there.
      make_text(each.spec.shape, 0, true);
  std::erase_if(plan.indexes, [&](const blueprint::index& index) {
    if (std::ranges::none_of(index.parts, [](const auto& part) { return part.column.empty(); }))
      return false;
    plan.losses.push_back(
        fmt::format("index {} is left out: MariaDB cannot index an expression", index.name));
    return true;
  });
}

void adapt_to_mysql(blueprint& plan) {
  constexpr std::size_t longest_address = 45;
  for (blueprint::field& each : plan.fields) {
    if (each.type != "uuid" && each.type != "inet4" && each.type != "inet6")
      continue;
    plan.losses.push_back(
        fmt::format("{} is text: MySQL has no type {}", each.spec.shape.name, each.type));
    each.type = fmt::format("varchar({})", longest_address);
    make_text(each.spec.shape, longest_address, false);
  }
}

std::string collated(const wrapping& around, std::string_view text) {
  return around.before + mysql_literal(text) + around.after;
}

} // namespace

row mysql_surveyor::ask(std::string query) {
  return server_->session().run({std::move(query)}).at(0);
}

blueprint mysql_surveyor::read_blueprint(const table_schema& of) {
  server_->session().run({"SET sql_quote_show_create = 1"});
  blueprint plan = parse_mysql_blueprint(
      ask("SHOW CREATE TABLE " + mysql_dialect().name_of(of.name))[1].bytes(), of);
  if (plan.collation.empty()) // Another server may have another default.
    plan.collation = ask("SELECT default_collate_name FROM information_schema.character_sets "
                         "WHERE character_set_name = " +
                         mysql_literal(plan.charset))[0]
                         .bytes();
  return plan;
}

void mysql_surveyor::adapt(blueprint& plan) {
  const bool is_mariadb = ask("SELECT VERSION() LIKE '%MariaDB%'")[0].bytes() == "1";
  if (plan.engine != "mysql") {
    for (blueprint::field& each : plan.fields) // There it stays as it was, whatever that is.
      each.spec.shape.rounds_json = is_mariadb;
    plan = translate(std::move(plan), mysql_dialect(), detail::full);
    limit_text(plan);
    limit_indexes(plan);
    if (plan.is_verbatim)
      put_into_words(plan);
  }
  if (is_mariadb)
    adapt_to_mariadb(plan);
  else
    adapt_to_mysql(plan);
  adapt_collation(plan.charset, plan.collation, plan);
  for (blueprint::field& each : plan.fields)
    adapt_collation(each.spec.shape.charset, each.spec.shape.collation, plan);
}

void mysql_surveyor::adapt_collation(const std::string& charset, std::string& collation,
                                     blueprint& plan) {
  if (collations_.empty())
    collations_ = server_->collations();
  // MariaDB lists its newer ones without a character set, and utf8mb3 was once called utf8.
  const std::string ending = collation.substr(std::min(charset.size() + 1, collation.size()));
  if (collation.empty() || collations_.contains(collation) || collations_.contains(ending) ||
      (charset == "utf8" && collations_.contains("utf8mb3_" + ending)) ||
      (charset == "utf8mb3" && collations_.contains("utf8_" + ending)))
    return;
  std::string loss =
      fmt::format("collation {} becomes {}_bin: the target lacks it", collation, charset);
  if (std::ranges::count(plan.losses, loss) == 0)
    plan.losses.push_back(std::move(loss));
  collation = charset + "_bin";
}

std::vector<std::string> mysql_surveyor::creation(const blueprint& plan, const table_name& name) {
  if (!plan.is_verbatim)
    return sql_surveyor::creation(plan, name);
  return {"CREATE DATABASE IF NOT EXISTS " + mysql_dialect().quote(name.database),
          mysql_creation(plan, name)};
}

std::vector<std::string> mysql_surveyor::indexing(std::span<const blueprint::index> added,
                                                  const table_name& name) {
  return mysql_indexing(added, name);
}

std::vector<reference> mysql_surveyor::list_references() {
  return ask_references(
      "SELECT table_schema, table_name, column_name, referenced_table_schema, "
      "referenced_table_name, referenced_column_name FROM information_schema.key_column_usage "
      "WHERE referenced_table_name IS NOT NULL");
}

inventory mysql_surveyor::take_inventory() {
  return ask_inventory(
      "SELECT table_schema, table_name, table_rows, data_length + index_length FROM "
      "information_schema.tables WHERE table_type = 'BASE TABLE'",
      "SELECT table_schema, table_name, IF(table_type = 'VIEW', 'view', 'sequence') FROM "
      "information_schema.tables WHERE table_type IN ('VIEW', 'SEQUENCE') "
      "UNION ALL SELECT trigger_schema, trigger_name, 'trigger' FROM information_schema.triggers "
      "UNION ALL SELECT routine_schema, routine_name, 'routine' FROM information_schema.routines "
      "UNION ALL SELECT event_schema, event_name, 'event' FROM information_schema.events");
}

const std::string& mysql_surveyor::padding_weight(const wrapping& around) {
  if (!padding_weights_.contains(around.after))
    padding_weights_[around.after] =
        ask(fmt::format("SELECT IF({} = {}, WEIGHT_STRING({}), '')", collated(around, "a"),
                        collated(around, "a "), collated(around, " ")))[0]
            .bytes();
  return padding_weights_.at(around.after);
}

// WEIGHT_STRING keeps the trailing spaces that a comparison ignores, and what weighs as they do.
std::vector<std::string> mysql_surveyor::weigh(const column& of, const key_part& part,
                                               std::span<const std::string_view> texts) {
  const wrapping around = mysql_dialect().comparable(of, part);
  const std::string& padding = padding_weight(around);
  std::vector<std::string> weights;
  while (weights.size() < texts.size()) {
    statement query{"SELECT "};
    separator comma{", "};
    const std::size_t end = std::min(texts.size(), weights.size() + weights_in_a_statement);
    for (std::size_t at = weights.size(); at < end && !query.is_full(); ++at) {
      const std::string_view text = padding.empty() ? texts[at] : without_trailing(' ', texts[at]);
      query << comma()
            << (is_utf8(text) ? "WEIGHT_STRING(" + collated(around, text) + ") w" : "NULL");
    }
    const row found = ask(std::move(query.text));
    for (std::size_t at = 0; at < found.size(); ++at) {
      std::string_view weight = found[at].is_null() ? texts[weights.size()] : found[at].bytes();
      while (!padding.empty() && weight.ends_with(padding))
        weight.remove_suffix(padding.size());
      weights.emplace_back(weight);
    }
  }
  return weights;
}

} // namespace penstock
