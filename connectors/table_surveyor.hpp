#pragma once

#include "connectors/blueprint.hpp"
#include "core/row.hpp"
#include "core/row_key.hpp"

#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace penstock {

/// One column of a foreign key.
struct reference {
  table_name child;
  std::string column;
  table_name parent;
  /// Empty for its primary key.
  std::string parent_column;
};

/// What a server has, by its own statistics.
struct inventory {
  struct size {
    std::int64_t rows = 0;
    std::int64_t bytes = 0;
  };

  /// Something that is no table, and so is neither created nor copied.
  struct object {
    /// `view`, `trigger`, `routine`, `sequence` or `event`.
    std::string kind;
    table_name name;
  };

  std::map<table_name, size> tables;
  std::vector<object> others;
};

/// What preparing a migration asks of a server. It changes nothing. Calls throw as the target's do.
class table_surveyor {
public:
  virtual ~table_surveyor() = default;

  [[nodiscard]] virtual blueprint read_blueprint(const table_schema& of) = 0;
  /// Turns any server's blueprint into what this one would make of it.
  virtual void adapt(blueprint& plan) = 0;
  /// Statements that create the table, and its database. Requires an adapted blueprint.
  [[nodiscard]] virtual std::vector<std::string> creation(const blueprint& plan,
                                                          const table_name& name) = 0;
  /// Statements that add these indexes, none of them unique, to a table that is there.
  [[nodiscard]] virtual std::vector<std::string>
  indexing(std::span<const blueprint::index> /*added*/, const table_name& /*name*/) {
    return {};
  }

  /// Lines that a script needs before those.
  [[nodiscard]] virtual std::string script_settings() const = 0;
  /// A column as ALTER TABLE takes it, without its name.
  [[nodiscard]] virtual std::string spell(const column_spec& spec) const = 0;

  [[nodiscard]] virtual std::vector<reference> list_references() = 0;
  [[nodiscard]] virtual inventory take_inventory() { return {}; }

  /// For each text, bytes that are equal exactly where the key's part takes the texts for equal.
  /// Requires a part with a collation, and texts that are cut to its prefix.
  [[nodiscard]] virtual std::vector<std::string> weigh(const column& of, const key_part& part,
                                                       std::span<const std::string_view> texts) = 0;

  /// The first rows above a key, in its order, without those that have NULL in it.
  [[nodiscard]] virtual std::vector<row>
  read_page(const table& of, const std::optional<row_key>& after, std::size_t count) = 0;
  /// Those that have NULL in their key.
  [[nodiscard]] virtual std::int64_t count_keyless_rows(const table& of) = 0;
};

} // namespace penstock
