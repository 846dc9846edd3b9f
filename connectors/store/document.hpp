#pragma once

#include "connectors/store/json_fields.hpp"
#include "core/versioned_store.hpp"

#include <map>

namespace penstock {

/// The fields that Penstock adds to a document.
constexpr std::string_view stamp_field = "_penstock";
constexpr std::string_view parts_field = "_penstock_parts";
constexpr std::string_view deleted_field = "_penstock_deleted";

struct document_row {
  seq_no version = no_version;
  stamp by;
  /// A JSON object. Nothing for a tombstone.
  std::optional<std::string> fields;
  /// Only one row can be shown, unless the shape is an array.
  bool is_hidden = false;

  [[nodiscard]] stored_row as_stored(const table& of, const row_key& key) const;
};

/// So that numbers are in their order.
struct shorter_first {
  bool operator()(const std::string& one, const std::string& other) const {
    return one.size() == other.size() ? one < other : one.size() < other.size();
  }
};

/// By `table_layout::name_of`.
using document_rows = std::map<std::string, document_row, shorter_first>;

/// The rows of several tables in one JSON document. Each keeps its own version, and its tombstone.
/// The parent has all the fields that are no part's.
class document {
public:
  document() = default;
  /// `version` is the parent's, unless the document says otherwise. Throws `failure`.
  document(json_value source, seq_no version);

  [[nodiscard]] document_rows rows_of(const table& of) const;
  /// An empty `part` stands for the parent.
  void set_rows(const std::string& part, part_shape shape, document_rows rows);

  [[nodiscard]] seq_no highest_version() const;
  [[nodiscard]] std::string text() const;

private:
  /// Names, and values as they were written.
  using members = std::vector<std::pair<std::string, std::string>>;

  struct part_state {
    part_shape shape = part_shape::flat;
    /// Only the hidden ones have their fields here.
    document_rows rows;
    /// What it has among the document's fields. Nothing if it shows no row, and is no array.
    std::optional<members> shown;
  };

  void read_part(json_value notes, members& unclaimed);

  std::map<std::string, part_state> parts_;
};

} // namespace penstock
