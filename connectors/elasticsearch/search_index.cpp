#include "connectors/elasticsearch/search_index.hpp"

#include "connectors/store/document.hpp"
#include "connectors/store/store.hpp"
#include "core/text.hpp"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

namespace penstock {
namespace {

using nlohmann::json;

constexpr std::string_view no_index = "index_not_found_exception";

/// What is left to the first value goes wrong with the second: 1 then 1.5, or a date then a word.
json mapping_of(const column& slot) {
  using enum column_type;
  switch (slot.type) {
  case integer:
  case bit:
  case year:
    return {{"type", slot.is_unsigned ? "unsigned_long" : "long"}};
  case decimal:
  case real:
    return {{"type", "double"}};
  case date:
  case datetime:
  case timestamp: // A zero date is kept, and is not searched.
    return {{"type", "date"}, {"ignore_malformed", true}};
  case binary:
  case geometry:
    return {{"type", "binary"}};
  case enumeration:
  case set:
  case time:
    return {{"type", "keyword"}};
  default:
    return {{"type", "text"},
            {"fields", {{"keyword", {{"type", "keyword"}, {"ignore_above", 256}}}}}};
  }
}

/// Of the index, or of the first that the alias has. Null if there is none.
nlohmann::json describe_index(search_client& client, const std::string& name) {
  const search_client::answer given = client.ask("GET", path_of(name, "?flat_settings=true"));
  client.require(given, no_index);
  return given.error == no_index || given.body.size() == 0
             ? json{}
             : json::parse((*given.body.begin()).text());
}

bool takes_fields(const json& mapping) {
  const json dynamic = mapping.value("dynamic", json("true"));
  return (dynamic == "true" || dynamic == true) && mapping.value("enabled", true) &&
         mapping.value("dynamic_templates", json::array()).empty();
}

json unmapped_columns(const table& of, const json& mapping) {
  json wanted = json::object();
  const json present = mapping.value("properties", json::object());
  for (std::size_t index = 0; index < of.columns.size() && takes_fields(mapping); ++index)
    if (const column& slot = of.columns[index];
        !of.layout->is_implied(index) && !present.contains(slot.name) &&
        !slot.name.starts_with('_') && slot.name.find('.') == std::string::npos)
      wanted[slot.name] = mapping_of(slot);
  return wanted;
}

json unmapped_fields(const table& of, const json& mapping) {
  const document_layout& terms = of.layout->terms();
  const json present = mapping.value("properties", json::object());
  json wanted = json::object();
  if (!of.layout->is_part() || terms.shape == part_shape::flat) {
    wanted = unmapped_columns(of, mapping);
  } else if (const json part = present.value(terms.part, json::object()); takes_fields(mapping)) {
    if (json columns = unmapped_columns(of, part); !columns.empty())
      wanted[terms.part] = {{"type", part.value("type", "object")},
                            {"properties", std::move(columns)}};
  }
  for (const std::string_view name : {stamp_field, parts_field, deleted_field})
    if (!present.contains(name))
      wanted[std::string{name}] = name == deleted_field
                                      ? json{{"type", "boolean"}}
                                      : json{{"type", "object"}, {"enabled", false}};
  return wanted;
}

class scroll final : public key_cursor {
public:
  scroll(const search_client& client, const table& of) : client_{client}, of_{&of} {}
  scroll(const scroll&) = delete;
  scroll& operator=(const scroll&) = delete;

  ~scroll() override {
    try {
      if (!id_.empty())
        std::ignore =
            client_.ask_once("DELETE", "/_search/scroll", json{{"scroll_id", id_}}.dump());
    } catch (const std::exception&) { // NOLINT(bugprone-empty-catch): it expires.
    }
  }

