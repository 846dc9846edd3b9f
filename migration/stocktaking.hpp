#pragma once

#include "connectors/table_surveyor.hpp"
#include "migration/layout.hpp"

#include <list>

namespace penstock {

/// What there is to move, and what will not arrive as it is. Names are as `describe` gives them.
struct stock {
  /// Of the tables that the rules cover. SQLite's are zero.
  std::map<std::string, inventory::size> tables;
  /// By name and kind: what else their databases have, which Penstock does not convert.
  std::set<std::pair<std::string, std::string>> unconverted;
  /// By the table that `schema create` goes by.
  std::map<std::string, std::set<std::string>> losses;
};

/// Throws `failure`.
[[nodiscard]] stock take_stock(const std::list<layout>& targets);

} // namespace penstock
