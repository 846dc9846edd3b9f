#include "connectors/store/job_record.hpp"

#include "connectors/records/job_codec.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace penstock {
namespace {

using nlohmann::json;

} // namespace

void require_known_format(const record& stored, const json& contents) {
  if (const int format = contents.at("format"); format > store_format)
    throw failure{{records_name,
                   fmt::format("record {} has format {}, and this release reads up to format {}",
                               stored.id, format, store_format),
                   "nothing was written",
                   "use the release that last wrote to this target, or a newer one"}};
}

void job_record::load() {
  const record stored = records_->read_one(id_);
  tag_ = stored.tag;
  entries_ =
      stored.text.empty() ? json{{"format", store_format}} : decoded(stored, [&](json contents) {
        require_known_format(stored, contents);
        return contents;
      });
}

void job_record::begin() {
  load();
  taken_.clear();
  is_open_ = true;
}

const json& job_record::entries() {
  if (!is_open_)
    load();
  return entries_;
}

json& job_record::take(const std::string& name) {
  json& entry = entries_[name];
  taken_.try_emplace(name, entry);
  return entry;
}

void job_record::commit() {
  is_open_ = false;
  if (std::ranges::all_of(taken_,
                          [&](const auto& entry) { return entries_[entry.first] == entry.second; }))
    return;
  const json own = entries_;
  while (!records_->swap(std::array{record{id_, to_text(entries_), tag_}}).at(0)) {
    load();
    for (const auto& [name, earlier] : taken_) {
      if (entries_[name] != earlier && entries_[name] != own[name])
        throw outage{outage::kind::busy, "another node changed the job's record meanwhile"};
      entries_[name] = own[name];
    }
  }
}

} // namespace penstock
