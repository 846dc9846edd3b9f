#include "migration/stocktaking.hpp"

namespace penstock {

stock take_stock(const std::list<layout>& targets) {
  stock found;
  std::map<std::size_t, inventory> by_server;
  std::set<std::pair<std::size_t, std::string>> databases;
  for (const layout& on : targets) {
    for (const family& kin : on.families) {
      for (std::string& loss : on.expect(kin).losses)
        found.losses[describe(kin.model)].insert(std::move(loss));
      for (const source_table& from : kin.members) {
        if (!by_server.contains(from.server))
          by_server[from.server] = on.time.persist(
              [&] { return on.sources.server(from.server).surveyor().take_inventory(); });
        inventory& all = by_server[from.server];
        const table_name& name = from.definition->name;
        found.tables[describe(from)] = all.tables[name];
        if (!databases.emplace(from.server, name.database).second)
          continue;
        for (const inventory::object& each : all.others)
          if (each.name.database == name.database)
            found.unconverted.emplace(from.name.source + ":" + to_string(each.name), each.kind);
      }
    }
  }
  return found;
}

} // namespace penstock
