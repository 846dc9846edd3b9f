#include "config/sections.hpp"
#include "core/ddl_definitions.hpp"
#include "core/filter_actions.hpp"
#include "core/text.hpp"

#include <absl/strings/str_replace.h>
#include <fmt/format.h>
#include <fmt/ranges.h>
#include <xxhash.h>

#include <algorithm>

namespace penstock {
namespace {

constexpr std::size_t secret_mark_digits = 4;
constexpr std::array kinds{"where", "rename", "drop", "set", "compute", "mask", "lua", "lua_file"};

/// Of a column that a filter gives, unless `types` says otherwise.
column usual_column(const std::string& name) {
  constexpr std::size_t characters = 255;
  return {.name = name, .width = characters, .charset = "utf8mb4"};
}

class filter_reader {
public:
  filter_reader(const setting& whole, const rule_terms& terms)
      : keys_{whole, section_kind::filter}, terms_{&terms}, made_{.location = whole.location()} {
    if (std::ranges::count_if(kinds, [&](const char* kind) { return keys_.has(kind); }) != 1)
      whole.refuse("has an item that is not one filter",
                   fmt::format("give each item just one of: {}", fmt::join(kinds, ", ")));
    made_.kind = *std::ranges::find_if(kinds, [&](const char* kind) { return keys_.has(kind); });
  }

  /// Adds to `identity` all that decides the filter's results.
  filter read(std::string& identity) && {
    keys_.read(made_.kind, [&](const setting& given) { read_kind(given); });
    keys_.read("types", [&](const setting& given) {
      given.read_members([&](const setting& member) { read_type(member); });
    });
    keys_.read("secret", [&](const setting& given) {
      if (made_.kind != "mask")
        given.refuse("has a use only beside `mask`", "remove it");
    });
    identity += fmt::format("{}({})", made_.kind.substr(0, made_.kind.find('_')), identity_);
    return std::move(made_);
  }

private:
  void read_kind(const setting& given) {
    if (made_.kind == "where") {
      const expression condition = read_expression(given, given.text(), terms_->lookups);
      made_.inputs = condition.columns();
      made_.may_refuse = true;
      identity_ = condition.identity();
      use(keep_where(condition));
    } else if (made_.kind == "rename" || made_.kind == "drop") {
      read_names(given);
    } else if (made_.kind == "set") {
      use(set_columns(read_products(given, [&](const setting& member) {
        std::string text = member.node().is_boolean()
                               ? fmt::format("{:d}", member.boolean()) // As MySQL has them.
                               : member.scalar();
        identity_ += fmt::format("{:?}", text);
        return text;
      })));
    } else if (made_.kind == "compute") {
      use(compute_columns(read_products(given, [&](const setting& member) {
        expression formula = read_expression(member, member.text(), terms_->lookups);
        std::ranges::copy(formula.columns(), std::back_inserter(made_.inputs));
        identity_ += formula.identity();
        return formula;
      })));
    } else if (made_.kind == "mask") {
      read_masks(given);
    } else {
      read_script(given);
    }
  }

  void use(filter::action action) {
    made_.start = [action = std::move(action)] { return action; };
  }

  template <class Read>
  auto read_products(const setting& table, Read read_one)
      -> std::vector<std::pair<std::string, decltype(read_one(table))>> {
    std::vector<std::pair<std::string, decltype(read_one(table))>> all;
    table.read_members([&](const setting& member) {
      if (find_product(member.key()) != nullptr)
        member.refuse("is given twice", "keep one of the two; letter case does not count");
      identity_ += fmt::format("{:?}", ascii_lower(member.key()));
      all.emplace_back(member.key(), read_one(member));
      made_.products.push_back(usual_column(member.key()));
    });
    return all;
  }

  column* find_product(const std::string& name) {
    const auto found = std::ranges::find_if(
        made_.products, [&](const column& each) { return equal_ignoring_case(each.name, name); });
    return found == made_.products.end() ? nullptr : &*found;
  }

