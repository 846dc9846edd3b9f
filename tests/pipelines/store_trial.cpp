#include "tests/pipelines/store_trial.hpp"

#include "tests/support/catch.hpp"

#include <fmt/core.h>

namespace penstock::test {

std::vector<layout> layouts() {
  std::vector<layout> present;
  const bool has_source = !server_engines().empty();
  const bool has_search = server("opensearch").has_value();
  const bool has_hbase = server("hbase").has_value();
  for (const layout each : {layout{false, true}, {true, false}, {true, true}})
    if (has_source && (has_hbase || !each.has_cells) && (has_search || !each.has_documents))
      present.push_back(each);
  return present;
}

store_trial::store_trial(layout of, const std::string& engine) : source{engine} {
  endpoints = fmt::format("[sources.old]\nurl = '{}'\n[targets.new]\nurl = '{}'\n", source.url(),
                          server(of.has_cells ? "hbase" : "opensearch").value());
  if (of.has_cells)
    cells.emplace(server("hbase").value(), name);
  if (of.has_documents)
    index.emplace(server("opensearch").value(), name);
  if (cells && index)
    endpoints += fmt::format("search = '{}'\n", server("opensearch").value());
  source.run("SET sql_mode = '', time_zone = '+00:00'");
}

void store_trial::add(const canal_table& table, const std::string& tuples,
                      const std::string& keys) {
  source.run(table.definition());
  if (!tuples.empty())
    source.run(fmt::format("INSERT INTO {} VALUES {}", table.name, tuples));
  rules += fmt::format("[[tables]]\nfrom = '{}.{}'\nto = '{}'\n{}\n", source.name(), table.name,
                       name, keys);
}

json store_trial::image(const canal_table& table, int id) {
  json row;
  for (const auto& [column, type] : table.columns) {
    std::string sent = column;
    if (type == "blob")
      sent = fmt::format("CONVERT(CONVERT({} USING latin1) USING utf8mb4)", column);
    else if (type.starts_with("enum") || type.starts_with("set") || type.starts_with("bit"))
      sent += " + 0";
    const std::string text =
        source.run(fmt::format("SELECT {} FROM {} WHERE id = {}", sent, table.name, id)).at(0);
    row[column] = text == "NULL" ? json{} : json(text);
  }
  return row;
}

void store_trial::publish(canal_table table, const std::string& type, const json& row,
                          const json& old) {
  table.database = source.name();
  send(table.message(type, row, old), std::stoi(row.at("id").get<std::string>()) % 2);
}

void store_trial::insert(const canal_table& table, int id, const std::string& rest) {
  source.run(fmt::format("INSERT INTO {} VALUES ({}, {})", table.name, id, rest));
  publish(table, "INSERT", image(table, id));
}

void store_trial::update(const canal_table& table, int id, const std::string& column,
                         const std::string& value) {
  const json old{{column, image(table, id).at(column)}};
  source.run(fmt::format("UPDATE {} SET {} = {} WHERE id = {}", table.name, column, value, id));
  publish(table, "UPDATE", image(table, column == "id" ? std::stoi(value) : id), old);
}

void store_trial::erase(const canal_table& table, int id) {
  publish(table, "DELETE", image(table, id));
  source.run(fmt::format("DELETE FROM {} WHERE id = {}", table.name, id));
}

void store_trial::check_orders(const lines& expected) const {
  const auto spell = [](const json& rows, const char* field) {
    lines found;
    for (const auto& [id, row] : rows.items())
      if (row.contains(field))
        found.push_back(id + " " + row.at(field).template get<std::string>());
    return found;
  };
  if (index)
    CHECK(spell(index->documents(), "state") == expected);
  if (cells)
    CHECK(spell(cells->rows(), "d:state") == expected);
}

} // namespace penstock::test
