#pragma once

#include "core/key_template.hpp"

#include <map>

namespace penstock {

/// How the rows of a table appear in their parent's document. The names are stored.
enum class part_shape : std::uint8_t {
  array,  ///< Of objects, in the order of their keys.
  object, ///< For one row to a parent.
  flat    ///< The same, among the parent's own fields.
};

[[nodiscard]] std::string_view to_string(part_shape shape);
[[nodiscard]] std::optional<part_shape> parse_part_shape(std::string_view name);

/// It stands between the names of an index and of a part, in the name of the part's table.
constexpr char part_mark = '/';

/// What a rule says of its rows' place in a store of documents or cells.
struct document_layout {
  /// Of the document, so that of a part is its parent's.
  key_template id;
  /// By column, in lower case. An empty name stands for all others.
  std::map<std::string, std::string> families;

  /// The field that has the rows. Empty unless they are part of another table's documents.
  std::string part;
  part_shape shape = part_shape::array;
  /// Of a part: the source's columns that have the parent's key.
  std::vector<std::string> parent;
  /// Whether other tables share the documents.
  bool is_joined = false;

  [[nodiscard]] const std::string& family_of(std::string_view column_name) const;
};

/// The same, for a table of a store.
class table_layout {
public:
  /// `id_columns` are those that spell the document's id, in the template's order.
  table_layout(document_layout terms, const table& of, const std::vector<std::size_t>& id_columns);

  [[nodiscard]] const document_layout& terms() const { return terms_; }
  [[nodiscard]] bool is_part() const { return !terms_.part.empty(); }
  /// The name of the index, or of HBase's table.
  [[nodiscard]] const std::string& home() const { return home_; }
  /// A part's row leaves out its parent's key, which the id gives.
  [[nodiscard]] bool is_implied(std::size_t column) const;

  /// Throws `failure` if a formula of the template does.
  [[nodiscard]] std::string id_of(const table& of, const row_key& key) const;
  /// What tells a row from the others of its part and document.
  [[nodiscard]] std::string name_of(const table& of, const row_key& key) const;
  /// The same for an image that lacks the implied columns. Nothing if it lacks more of the key.
  [[nodiscard]] std::optional<std::string> name_of(const table& of, const row& image) const;
  /// Nothing unless some key gives both.
  [[nodiscard]] std::optional<row_key> find_key(const table& of, std::string_view id,
                                                std::string_view name) const;

private:
  document_layout terms_;
  std::string home_;
  std::vector<std::size_t> implied_;
  /// Places among the parts of the row key.
  std::vector<std::size_t> in_id_;
  std::vector<std::size_t> in_name_;
};

} // namespace penstock