  std::vector<row_key> next(std::size_t count) override {
    std::vector<row_key> keys;
    while (keys.empty() && !is_done_) {
      const auto [id, hits] = next_page(count).pick("_scroll_id", "hits");
      id_ = id.text();
      is_done_ = true;
      for (const json_value hit : json_value{hits.pick("hits")[0]}) {
        is_done_ = false;
        const auto [document_id, source] = hit.pick("_id", "_source");
        for (const auto& [name, each] : document{source, 0}.rows_of(*of_))
          if (each.fields && !each.is_hidden)
            keys.push_back(key_spelled(*of_, document_id.text(), name));
      }
    }
    return keys;
  }

private:
  /// A page whose answer was lost is not given again, so any trouble starts the listing afresh.
  json_value next_page(std::size_t count) {
    const std::string id = std::exchange(id_, {});
    if (id.empty()) {
      const json source = of_->layout->is_part() ? json(true) : json::array({deleted_field});
      return client_.search(of_->layout->home(),
                            json{{"size", std::min<std::size_t>(count, 1000)},
                                 {"sort", json::array({"_doc"})},
                                 {"_source", source}}
                                .dump(),
                            "&scroll=15m");
    }
    const search_client::answer given = client_.ask_once(
        "POST", "/_search/scroll", json{{"scroll", "15m"}, {"scroll_id", id}}.dump());
    if (given.status == 404)
      throw outage{outage::kind::busy, "the listing of the documents has expired"};
    std::ignore = client_.hits_of(given);
    return given.body;
  }

  search_client client_;
  const table* of_;
  std::string id_;
  bool is_done_ = false;
};

} // namespace

void create_index(search_client& client, const std::string& name, std::string_view definition) {
  if (describe_index(client, name).is_null())
    client.require(client.ask("PUT", path_of(name), definition),
                   "resource_already_exists_exception");
}

void prepare_index(search_client& client, const table& of) {
  const std::string& name = of.layout->home();
  create_index(client, name, "{}"); // Bare, so that the cluster's templates decide first.
  const json index = describe_index(client, name);
  if (const json wanted = unmapped_fields(of, index.at("mappings")); !wanted.empty())
    client.require(
        client.ask("PUT", path_of(name, "/_mapping"), json{{"properties", wanted}}.dump()));
  if (const std::string alias = name + "-live"; !index.at("aliases").contains(alias))
    client.require(
        client.ask("PUT", path_of(name, "/_alias" + path_of(alias)),
                   fmt::format(R"({{"filter":{{"bool":{{"must_not":{{"term":{{"{}":true}}}}}}}}}})",
                               deleted_field)));
}

std::vector<diagnostic> check_index(search_client& client, const std::string& name) {
  const json index = describe_index(client, name);
  std::vector<diagnostic> problems;
  if (index.is_null())
    return problems;
  const json& settings = index.at("settings");
  if (equal_ignoring_case(settings.value("index.translog.durability", ""), "async"))
    problems.push_back(
        {.what = fmt::format("index {} confirms writes before they are on disk", name),
         .effect = "nothing is written; a crash of the server would lose rows in silence",
         .fix = "set its index.translog.durability to request"});
  const json source = index.at("mappings").value("_source", json::object());
  if (!source.value("enabled", true) || source.contains("excludes") ||
      source.contains("includes") ||
      source.value("mode", settings.value("index.mapping.source.mode", "stored")) != "stored")
    problems.push_back({.what = fmt::format("index {} does not keep the whole _source", name),
                        .effect = "nothing is written; an update would lose fields",
                        .fix = "use an index that keeps it"});
  if (settings.value("index.default_pipeline", "_none") != "_none" ||
      settings.value("index.final_pipeline", "_none") != "_none")
    problems.push_back(
        {.what = fmt::format("index {} has an ingest pipeline", name),
         .effect = "it may change or drop documents, and runs again when one is rewritten",
         .fix = "use the job's `filters` instead",
         .level = severity::warning});
  return problems;
}

seq_no sample_index(search_client& client, const std::string& name) {
  // An index without any mapping does not know even this field.
  const json newest_first{{"_seq_no", {{"order", "desc"}, {"unmapped_type", "long"}}}};
  const json query{{"size", 200},
                   {"version", true},
                   {"sort", json::array({newest_first})},
                   {"_source", json::array({parts_field})}};
  seq_no highest = no_version;
  for (const json_value hit :
       json_value{client.search(name, query.dump()).pick("hits")[0].pick("hits")[0]}) {
    const auto [version, source] = hit.pick("_version", "_source");
    highest = std::max(
        highest,
        document{source, parse_number<seq_no>(version.text()).value_or(0)}.highest_version());
  }
  return highest;
}

std::unique_ptr<key_cursor> scroll_keys(const search_client& client, const table& of) {
  return std::make_unique<scroll>(client, of);
}

} // namespace penstock
