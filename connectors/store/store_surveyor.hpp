#pragma once

#include "connectors/table_surveyor.hpp"
#include "core/catalog.hpp"

namespace penstock {

/// Designs a schemaless store's definitions after the sources' tables.
[[nodiscard]] std::unique_ptr<table_surveyor> make_store_surveyor(naming names);

} // namespace penstock
