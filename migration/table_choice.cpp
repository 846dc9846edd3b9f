#include "migration/table_choice.hpp"

#include <algorithm>

namespace penstock {

bool table_choice::covers(const table_name& name, naming names) const {
  return is_all() || std::ranges::any_of(patterns, [&](const std::string& text) {
           const auto dot = text.find('.');
           const table_name pattern{dot == std::string::npos ? "*" : text.substr(0, dot),
                                    text.substr(dot + 1)};
           return glob_matches(names.fold(pattern), names.fold(name));
         });
}

} // namespace penstock
