#include "config/sections.hpp"

#include "core/text.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <ranges>

namespace penstock {
namespace {

constexpr std::int64_t max_shards = 65'536;
constexpr std::size_t max_width = 20;

/// A name with placeholders. It fills those of the shard, and leaves those of the source's table.
class name_template {
public:
  name_template(const setting& given, const rule_terms& terms, bool has_shards) {
    const std::string text = given.text();
    for (std::string_view rest = text; !rest.empty();) {
      const std::size_t open = std::min(rest.find_first_of("{}*?"), rest.size());
      pieces_.push_back({std::string{rest.substr(0, open)}});
      if (open == rest.size())
        break;
      const std::size_t close = rest.find('}', open);
      const std::string_view inner = rest.substr(open + 1, close - open - 1);
      const bool is_of_source = inner == "db" || inner == "table" || inner == "source";
      if (rest[open] != '{' || close == std::string_view::npos || (!is_of_source && !has_shards))
        given.refuse("has a wildcard or an unknown placeholder",
                     "use only {db} and {table}, which stand for the source's names, {source}, and "
                     "{shard} beside `shard`");
      if (inner == "source")
        require_known_sources(given, *terms.plan);
      pieces_.push_back(is_of_source ? piece{fmt::format("{{{}}}", inner)}
                                     : read_piece(given, inner, terms));
      rest.remove_prefix(close + 1);
    }
  }

  [[nodiscard]] bool uses_shard() const {
    return std::ranges::any_of(pieces_, [](const piece& each) { return each.formula.has_value(); });
  }

  /// With no shard, a glob. Throws `failure`.
  [[nodiscard]] std::string fill(const std::optional<std::string>& shard = {}) const {
    std::string name;
    for (const auto& [text, formula, width] : pieces_) {
      if (!formula || !shard) {
        name += formula ? "*" : text;
        continue;
      }
      const std::string part = formula->evaluate(std::array{value{*shard}}).value_or("");
      if (part.empty() || part.find_first_of("{}*?.") != std::string::npos)
        throw failure{{.what = "gives NULL, or text that no name can have",
                       .fix = "correct it, or `shards`"}};
      name += fmt::format("{:0>{}}", part, width);
    }
    return name;
  }

private:
  struct piece {
    std::string text;
    std::optional<expression> formula;
    std::size_t width = 1;
  };

  static piece read_piece(const setting& given, std::string_view inner, const rule_terms& terms) {
    const std::size_t colon = inner.rfind(':');
    const auto width = colon == std::string_view::npos
                           ? std::nullopt
                           : parse_number<std::size_t>(inner.substr(colon + 1));
    expression formula =
        read_expression(given, width ? inner.substr(0, colon) : inner, terms.lookups);
    if (formula.columns().size() != 1 || !equal_ignoring_case(formula.columns()[0], "shard") ||
        width > max_width)
      given.refuse(
          "has an unknown placeholder",
          "write {shard}, an expression of it such as {shard / 128}, or with a width, {shard:04}");
    return {.formula = std::move(formula), .width = std::max<std::size_t>(width.value_or(1), 1)};
  }

