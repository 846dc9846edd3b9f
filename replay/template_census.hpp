#pragma once

#include "replay/sql_template.hpp"

#include <unordered_map>

namespace penstock {

/// What the statements of one SQL id have in common.
struct template_facts {
  template_facts() = default;
  template_facts(const sql_terms& terms, const sql_template& shape);

  std::string sql_id;
  std::string kind;
  std::string text;
  /// As its first statement spells them.
  std::vector<std::string> tables;
};

/// Counts statements by SQL id. Its memory grows only with the number of those.
class template_census {
public:
  struct entry {
    template_facts facts;
    /// With spaces between them.
    std::string tables;
    std::int64_t count = 0;
  };

  const entry& count(std::string_view sql);

  /// The most frequent first.
  [[nodiscard]] std::vector<const entry*> busiest() const;
  [[nodiscard]] std::int64_t cut_statements() const { return cut_statements_; }
  [[nodiscard]] std::int64_t with_placeholders() const { return with_placeholders_; }

private:
  sql_terms terms_;
  sql_template shape_;
  std::unordered_map<std::uint64_t, entry> entries_;
  std::int64_t cut_statements_ = 0;
  std::int64_t with_placeholders_ = 0;
};

} // namespace penstock
