#pragma once

#include "connectors/sql/connection.hpp"
#include "connectors/sql/dialect.hpp"
#include "connectors/table_reader.hpp"

#include <chrono>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <vector>

namespace penstock {

class table_surveyor;

/// Something in the target that acts by itself when a table is written.
struct side_effect {
  enum class kind : std::uint8_t { trigger, cascade };

  kind sort = kind::trigger;
  table_name table;
  /// The trigger, or the table that the cascade reaches.
  std::string name;
};

/// What a user may do to some tables.
struct permission {
  enum class level : std::uint8_t { read, write, alter };

  level up_to = level::read;
  /// Globs.
  table_name on;
};

/// All that a SQL engine adds to become a target.
class engine {
public:
  virtual ~engine() = default;

  [[nodiscard]] virtual connection& session() = 0;
  /// It outlives the engine.
  [[nodiscard]] virtual const dialect& speech() const = 0;
  [[nodiscard]] virtual bool has_lanes() const = 0;
  [[nodiscard]] virtual table_surveyor& surveyor() = 0;

  /// In the names of tables.
  [[nodiscard]] virtual bool ignores_case() = 0;
  /// Without the engine's own.
  [[nodiscard]] virtual std::vector<table_name> list_tables() = 0;
  [[nodiscard]] virtual std::vector<table_schema> describe(const std::set<table_name>& wanted) = 0;
  [[nodiscard]] virtual std::vector<side_effect> side_effects() = 0;
  /// By MySQL's names, if the engine has such.
  [[nodiscard]] virtual std::set<std::string> collations() { return {}; }

  /// What prevents writing these tables, and creating those. Changes nothing.
  [[nodiscard]] virtual std::vector<diagnostic> check(std::span<const table* const> written,
                                                      std::span<const table* const> created) = 0;
  /// Statements that give the user these. None where the engine has no users. Does not connect.
  [[nodiscard]] virtual std::vector<std::string>
  grants(std::span<const permission> /*needed*/) const {
    return {};
  }

  /// As `table_reader` describes them. The estimate is nothing where rows must be counted.
  [[nodiscard]] virtual std::optional<std::int64_t> estimate_rows(const table_name& /*name*/) {
    return std::nullopt;
  }
  [[nodiscard]] virtual std::int64_t count_running_statements() { return 0; }
  [[nodiscard]] virtual std::optional<std::chrono::seconds> replica_lag() {
    return std::chrono::seconds{};
  }

  [[nodiscard]] virtual log_position log_end() { return {}; }
  [[nodiscard]] virtual std::vector<log_position> followed_logs() { return {}; }
  [[nodiscard]] virtual std::uint64_t next_id(const table_name& /*name*/) { return 1; }
  [[nodiscard]] virtual id_series generated_ids() { return {}; }
  virtual void raise_next_id(const table_name& /*name*/, std::uint64_t /*next*/) {}
  [[nodiscard]] virtual id_series generated_ids_of(const table_name& /*name*/) {
    return generated_ids();
  }
  [[nodiscard]] virtual std::uint64_t lowest_free_id(const table_name& /*name*/) { return 1; }

  /// The server's name, if Penstock has never run on one.
  [[nodiscard]] virtual std::string untested_as() { return {}; }

  /// Lasting settings, made before a job first writes.
  virtual void prepare() {}
};

} // namespace penstock
