#include "core/row_key.hpp"

#include "core/assert.hpp"

namespace penstock {
namespace {

// A length is a run of these, each counting in full, and then one smaller byte.
constexpr std::size_t length_continues = 255;

} // namespace

row_key::row_key(std::span<const value> parts) {
  for (const value& part : parts)
    append(part);
}

row_key::row_key(const unique_key& index, const row& image) {
  for (const key_part& part : index.parts)
    append(image[part.column]);
}

void row_key::append(value part) {
  PENSTOCK_ASSERT(part.is_present());
  const std::size_t length = part.bytes().size();
  bytes_.append(length / length_continues, static_cast<char>(length_continues));
  bytes_ += static_cast<char>(length % length_continues);
  bytes_ += part.bytes();
}

std::vector<value> row_key::parts_of(std::string_view bytes) {
  std::vector<value> parts;
  for (std::string_view rest = bytes; !rest.empty();) {
    const std::size_t run = rest.find_first_not_of(static_cast<char>(length_continues));
    const std::size_t length = (run * length_continues) + static_cast<unsigned char>(rest.at(run));
    parts.emplace_back(rest.substr(run + 1, length));
    rest.remove_prefix(run + 1 + length);
  }
  return parts;
}

row key_image(const table& of, const row_key& key) {
  std::vector<value> cells(of.columns.size());
  const std::vector<value> parts = key.parts();
  for (std::size_t index = 0; index < parts.size(); ++index)
    cells[of.key().parts[index].column] = parts[index];
  return row{cells};
}

} // namespace penstock
