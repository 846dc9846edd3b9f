#include "connectors/hbase/hbase_target.hpp"

#include "connectors/hbase/hbase_store.hpp"
#include "connectors/hbase/layered_store.hpp"

namespace penstock {

std::unique_ptr<target> open_hbase_target(const endpoint& address, const std::string& job_name) {
  return make_store_target(address.search ? make_layered_store(address)
                                          : std::make_unique<hbase_store>(address, false),
                           address, job_name);
}

} // namespace penstock
