#include "migration/schema_diff.hpp"

#include "core/canonical.hpp"
#include "core/text.hpp"
#include "migration/table_design.hpp"

#include <fmt/format.h>

#include <array>

namespace penstock {
namespace {

/// By subject: what two servers would both say of it, if they had the same.
using traits = std::map<std::string, std::string>;

std::string column_trait(const table_surveyor& speller, column_spec spec) {
  column& shape = spec.shape;
  std::string scratch;
  if (spec.default_value)
    spec.default_value = std::string{canonical(shape, value{*spec.default_value}, scratch).bytes()};
  if (shape.collation.starts_with("utf8_")) // Its older name.
    shape.collation.insert(4, "mb3");
  shape.charset.clear();                              // The collation tells.
  shape.nullable = shape.nullable || shape.generated; // MariaDB has no choice.
  std::string text = speller.spell(spec);
  if (shape.generated)
    return text + " GENERATED";
  return shape.has_default && !spec.default_value ? text + " DEFAULT (...)" : text;
}

traits traits_of(const blueprint& plan, const table_surveyor& speller, bool has_plain_indexes) {
  traits all;
  for (const blueprint::field& each : plan.fields)
    all["column " + ascii_lower(each.spec.shape.name)] = column_trait(speller, each.spec);
  for (const blueprint::index& each : plan.indexes)
    if (each.is_unique() || has_plain_indexes)
      all[describe(each)];
  return all;
}

/// Only what both blueprints can show is compared.
std::vector<schema_difference> compare(const blueprint& found, const blueprint& expected,
                                       const table_surveyor& speller) {
  const bool are_verbatim = found.is_verbatim && expected.is_verbatim;
  traits has = traits_of(found, speller, are_verbatim);
  std::vector<schema_difference> differences;
  for (const auto& [subject, wanted] : traits_of(expected, speller, are_verbatim)) {
    const auto same = has.extract(subject);
    if (same.empty())
      differences.push_back({subject, std::nullopt, wanted});
    else if (same.mapped() != wanted)
      differences.push_back({subject, same.mapped(), wanted});
  }
  for (const auto& [subject, extra] : has)
    differences.push_back({subject, extra, std::nullopt});
  return differences;
}

} // namespace

std::string describe(const blueprint::index& of) {
  constexpr std::array kinds{"primary key", "unique key", "index", "full-text index",
                             "spatial index"};
  std::vector<std::string> parts;
  for (const blueprint::index::part& part : of.parts) {
    std::string& text = parts.emplace_back(part.column.empty() ? "..." : ascii_lower(part.column));
    if (part.prefix > 0 && of.sort != blueprint::index::kind::spatial)
      text += fmt::format("({})", part.prefix);
  }
  return fmt::format("{} ({}){}", kinds.at(static_cast<std::size_t>(of.sort)),
                     fmt::join(parts, ", "), of.condition.empty() ? "" : " where ...");
}

void schema_diff::compare_sources(const layout& on, const family& kin) {
  const blueprint model = on.sources.read_blueprint(kin.model);
  table_surveyor& speller = on.sources.server(kin.model.server).surveyor();
  for (const auto* list : {&kin.members, &kin.spares}) {
    for (const source_table& from : *list) {
      if (!source_tables.insert(describe(from)).second)
        continue;
      blueprint found = on.sources.read_blueprint(from);
      // Rules that rename and drop otherwise are there to make up for differences.
      const bool is_ruled_alike =
          from.by->drop == kin.model.by->drop && from.by->rename == kin.model.by->rename;
      if (!is_ruled_alike)
        found = design_table(*from.by, std::move(found));
      const blueprint expected = is_ruled_alike ? model : design_table(*kin.model.by, model);
      if (found.engine != model.engine)
        on.time.persist([&] { speller.adapt(found); });
      if (auto differences = compare(found, expected, speller); !differences.empty())
        groups[{endpoint_role::source, describe(kin.model), std::move(differences)}].insert(
            describe(from));
    }
  }
}

void schema_diff::compare_targets(const layout& on, const family& kin) {
  const blueprint expected = on.expect(kin);
  table_surveyor& surveyor = on.link.surveyor();
  for (const table_name& name : kin.destinations) {
    if (!on.covers(name))
      continue;
    target_tables.insert(on.describe(name));
    std::vector<schema_difference> differences{{"table", std::nullopt, ""}};
    if (const table_schema* found = on.find(name))
      differences = compare(on.time.persist([&] { return surveyor.read_blueprint(*found); }),
                            expected, surveyor);
    if (!differences.empty())
      groups[{endpoint_role::target, kin.model.by->location, std::move(differences)}].insert(
          on.describe(name));
  }
}

} // namespace penstock
