#include "core/identity.hpp"

#include "core/diagnostic.hpp"
#include "core/text.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>

namespace penstock {
namespace {

[[noreturn]] void refuse(const rule& by, const table_schema& target, const std::string& what,
                         std::string fix) {
  throw failure{{.where = by.location,
                 .what = fmt::format("table {} {}", to_string(target.name), what),
                 .effect = "nothing is written to it; a replay could duplicate or delete rows",
                 .fix = std::move(fix)}};
}

std::size_t find_key(const rule& by, const table_schema& target) {
  std::set<std::size_t> wanted;
  for (const std::string& name : by.key) {
    const auto column = target.find_column(name);
    if (!column)
      refuse(by, target, "has no column " + name, "give `key` the target's column names");
    wanted.insert(*column);
  }
  const auto is_wanted = [&](const unique_key& index) {
    if (wanted.empty())
      return index.primary;
    return !index.opaque && index.parts.size() == wanted.size() &&
           std::ranges::all_of(index.parts,
                               [&](const key_part& part) { return wanted.contains(part.column); });
  };
  const auto found = std::ranges::find_if(target.unique_keys, is_wanted);
  if (found != target.unique_keys.end())
    return static_cast<std::size_t>(found - target.unique_keys.begin());
  if (wanted.empty())
    refuse(by, target, "has no primary key",
           "add a primary key, set `key` to a unique, non-null column, or narrow `from`");
  refuse(by, target, fmt::format("has no unique index on exactly ({})", fmt::join(by.key, ", ")),
         "add that index, or change `key`");
}

bool never_arrives(const rule& by, const column& part) {
  const auto is_part = [&](const std::string& name) {
    return equal_ignoring_case(name, part.name);
  };
  return std::ranges::any_of(by.drop, is_part) &&
         std::ranges::none_of(by.rename, [&](const auto& names) { return is_part(names.second); });
}

std::vector<std::size_t> find_origins(const rule& by, const table_schema& target) {
  std::vector<std::size_t> origins;
  for (const auto& [name, text] : by.origin) {
    const auto index = target.find_column(name);
    if (!index || target.columns[*index].nullable || target.columns[*index].generated)
      refuse(by, target, fmt::format("has no plain, NOT NULL column {} for `origin`", name),
             "add it, as `penstock schema create` does");
    origins.push_back(*index);
  }
  for (const std::string& name : by.layout.parent) {
    const auto index = target.find_column(by.target_column(name).value_or(""));
    if (!index)
      refuse(by, target, fmt::format("has no column {} for `parent`", name),
             "give `parent` the source's names of columns that are not dropped");
    origins.push_back(*index);
  }
  std::ranges::sort(origins);
  return origins;
}

std::shared_ptr<const table_bucketing> find_buckets(const rule& by, const table_schema& target) {
  if (!by.sync)
    return nullptr;
  const auto columns =
      by.sync->formula ? by.columns_for(*by.sync->formula, target) : std::vector<std::size_t>{};
  if (!columns)
    refuse(by, target, "lacks a column that `bucket` names",
           "give `bucket` only columns that both sides have");
  return std::make_shared<const table_bucketing>(table_bucketing{*by.sync, *columns});
}

} // namespace

std::size_t choose_identity(const rule& by, const table_schema& target) {
  const std::size_t identity = find_key(by, target);
  for (const key_part& part : target.unique_keys[identity].parts) {
    const column& keyed = target.columns[part.column];
    const auto refuse_column = [&](const std::string& why) {
      refuse(
          by, target, fmt::format("has key column {}, which {}", keyed.name, why),
          "set `key` to unique, non-null columns that the source sends and that compare exactly");
    };
    if (keyed.nullable)
      refuse_column("may be NULL");
    if (keyed.generated)
      refuse_column("is generated");
    if (keyed.type == column_type::real)
      refuse_column("is a floating-point number");
    if (never_arrives(by, keyed))
      refuse_column("the rule drops");
    for (const column& made : by.products())
      if (equal_ignoring_case(made.name, keyed.name))
        refuse_column("a filter changes");
  }
  return identity;
}

table identify(std::span<const rule* const> all, const table_schema& target) {
  const rule& first = *all.front();
  const std::size_t identity = choose_identity(first, target);
  const std::vector<std::size_t> origins = find_origins(first, target);
  for (const rule* by : all) {
    const auto disagree = [&](std::string_view about, std::string_view keys) {
      throw failure{{
          .where = by->location,
          .what = fmt::format("this rule and the one at {} give table {} different {}",
                              first.location, to_string(target.name), about),
          .effect = "nothing is written to it; one row could be taken for two",
          .fix = fmt::format("give both rules the same {}", keys),
      }};
    };
    if (choose_identity(*by, target) != identity)
      disagree("keys", "`key`");
    if (find_origins(*by, target) != origins)
      disagree("origin columns", "columns in `origin` and `parent`");
    if (by->sync && first.sync && !by->sync->is_like(*first.sync))
      disagree("owners", "`bucket`, `owner` and `unit`");
  }
  table keyed{target, identity, origins};
  keyed.buckets = find_buckets(first, target);
  return keyed;
}

} // namespace penstock