  std::vector<piece> pieces_;
};

/// `use` gets the template as each of the rule's shards fills it.
template <class Use>
void fill_shards(const setting& given, const name_template& pattern, sharding& shards, Use use) {
  for (auto& [label, place] : shards.places) {
    std::string name;
    try {
      name = pattern.fill(label);
    } catch (const failure& bad) {
      given.refuse("has a placeholder that " + bad.problem().what, bad.problem().fix);
    }
    use(place, name);
  }
}

table_name as_table(const setting& given, const std::string& text) {
  const auto name = split_at_dot(text.find('.') == std::string::npos ? "{db}." + text : text);
  if (!name)
    given.refuse("is neither DATABASE.TABLE nor TABLE", R"(write it like "shop_new.{table}")");
  return *name;
}

std::string as_target(const setting& given, const std::string& name, const job& plan) {
  if (std::ranges::count(plan.targets, name, &endpoint::name) == 0)
    given.refuse(
        "names no target of this job",
        fmt::format("the targets are {}; letter case counts",
                    fmt::join(plan.targets | std::views::transform(&endpoint::name), ", ")));
  return name;
}

void number_shards(const setting& given, std::int64_t count, sharding& shards) {
  if (count < 1 || count > max_shards)
    given.refuse(fmt::format("gives {} shards", count),
                 fmt::format("give from 1 to {}", max_shards));
  for (std::int64_t number = 0; number < count; ++number)
    shards.places.try_emplace(std::to_string(number));
}

void read_labels(const setting& given, sharding& shards) {
  given.require_items("list the shards, or give their number");
  if (!given.node().is_array())
    number_shards(given, given.integer(1, max_shards), shards);
  else if (std::ssize(*given.node().as_array()) > max_shards)
    given.refuse("lists too many shards", fmt::format("give at most {}", max_shards));
  else
    given.read_items([&](const setting& item) { shards.places.try_emplace(item.scalar()); });
}

void infer_labels(const setting& given, sharding& shards) {
  if (const auto count = shards.formula.modulus())
    number_shards(given, *count, shards);
  else if (const lookup_table* results = shards.formula.table_of_results())
    for (const std::string& label : std::views::values(*results))
      shards.places.try_emplace(label);
  else
    given.refuse("does not show which shards there are",
                 "add `shards`: their number, or a list of their names");
}

/// Without one, what is read has no place to go.
sharding read_shards(const section& keys, const rule_terms& terms) {
  sharding shards{expression{"null", {}}};
  keys.read("shard", [&](const setting& given) {
    shards.formula = read_expression(given, given.text(), terms.lookups);
    if (!keys.has("shards"))
      infer_labels(given, shards);
  });
  keys.read("shards", [&](const setting& given) {
    if (!keys.has("shard"))
      given.refuse("has no use without `shard`",
                   R"(add the expression, as in shard = "user_id % 16")");
    read_labels(given, shards);
  });
  return shards;
}

} // namespace

expression read_expression(const setting& given, std::string_view text,
                           const lookup_tables& lookups) {
  try {
    return {text, lookups};
  } catch (const failure& bad) {
    given.refuse("has an expression that " + bad.problem().what, bad.problem().fix);
  }
}

lookup_tables read_lookups(const setting& group) {
  lookup_tables all;
  group.read_members([&](const setting& whole) {
    lookup_table entries;
    whole.read_members([&](const setting& member) { entries[member.key()] = member.scalar(); });
    all[whole.key()] = std::make_shared<const lookup_table>(std::move(entries));
  });
  return all;
}

void read_destinations(const section& keys, const rule_terms& terms, rule& result) {
  sharding shards = read_shards(keys, terms);
  std::string identity = fmt::format("{} {}", shards.formula.identity(), shards.places.size());
  bool is_used = false;
  const auto read_template = [&](const setting& given) {
    const bool was_used = std::exchange(is_used, true); // One complaint is enough.
    name_template pattern{given, terms, keys.has("shard")};
    is_used = was_used || pattern.uses_shard();
    identity += pattern.uses_shard() ? fmt::format(" {:?}", given.text()) : "";
    return pattern;
  };

  for (sharding::place& place : std::views::values(shards.places))
    place.to = result.to;
  keys.read("to", [&](const setting& given) {
    const name_template pattern = read_template(given);
    result.to = as_table(given, pattern.fill());
    fill_shards(given, pattern, shards, [&](sharding::place& place, const std::string& name) {
      place.to = as_table(given, name);
    });
  });
  keys.read("targets", [&](const setting& list) {
    list.require_items("name the targets of these tables, or set `exclude = true`");
    list.read_items([&](const setting& item) {
      const name_template pattern = read_template(item);
      if (!pattern.uses_shard())
        result.targets.insert(as_target(item, item.text(), *terms.plan));
      fill_shards(item, pattern, shards, [&](sharding::place& place, const std::string& name) {
        place.targets.insert(as_target(item, name, *terms.plan));
        result.targets.insert(name);
      });
    });
  });

  keys.read("shard", [&](const setting& given) {
    if (!is_used && !shards.places.empty())
      given.refuse("decides nothing", "use {shard} in `to` or in `targets`");
    result.placement["shard"] = identity;
    result.shards = std::make_shared<const sharding>(std::move(shards));
  });
}

} // namespace penstock
