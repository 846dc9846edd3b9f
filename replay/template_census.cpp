#include "replay/template_census.hpp"

#include "replay/sql_nature.hpp"
#include "replay/sql_tables.hpp"

#include <fmt/format.h>

namespace penstock {

template_facts::template_facts(const sql_terms& terms, const sql_template& shape)
    : sql_id{spell_id(shape.id())}, kind{kind_of(terms)}, text{shape.text()},
      tables{names_of(tables_of(terms))} {}

const template_census::entry& template_census::count(std::string_view sql) {
  terms_.read(sql);
  shape_.read(terms_);
  cut_statements_ += terms_.is_cut() ? 1 : 0;
  with_placeholders_ += terms_.has_placeholders() ? 1 : 0;
  entry& found = entries_[shape_.id()];
  if (found.count++ == 0) {
    found.facts = {terms_, shape_};
    found.tables = fmt::to_string(fmt::join(found.facts.tables, " "));
  }
  return found;
}

std::vector<const template_census::entry*> template_census::busiest() const {
  std::vector<const entry*> all;
  all.reserve(entries_.size());
  for (const auto& [id, each] : entries_)
    all.push_back(&each);
  std::ranges::sort(all, [](const entry* one, const entry* other) {
    return std::tie(other->count, one->facts.sql_id) < std::tie(one->count, other->facts.sql_id);
  });
  return all;
}

} // namespace penstock
