#include "connectors/hbase/hbase_records.hpp"

#include <algorithm>

namespace penstock {
namespace {

constexpr const char* text_column = "d:text";

record record_in(const hbase_row& stored) {
  const auto cell = stored.cells.find(text_column);
  const std::string text = cell == stored.cells.end() ? "" : cell->second.bytes;
  return {stored.key, text, text};
}

} // namespace

std::vector<record> hbase_records::read(std::span<const std::string> ids) {
  std::vector<row_request> wanted;
  for (const std::string& id : ids)
    wanted.push_back({id});
  std::map<std::string, hbase_row> found = client_->get(records_name, wanted);
  std::vector<record> records;
  for (const std::string& id : ids)
    records.push_back(record_in(found.try_emplace(id, hbase_row{id}).first->second));
  return records;
}

std::vector<record> hbase_records::list(const std::string& prefix, const std::string& after,
                                        std::size_t limit, bool /*wants_texts*/) {
  std::string end = prefix;
  ++end.back();
  std::vector<record> records;
  for (const hbase_row& stored : client_->scan(records_name, std::max(prefix, after), end, limit))
    records.push_back(record_in(stored));
  return records;
}

std::vector<bool> hbase_records::swap(std::span<const record> records) {
  std::vector<bool> done;
  for (const record& given : records)
    done.push_back(swap_one(given));
  return done;
}

bool hbase_records::swap_one(const record& given) {
  if (given.text.empty())
    return given.tag.empty() || client_->erase_if(records_name, given.id, text_column, given.tag);
  // A delete of the same millisecond would hide a new record.
  return client_->put_if(records_name, {given.id, {{text_column, {given.text}}}}, text_column,
                         given.tag) &&
         (!given.tag.empty() || !read_one(given.id).text.empty());
}

} // namespace penstock
