#pragma once

#include "tests/rig/database.hpp"

#include <nlohmann/json.hpp>

namespace penstock::test {

using nlohmann::json;

/// A place of its own in some kind of target, which is removed at the end of the scope. It is read
/// as any other client would read it, and never through Penstock.
class sink {
public:
  sink() = default;
  sink(const sink&) = delete;
  sink& operator=(const sink&) = delete;
  virtual ~sink() = default;

  /// A list in any order. A target that needs a table has `code`, the key, and `word` and `note`.
  [[nodiscard]] virtual json rows() = 0;

  /// Of the job, and of its database, table, index or file.
  std::string name = unique_name();
  std::string url;
  /// More keys for the target's section.
  std::string keys;
};

struct sink_kind {
  std::string name;
  /// Without one of these, its tests are skipped.
  lines servers;
  std::function<std::unique_ptr<sink>()> make;
};

/// The names of all kinds that this machine can run.
[[nodiscard]] lines sink_names();
/// The same, among these.
[[nodiscard]] lines sink_names(const lines& among);
[[nodiscard]] std::unique_ptr<sink> make_sink(const std::string& kind);

/// Both throw unless the server agrees, and return its answer. `path` follows the name.
json ask_index(const std::string& name, const std::string& method, const std::string& path,
               const json& body = {});
json ask_table(const std::string& name, const std::string& method, const std::string& path,
               const json& body = {});

/// What a search of the live alias finds, by id, without Penstock's fields.
[[nodiscard]] json documents_in(const std::string& index);
/// By row key and qualifier: text, null, or a child's fields. Tombstones are left out.
[[nodiscard]] json cells_in(const std::string& table);

} // namespace penstock::test
