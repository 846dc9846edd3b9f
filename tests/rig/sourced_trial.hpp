#pragma once

#include "tests/rig/trial.hpp"

namespace penstock::test {

/// A job that has a source database too, with the same tables.
struct sourced_trial : trial {
  sourced_trial(const std::string& engine, const std::string& definition)
      : sourced_trial{engine, engine, {definition}} {}
  sourced_trial(const std::string& source_engine, const std::string& target_engine,
                const lines& definitions)
      : trial{target_engine, definitions}, source{source_engine} {
    for (const std::string& definition : definitions)
      source.run(definition);
    from = source.name() + ".*";
  }

  void list_source() { settings += "\n[sources.old]\nurl = \"" + source.url() + "\"\n"; }

  [[nodiscard]] std::string from_source(std::string message) const {
    return message.replace(message.find("shop"), 4, source.name());
  }
  void publish(int partition, const std::string& message) { send(partition, from_source(message)); }

  database source;
};

} // namespace penstock::test