  void read_rename(const setting& member) {
    std::string new_name = member.text();
    for (const auto& [other, others_new_name] : made_.renames) {
      if (equal_ignoring_case(other, member.key()))
        member.refuse("is renamed twice", "keep one of the two; letter case does not count");
      if (equal_ignoring_case(*others_new_name, new_name))
        member.refuse("gets the same name as `" + other + "`", "give each a name of its own");
    }
    made_.renames.emplace_back(member.key(), std::move(new_name));
  }

  void read_names(const setting& given) {
    if (made_.kind == "drop")
      for (std::string& name : read_columns(given))
        made_.renames.emplace_back(std::move(name), std::nullopt);
    else
      given.read_members([&](const setting& member) { read_rename(member); });
    for (const auto& [old_name, new_name] : made_.renames) {
      made_.inputs.push_back(old_name);
      identity_ += ascii_lower(fmt::format("{:?}{:?}", old_name, new_name.value_or("")));
    }
    use(rename_columns(made_.renames));
  }

  void read_masks(const setting& given) {
    std::string secret;
    keys_.read("secret", [&](const setting& text) { secret = text.text(); });
    auto styles = read_products(given, [&](const setting& member) {
      const std::string word = member.one_of({"all", "last4", "hash"});
      if (word == "hash" && !keys_.has("secret"))
        member.refuse("needs a secret, or anyone could hash the likely values",
                      R"(add secret = "${MASK_SECRET}" to the filter)");
      made_.inputs.push_back(member.key());
      identity_ += word;
      if (word == "hash")
        return mask_style::hash;
      return word == "all" ? mask_style::all : mask_style::last4;
    });
    // Another secret gives other hashes.
    draft_row probe{{{"probe", "penstock"}}};
    mask_columns({{"probe", mask_style::hash}}, secret)(probe);
    identity_ += probe["probe"].bytes().substr(0, secret_mark_digits);
    use(mask_columns(std::move(styles), std::move(secret)));
  }

  void read_script(const setting& given) {
    std::string source = made_.kind == "lua" ? given.text() : read_small_file(given.path());
    // To Lua, every kind of line end is one.
    source = absl::StrReplaceAll(source, {{"\r\n", "\n"}, {"\r", "\n"}});
    if (source.empty())
      given.refuse("names an empty file", "put the script in it, or remove the filter");
    if (source.starts_with("\xEF\xBB\xBF"))
      source.erase(0, 3);
    identity_ = fmt::format("{:016x}", XXH3_64bits(source.data(), source.size()));
    made_.may_refuse = true;
    try {
      made_.start = terms_->compile(source);
    } catch (const failure& bad) {
      given.refuse("has a script that " + bad.problem().what, bad.problem().fix);
    }
  }

  void read_type(const setting& member) {
    alteration found;
    const std::vector<sql_token> tokens = tokenize_sql("x " + member.text());
    if (!read_definition(sql_words{tokens}, found) || found.columns.size() != 1)
      member.refuse("is given a type that is not known",
                    R"x(write it as MySQL does: "bigint", "decimal(12,2)", "varchar(40)")x");
    column* product = find_product(member.key());
    if (product == nullptr && !made_.kind.starts_with("lua"))
      member.refuse("is no column that this filter gives", "correct its name, or remove it");
    if (product == nullptr)
      product = &made_.products.emplace_back();
    *product = found.columns[0].shape;
    product->name = member.key();
    if (product->has_charset() && product->charset.empty())
      product->charset = "utf8mb4";
  }

  section keys_;
  const rule_terms* terms_;
  filter made_;
  std::string identity_;
};

} // namespace

void read_filters(const section& keys, const rule_terms& terms, rule& result) {
  keys.read("filters", [&](const setting& list) {
    if (terms.plan->sync)
      list.refuse("cannot be undone by the reverse job", "remove it, or [sync]");
    list.read_items([&](const setting& item) {
      result.filters.push_back(filter_reader{item, terms}.read(result.placement["filters"]));
    });
  });
}

} // namespace penstock
