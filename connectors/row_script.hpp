#pragma once

#include "core/row.hpp"
#include "core/row_key.hpp"
#include "core/schema.hpp"

#include <span>
#include <string>

namespace penstock {

/// Spells changes to rows for a person to read, and for the server's own client to run.
/// Each result is whole lines.
class row_script {
public:
  virtual ~row_script() = default;

  /// Gives the session the settings that the values need, and begins a transaction.
  [[nodiscard]] virtual std::string opening() const = 0;
  [[nodiscard]] virtual std::string closing() const = 0;

  [[nodiscard]] virtual std::string removal(const table& of, const row_key& key) const = 0;
  /// Leaves out what is unknown.
  [[nodiscard]] virtual std::string insertion(const table& of, const row& image) const = 0;
  [[nodiscard]] virtual std::string update(const table& of, const row& image,
                                           std::span<const std::size_t> columns) const = 0;
};

} // namespace penstock
