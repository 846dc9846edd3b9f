#include "connectors/store/definitions.hpp"

#include "connectors/records/job_codec.hpp"
#include "connectors/store/job_record.hpp"
#include "core/text.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace penstock {
namespace {

using nlohmann::json;

constexpr std::string_view id_prefix = "table|";

/// In the order of `column_type`. They are stored.
constexpr std::array type_names{"integer",  "bit",  "year", "decimal",  "real",
                                "text",     "json", "enum", "set",      "binary",
                                "geometry", "date", "time", "datetime", "timestamp"};

json encode(const column_spec& spec) {
  const column shape = without_limits(spec.shape);
  json stored{{"name", shape.name}, {"type", type_names.at(static_cast<std::size_t>(shape.type))}};
  const auto add_if = [&](bool is_wanted, const char* name, const auto& given) {
    if (is_wanted)
      stored[name] = given;
  };
  add_if(shape.type == column_type::real || (shape.padded && shape.holds_bytes()), "width",
         shape.width);
  add_if(shape.scale.has_value(), "scale", shape.scale.value_or(0));
  add_if(shape.is_unsigned, "unsigned", true);
  add_if(shape.padded, "padded", true);
  add_if(shape.is_lob, "lob", true);
  add_if(!shape.labels.empty(), "labels", shape.labels);
  return stored;
}

column decode_column(const json& stored) {
  const auto* const type = std::ranges::find(type_names, stored.at("type").get<std::string>());
  column shape{.name = stored.at("name"),
               .type = type == type_names.end()
                           ? column_type::text
                           : static_cast<column_type>(type - type_names.begin()),
               .width = stored.value("width", std::size_t{0}),
               .is_unsigned = stored.value("unsigned", false),
               .padded = stored.value("padded", false),
               .is_lob = stored.value("lob", false),
               .labels = stored.value("labels", std::vector<std::string>{})};
  if (stored.contains("scale"))
    shape.scale = stored["scale"];
  return without_limits(std::move(shape));
}

/// A table's key never changes, since its rows are stored under it.
void carry_out(const json& statement, json& definition) {
  if (definition.is_null())
    definition = {{"format", store_format},
                  {"columns", json::array()},
                  {"key", statement.value("key", json::array())}};
  json& columns = definition["columns"];
  for (json given : statement.at("columns")) {
    // NOLINTNEXTLINE(modernize-use-ranges): these iterators are no range to the compiler.
    const auto same = std::find_if(columns.begin(), columns.end(), [&](const json& each) {
      return equal_ignoring_case(each.at("name").get<std::string>(),
                                 given.at("name").get<std::string>());
    });
    if (same == columns.end()) {
      columns.push_back(std::move(given));
    } else if (statement.value("overrules", false)) {
      given["name"] = same->at("name");
      *same = std::move(given);
    }
  }
  if (definition["key"].empty())
    definition["key"] = statement.value("key", json::array());
}

void add_key(table_schema& into, const std::vector<std::string>& names, bool is_primary) {
  unique_key key{.name = is_primary ? "PRIMARY" : "penstock_key", .primary = is_primary};
  for (const std::string& name : names)
    if (const auto index = into.find_column(name))
      key.parts.push_back({.column = *index});
  if (names.empty() || key.parts.size() < names.size() ||
      std::ranges::any_of(into.unique_keys, [&](const unique_key& other) {
        return std::ranges::is_permutation(other.parts, key.parts);
      }))
    return;
  for (const key_part& part : key.parts)
    into.columns[part.column].nullable = false;
  into.unique_keys.push_back(std::move(key));
}

json contents_of(const record& stored) {
  return stored.text.empty() ? json{} : decoded(stored, [&](json contents) {
    require_known_format(stored, contents);
    return contents;
  });
}

} // namespace

column without_limits(column shape) {
  const bool is_whole = shape.type == column_type::integer || shape.type == column_type::bit;
  if (shape.type != column_type::real && !(shape.padded && shape.holds_bytes()))
    shape.width = is_whole ? 64 : 0;
  // The scale stays, since messages without types are read by it.
  return {.name = std::move(shape.name),
          .type = shape.type,
          .width = shape.width,
          .scale = shape.scale,
          .is_unsigned = shape.is_unsigned,
          .padded = shape.padded,
          .is_lob = shape.is_lob,
          .is_widest = is_whole,
          .labels = std::move(shape.labels)};
}

bool is_store_name(std::string_view home) {
  constexpr std::size_t most_bytes = 200;
  const auto is_plain = [](char letter) {
    return static_cast<unsigned char>(letter) > ' ' &&
           std::string_view{R"(\/*?"<>|,#%+)"}.find(letter) == std::string_view::npos;
  };
  return !home.empty() && home.size() <= most_bytes && home.find_first_of("_.-") != 0 &&
         home != records_name && std::ranges::all_of(home, is_plain);
}

std::vector<std::string> spell_definition(const alteration& step, naming names, bool overrules) {
  using enum alteration::kind;
  if (step.sort != create_table && step.sort != add_column && step.sort != change_column)
    return {};
  json statement{{"table", names.fold(step.table).table}, {"columns", json::array()}};
  for (const column_spec& spec : step.columns)
    statement["columns"].push_back(encode(spec));
  for (const key_spec& key : step.keys)
    for (const key_spec::part& part : key.parts)
      if (key.primary)
        statement["key"].push_back(part.column);
  if (overrules || step.sort == change_column)
    statement["overrules"] = true;
  return {to_text(statement)};
}

void definitions::presume(const std::string& statement) {
  const std::string name = json::parse(statement).at("table");
  if (!is_store_name(name.substr(0, name.find(part_mark))))
    throw failure{{.what = fmt::format("no index or table can be called {}", printable(name)),
                   .effect = "its rows have nowhere to go",
                   .fix = "give it another name with `to`: one of letters, digits, _ . and -, that "
                          "starts with none of the last three"}};
  presumed_[name].push_back(statement);
}

void definitions::save() {
  for (const auto& [name, statements] : presumed_) {
    for (bool is_done = false; !is_done;) {
      record stored = records_->read_one(std::string{id_prefix} + name);
      json definition = contents_of(stored);
      for (const std::string& statement : statements)
        carry_out(json::parse(statement), definition);
      is_done = std::exchange(stored.text, to_text(definition)) == to_text(definition) ||
                records_->swap({&stored, 1}).at(0);
    }
  }
  presumed_.clear();
}

std::vector<table_schema> definitions::describe(std::span<const rule> rules, naming names) {
  std::map<std::string, json> all;
  for (const record& stored : records_->list_all(std::string{id_prefix}))
    all[stored.id.substr(id_prefix.size())] = contents_of(stored);
  for (const auto& [name, statements] : presumed_)
    for (const std::string& statement : statements)
      carry_out(json::parse(statement), all[name]);

  std::vector<table_schema> reached;
  for (const auto& [name, definition] : all) {
    table_schema found{.name = {.table = name}};
    const auto reaches = [&](const rule& by) {
      return !by.exclude && names.reaches(by, found.name);
    };
    if (std::ranges::none_of(rules, reaches))
      continue;
    for (const json& stored : definition.at("columns"))
      found.columns.push_back(decode_column(stored));
    add_key(found, definition.at("key"), true);
    for (const rule& by : rules)
      if (reaches(by))
        add_key(found, by.key, found.unique_keys.empty());
    reached.push_back(std::move(found));
  }
  return reached;
}

} // namespace penstock
