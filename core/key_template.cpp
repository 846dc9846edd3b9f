#include "core/key_template.hpp"

#include "core/canonical.hpp"
#include "core/diagnostic.hpp"
#include "core/text.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <locale>

namespace penstock {
namespace {

constexpr std::size_t max_width = 40;
/// No id may be empty.
constexpr std::string_view empty_key = "%";

[[noreturn]] void refuse(std::string what, std::string fix = R"(write it like "{shop}:{id:010}")") {
  throw failure{{.what = std::move(what), .fix = std::move(fix)}};
}

void append_escaped(std::string& to, std::string_view bytes, std::string_view separator,
                    bool is_text) {
  for (const char letter : bytes) {
    const auto code = static_cast<unsigned char>(letter);
    if (letter == '%' || separator.starts_with(letter) || code < ' ' || (code > '~' && !is_text))
      to += fmt::format("%{:02X}", code);
    else
      to += letter;
  }
}

std::string unescaped(std::string_view text) {
  std::string bytes;
  for (std::size_t at = 0; at < text.size(); ++at) {
    unsigned char code = 0;
    const std::string_view digits = text.substr(at + 1, 2);
    const bool is_escape =
        text[at] == '%' &&
        std::from_chars(digits.begin(), digits.end(), code, 16).ec == std::errc{};
    bytes += is_escape ? static_cast<char>(code) : text[at];
    at += is_escape ? 2 : 0;
  }
  return bytes;
}

} // namespace

key_template::key_template(std::string_view text, const lookup_tables& lookups)
    : start_{text.substr(0, text.find('{'))} {
  for (text.remove_prefix(start_.size()); !text.empty();) {
    const std::size_t close = text.find('}');
    if (close == std::string_view::npos)
      refuse("has a { that is never closed");
    const std::string_view rest = text.substr(close + 1);
    const std::string then{rest.substr(0, rest.find('{'))};
    const bool is_last = then.size() == rest.size();
    if (then.empty() ? !is_last : then[0] == '%' || !std::ispunct(then[0], std::locale::classic()))
      refuse("has a placeholder that no punctuation follows, so two keys could look alike",
             "put a character such as : after it");
    add_piece(text.substr(1, close - 1), then, lookups);
    text = rest.substr(then.size());
  }
  if (columns_.empty())
    refuse("names no column");
  bind_formulas();
}

void key_template::add_piece(std::string_view inner, std::string then,
                             const lookup_tables& lookups) {
  const std::size_t colon = inner.rfind(':');
  const auto width = colon == std::string_view::npos
                         ? std::nullopt
                         : parse_number<std::size_t>(inner.substr(colon + 1));
  if (width > max_width)
    refuse(fmt::format("pads to more than {} digits", max_width));
  piece added{expression{width ? inner.substr(0, colon) : inner, lookups},
              {},
              width.value_or(0),
              std::move(then)};
  if (added.formula->is_column()) {
    const std::string name = added.formula->columns().front();
    if (std::ranges::any_of(
            columns_, [&](const std::string& other) { return equal_ignoring_case(other, name); }))
      refuse("has a column twice");
    added.inputs = {columns_.size()};
    added.formula.reset();
    columns_.push_back(name);
  }
  pieces_.push_back(std::move(added));
}

void key_template::bind_formulas() {
  for (piece& each : pieces_) {
    if (!each.formula)
      continue;
    for (const std::string& name : each.formula->columns()) {
      const auto found = std::ranges::find_if(
          columns_, [&](const std::string& other) { return equal_ignoring_case(other, name); });
      if (found == columns_.end())
        refuse(fmt::format("has a formula of {}, which stands alone in no placeholder", name),
               R"(write it like "{crc32(id) % 16:02}-{id}")");
      each.inputs.push_back(static_cast<std::size_t>(found - columns_.begin()));
    }
  }
}

bool key_template::pads(std::size_t column) const {
  return std::ranges::any_of(pieces_, [&](const piece& each) {
    return !each.formula && each.inputs[0] == column && each.width > 0;
  });
}

const key_template::piece& key_template::piece_at(std::size_t place, std::size_t count) const {
  static const piece inner{.then = ":"};
  static const piece last;
  if (!pieces_.empty())
    return pieces_[place];
  return place + 1 < count ? inner : last;
}

std::string key_template::spell(std::span<const column* const> of,
                                std::span<const value> parts) const {
  std::string text = start_;
  for (std::size_t place = 0; place < std::max(pieces_.size(), parts.size()); ++place) {
    const piece& each = piece_at(place, parts.size());
    std::string result;
    std::string_view bytes;
    bool is_text = true;
    if (each.formula) {
      std::vector<value> inputs;
      inputs.reserve(each.inputs.size());
      for (const std::size_t input : each.inputs)
        inputs.push_back(parts[input]);
      bytes = result = each.formula->evaluate(inputs).value_or("");
    } else {
      const std::size_t input = each.inputs.empty() ? place : each.inputs[0];
      bytes = parts[input].bytes();
      is_text = !of[input]->holds_bytes();
    }
    if (bytes.size() < each.width && !bytes.starts_with('-'))
      text.append(each.width - bytes.size(), '0');
    append_escaped(text, bytes, each.then, is_text && is_utf8(bytes));
    text += each.then;
  }
  return text.empty() ? std::string{empty_key} : text;
}

std::optional<std::vector<std::string>> key_template::read(std::span<const column* const> of,
                                                           std::string_view text) const {
  std::vector<std::string> parts(of.size());
  std::string_view rest =
      text == empty_key ? "" : text.substr(std::min(start_.size(), text.size()));
  for (std::size_t place = 0; place < std::max(pieces_.size(), of.size()); ++place) {
    const piece& each = piece_at(place, of.size());
    const std::string_view own =
        rest.substr(0, each.then.empty() ? rest.size() : rest.find(each.then[0]));
    rest.remove_prefix(std::min(own.size() + each.then.size(), rest.size()));
    if (each.formula)
      continue;
    const std::size_t input = each.inputs.empty() ? place : each.inputs[0];
    std::string scratch;
    parts[input] = canonical(*of[input], value{unescaped(own)}, scratch).bytes();
  }
  try {
    if (spell(of, std::vector<value>(parts.begin(), parts.end())) == text)
      return parts;
  } catch (const failure&) { // NOLINT(bugprone-empty-catch): then no row has that key.
  }
  return std::nullopt;
}

} // namespace penstock
