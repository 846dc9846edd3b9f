#pragma once

#include "config/job.hpp"
#include "connectors/table_surveyor.hpp"
#include "connectors/target.hpp"
#include "migration/pace.hpp"

#include <memory>
#include <vector>

namespace penstock {

/// A table that a rule covers. Unlike a `feeder`, it needs no table in the target.
struct source_table {
  /// Its place among the job's sources.
  std::size_t server = 0;
  const rule* by = nullptr;
  /// As the stream has it.
  table_name name;
  const table_schema* definition = nullptr;
};

/// `east:shop.orders`.
[[nodiscard]] std::string describe(const source_table& from);

/// The tables of the sources that go to the same tables of one target.
struct family {
  std::vector<source_table> members;
  /// Copies of a global table that are not applied.
  std::vector<source_table> spares;
  /// The first member with the commonest definition.
  source_table model;
  std::vector<table_name> destinations;
};

/// The sources' tables as they were when it was made. Calls throw `failure`.
class source_survey {
public:
  source_survey(const job& plan, const pace& time);

  /// They point into this, and into one target's rules.
  [[nodiscard]] std::vector<family> find_families(std::span<const rule> rules, naming names) const;
  [[nodiscard]] blueprint read_blueprint(const source_table& from);
  [[nodiscard]] target& server(std::size_t place) { return *sources_.at(place).link; }

private:
  struct listing {
    std::string name;
    std::unique_ptr<target> link;
    bool has_databases = true;
    std::vector<table_schema> tables;
  };

  [[nodiscard]] std::vector<source_table> find_covered(std::span<const rule> rules) const;

  pace time_;
  std::vector<listing> sources_;
};

} // namespace penstock
