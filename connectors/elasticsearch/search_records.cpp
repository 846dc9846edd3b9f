#include "connectors/elasticsearch/search_records.hpp"

#include "connectors/elasticsearch/search_index.hpp"
#include "connectors/store/json_fields.hpp"
#include "core/diagnostic.hpp"

#include <fmt/format.h>

namespace penstock {

void search_records::make() {
  create_index(
      *client_, records_name,
      R"({"settings":{"number_of_shards":1,"auto_expand_replicas":"0-1","translog.durability":"request"},)"
      R"("mappings":{"dynamic":false,"properties":{"name":{"type":"keyword"},"text":{"type":"object","enabled":false}}}})");
}

std::vector<record> search_records::read(std::span<const std::string> ids) {
  std::vector<record> records;
  for (found_document& each : client_->get(records_name, ids))
    records.push_back(
        {ids[records.size()],
         each.source.empty() ? "" : std::string{parser_.parse(each.source).pick("text")[0].text()},
         std::move(each.condition)});
  return records;
}

std::vector<record> search_records::list(const std::string& prefix, const std::string& after,
                                         std::size_t limit, bool wants_texts) {
  std::string query =
      fmt::format(R"({{"size":{},"_source":{},"sort":["name"],"query":{{"prefix":{{"name":)", limit,
                  wants_texts);
  append_json_text(query, prefix);
  append_json_text(query += R"(}},"search_after":[)", after);
  std::vector<record> records;
  for (const json_value hit :
       json_value{client_->search(records_name, query + "]}").pick("hits")[0].pick("hits")[0]}) {
    const auto [id, source] = hit.pick("_id", "_source");
    records.push_back({std::string{id.text()}, std::string{source.pick("text")[0].text()}});
  }
  return records;
}

std::vector<bool> search_records::swap(std::span<const record> records) {
  const auto is_sent = [](const record& each) { return !each.text.empty() || !each.tag.empty(); };
  bulk_body body;
  for (const record& each : records) {
    if (!each.text.empty()) {
      std::string& text = body.replace(each.id, each.tag);
      append_json_text(text += R"({"name":)", each.id);
      append_json_text(text += R"(,"text":)", each.text);
      text += '}';
    } else if (is_sent(each)) {
      body.remove(each.id, each.tag);
    }
  }
  const std::vector<write_answer> answers = client_->bulk(records_name, body);
  std::vector<bool> done;
  auto answer = answers.begin();
  for (const record& each : records) {
    const auto sort = is_sent(each) ? (answer++)->sort : write_answer::kind::written;
    if (sort == write_answer::kind::rejected)
      throw failure{
          {records_name, fmt::format("the index refuses record {}", each.id),
           "the job stops; no row is lost",
           "raise the server's http.max_content_length, or drop the row's largest columns"}};
    done.push_back(sort == write_answer::kind::written);
  }
  return done;
}

} // namespace penstock
