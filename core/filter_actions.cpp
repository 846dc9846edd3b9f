#include "core/filter_actions.hpp"

#include "core/diagnostic.hpp"
#include "core/text.hpp"

#include <fmt/format.h>
#include <openssl/hmac.h>
#include <openssl/sha.h>
#include <utf8cpp/utf8.h>

#include <algorithm>
#include <array>

namespace penstock {
namespace {

/// A mistyped name would let the real column through.
[[noreturn]] void lacks(const std::string& name) {
  bad_message(fmt::format("needs column {}, which the row lacks", name),
              "give the column's name at that filter, and have the producer send full row images");
}

/// Nothing if a partial image has none of them, and so leaves the result as it was.
std::optional<std::vector<value>> inputs_of(const expression& formula, const draft_row& given,
                                            bool may_lack_all) {
  std::vector<value> inputs;
  for (const std::string& name : formula.columns())
    inputs.push_back(given[name]);
  const auto lacking = std::ranges::find(inputs, value{});
  if (lacking == inputs.end())
    return inputs;
  if (!may_lack_all || std::ranges::any_of(inputs, &value::is_known))
    lacks(formula.columns()[static_cast<std::size_t>(lacking - inputs.begin())]);
  return std::nullopt;
}

template <class Work>
auto on_this_row(Work work) {
  try {
    return work();
  } catch (const failure& bad) {
    throw filter_fault{bad.problem().what + "; expressions take whole numbers, and `lua` any"};
  }
}

std::string masked(std::string_view bytes, mask_style style, const std::string& secret) {
  if (style == mask_style::hash) {
    std::array<unsigned char, SHA256_DIGEST_LENGTH> digest{};
    HMAC(EVP_sha256(), secret.data(), static_cast<int>(secret.size()),
         reinterpret_cast<const unsigned char*>(bytes.data()), bytes.size(), digest.data(),
         nullptr);
    return to_hex({reinterpret_cast<const char*>(digest.data()), digest.size()});
  }
  constexpr std::size_t shown = 4;
  const auto length = style == mask_style::last4 && is_utf8(bytes)
                          ? static_cast<std::size_t>(utf8::distance(bytes.begin(), bytes.end()))
                          : 0;
  return fmt::format("****{}",
                     length > shown ? bytes.substr(utf8_prefix(bytes, length - shown).size()) : "");
}

} // namespace

filter::action keep_where(expression condition) {
  return [condition = std::move(condition)](draft_row& given) {
    const std::vector<value> inputs = inputs_of(condition, given, false).value();
    return on_this_row([&] { return condition.is_true(inputs); });
  };
}

filter::action rename_columns(decltype(filter::renames) renames) {
  return [renames = std::move(renames)](draft_row& given) {
    for (const auto& [name, new_name] : renames)
      if (given.is_complete && !given[name].is_known())
        lacks(name);
    for (draft_row::cell& each : given.cells) {
      const auto found = std::ranges::find_if(
          renames, [&](const auto& entry) { return equal_ignoring_case(entry.first, each.name); });
      if (found != renames.end())
        each.name = found->second.value_or("");
    }
    std::erase_if(given.cells, [](const draft_row::cell& each) { return each.name.empty(); });
    return true;
  };
}

filter::action set_columns(std::vector<std::pair<std::string, std::string>> constants) {
  return [constants = std::move(constants)](draft_row& given) {
    for (const auto& [name, text] : constants)
      given.set(name, value{text});
    return true;
  };
}

filter::action compute_columns(std::vector<std::pair<std::string, expression>> formulas) {
  return [formulas = std::move(formulas)](draft_row& given) {
    std::vector<draft_row::cell> results;
    for (const auto& entry : formulas) {
      const auto inputs = inputs_of(entry.second, given, !given.is_complete);
      results.push_back(
          {entry.first,
           inputs ? on_this_row([&] { return entry.second.evaluate(*inputs); }) : std::nullopt,
           inputs.has_value()});
    }
    for (const draft_row::cell& each : results)
      given.set(each.name, each.get());
    return true;
  };
}

filter::action mask_columns(std::vector<std::pair<std::string, mask_style>> styles,
                            std::string secret) {
  return [styles = std::move(styles), secret = std::move(secret)](draft_row& given) {
    for (const auto& [name, style] : styles) {

      if (const value cell = given[name]; cell.is_present())
        given.set(name, value{masked(cell.bytes(), style, secret)});
      else if (!cell.is_known() && given.is_complete)
        lacks(name);
    }
    return true;
  };
}

} // namespace penstock
