#include "connectors/sql/translation.hpp"

#include "core/canonical.hpp"
#include "core/conversion.hpp"
#include "core/fit.hpp"
#include "core/text.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace penstock {
namespace {

using index = blueprint::index;

void translate_default(const blueprint::field& given, detail kept, blueprint::field& made) {
  const column& was = given.spec.shape;
  column& shape = made.spec.shape;
  const auto& constant =
      kept == detail::full && given.constant ? given.constant : was.plain_default;
  std::string scratch;
  if (constant && !shape.auto_increment &&
      !misfit(shape, canonical(shape, value{*constant}, scratch)))
    made.spec.default_value = made.constant = constant;
  made.defaults_to_now =
      kept == detail::full && given.defaults_to_now && shape.type >= column_type::datetime;
  shape.plain_default = made.constant ? was.plain_default : std::nullopt;
  shape.has_default = made.constant || made.defaults_to_now;
}

const column& column_of(const blueprint& plan, const index::part& part) {
  return std::ranges::find_if(plan.fields,
                              [&](const blueprint::field& each) {
                                return equal_ignoring_case(each.spec.shape.name, part.column);
                              })
      ->spec.shape;
}

/// MySQL's SERIAL PRIMARY KEY makes such a one, which other engines drop or refuse.
bool repeats_a_key(const blueprint& made, const index& given) {
  return given.sort == index::kind::unique &&
         std::ranges::any_of(made.indexes, [&](const index& each) {
           return each.is_unique() && std::ranges::equal(each.parts, given.parts,
                                                         [](const auto& one, const auto& other) {
                                                           return one.column == other.column &&
                                                                  one.prefix == other.prefix;
                                                         });
         });
}

/// Why the index cannot be made. Empty if it can.
std::string_view obstacle(const blueprint& plan, const index& given, const dialect& speech,
                          detail kept) {
  if (std::ranges::any_of(given.parts, [](const auto& part) { return part.column.empty(); }))
    return "it rests on an expression";
  if (!given.condition.empty())
    return "it covers only some rows";
  if (given.is_unique())
    return {};
  if (kept == detail::least)
    return "no write needs it";
  if (given.sort != index::kind::plain || (plan.engine != "mysql" && !given.options.empty()))
    return "it is of a kind that only its own engine has";
  const bool is_too_large = std::ranges::any_of(given.parts, [&](const index::part& part) {
    const column& slot = column_of(plan, part);
    return slot.type == column_type::json ||
           (part.prefix > 0 && slot.is_lob && !speech.alters_freely());
  });
  return is_too_large ? "its values may be too large for an index" : "";
}

} // namespace

blueprint::field translate(const blueprint::field& given, const dialect& speech, detail kept,
                           std::vector<std::string>& losses) {
  const column& was = given.spec.shape;
  blueprint::field made{.spec = {.shape = speech.stored_as(was)},
                        .comment = kept == detail::full ? given.comment : ""};
  column& shape = made.spec.shape;
  shape.nullable = was.nullable;
  shape.auto_increment = was.auto_increment;
  shape.generated = false; // It gets the source's values.
  translate_default(given, kept, made);

  std::ranges::move(list_losses(was, shape), std::back_inserter(losses));
  const auto lose = [&](bool is_lost, std::string_view what) {
    if (is_lost)
      losses.push_back(fmt::format("the {} of {} is left out", what, was.name));
  };
  lose(was.has_default && !shape.has_default && !was.auto_increment && !was.generated, "default");
  lose(was.generated, "formula");
  lose(given.follows_updates, "ON UPDATE clause");
  lose(!given.check.empty(), "check");
  return made;
}

blueprint translate(blueprint plan, const dialect& speech, detail kept) {
  blueprint made{.is_verbatim = plan.is_verbatim && kept == detail::full,
                 .comment = kept == detail::full ? plan.comment : "",
                 .losses = std::move(plan.losses)};
  for (const blueprint::field& given : plan.fields)
    made.fields.push_back(translate(given, speech, kept, made.losses));

  for (index& each : plan.indexes) {
    if (const std::string_view why = obstacle(plan, each, speech, kept); !why.empty()) {
      made.losses.push_back(fmt::format("index {} is left out: {}", each.name, why));
      continue;
    }
    for (index::part& part : each.parts) {
      if (part.prefix > 0 && each.is_unique() && !speech.alters_freely())
        made.losses.push_back(
            fmt::format("key {} compares all of {}, and not its start", each.name, part.column));
      part = {.column = part.column,
              .prefix = speech.alters_freely() ? part.prefix : 0,
              .descends = part.descends && !each.is_unique()};
    }
    if (kept == detail::least || !repeats_a_key(made, each))
      made.indexes.push_back({each.sort, each.name, std::move(each.parts)});
  }
  if (!plan.checks.empty())
    made.losses.emplace_back("checks are left out");
  return made;
}

} // namespace penstock
