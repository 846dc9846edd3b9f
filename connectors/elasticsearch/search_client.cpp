#include "connectors/elasticsearch/search_client.hpp"

#include "connectors/store/json_fields.hpp"
#include "core/backoff.hpp"
#include "core/text.hpp"

#include <fmt/format.h>

#include <numeric>
#include <thread>

namespace penstock {
namespace {

using namespace std::chrono_literals;

constexpr std::uint16_t usual_port = 9200;
constexpr std::size_t ids_in_a_request = 1000;
/// Then the caller hears of it, and waits longer.
constexpr int most_attempts = 6;
constexpr std::string_view no_index = "index_not_found_exception";

std::string authorization_of(const endpoint& address) {
  for (const auto& [name, text] : address.options)
    if (name != "api_key" || !address.user.empty() || text.empty() || printable(text) != text)
      throw failure{
          {address.location,
           name == "api_key" ? "`api_key` is not one line of text, or stands beside a user"
                             : fmt::format("there is no option `{}` here", name),
           "nothing was written",
           R"(log in with a user in the URL, or else with options = { api_key = "${KEY}" })"}};
  return address.options.empty() ? "" : "ApiKey " + address.options.at("api_key");
}

template <class Work>
auto patiently(Work work) {
  backoff waits{25ms, 1s};
  for (int attempt = 1;; ++attempt) {
    try {
      return work();
    } catch (const outage& trouble) {
      if (trouble.cause() != outage::kind::busy || attempt == most_attempts)
        throw;
      std::this_thread::sleep_for(waits.next());
    }
  }
}

/// Whether the fault is the document's, and not that of its index or of the server.
bool is_rejection(std::string_view status, std::string_view error) {
  return status == "400" && error != "index_closed_exception" &&
         error != "invalid_index_name_exception";
}

/// Only a conflict tells the version that a deleted document keeps for `index.gc_deletes`.
seq_no version_in(json_value conflict) {
  constexpr std::string_view label = "current version [";
  std::string_view reason = conflict.pick("reason")[0].text();
  const std::size_t start = reason.rfind(label);
  if (start == std::string_view::npos)
    return no_version;
  reason.remove_prefix(start + label.size());
  return parse_number<seq_no>(reason.substr(0, reason.find(']'))).value_or(no_version);
}

write_answer rejection(json_value error) {
  const auto [type, reason, cause] = error.pick("type", "reason", "caused_by");
  return {write_answer::kind::rejected,
          fmt::format("{}: {}{}{}", type.text(), reason.text(), cause.exists() ? ": " : "",
                      cause.pick("reason")[0].text())};
}

} // namespace

std::string path_of(const std::string& index, std::string_view rest) {
  return fmt::format("/{}{}", url_escaped(index), rest);
}

std::string& bulk_body::add(std::string_view action, std::string_view id) {
  starts_.push_back(text_.size());
  append_json_text(text_.append("{\"").append(action).append(R"(":{"_id":)"), id);
  return text_;
}

std::string& bulk_body::index(std::string_view id, seq_no version, std::string_view version_type) {
  fmt::format_to(std::back_inserter(add("index", id)),
                 ",\"version\":{},\"version_type\":\"{}\"}}}}\n", version, version_type);
  return text_;
}

std::string& bulk_body::replace(std::string_view id, std::string_view condition) {
  return add(condition.empty() ? "create" : "index", id).append(condition).append("}}\n");
}

void bulk_body::remove(std::string_view id, std::string_view condition) {
  add("delete", id).append(condition).append("}}");
}

std::string_view bulk_body::item(std::size_t place) const {
  const std::size_t end = place + 1 < starts_.size() ? starts_[place + 1] : text_.size();
  return std::string_view{text_}.substr(starts_[place], end - starts_[place]);
}

search_client::search_client(const endpoint& address)
    : http_{address, usual_port, authorization_of(address)} {}

search_client::answer search_client::parse(const http_reply& reply) {
  try {
    const json_value body = parser_.parse(reply.body);
    const auto [error] = body.pick("error");
    return {reply.status, body,
            std::string{error.is(json_kind::object) ? error.pick("type")[0].text() : error.text()}};
  } catch (const failure&) {
    http_.refuse(
        fmt::format("answers with status {}, and with no JSON that can be read", reply.status));
  }
}

search_client::answer search_client::ask_once(const char* method, const std::string& path,
                                              std::string_view body) {
  return parse(http_.send(method, path, body));
}

search_client::answer search_client::ask(const char* method, const std::string& path,
                                         std::string_view body) {
  return patiently([&] { return ask_once(method, path, body); });
}

void search_client::require(const answer& given, std::string_view tolerated) const {
  if (given.error == "index_closed_exception")
    throw outage{outage::kind::busy, "an index is closed"};
  if (given.status / 100 != 2 && (tolerated.empty() || given.error != tolerated))
    http_.refuse(fmt::format("answers with status {}: {}: {}", given.status, given.error,
                             given.body.pick("error")[0].pick("reason")[0].text()));
}

json_value search_client::search(const std::string& index, std::string_view query,
                                 std::string_view options) {
  const answer refreshed = ask("POST", path_of(index, "/_refresh"));
  require(refreshed, no_index);
  if (refreshed.error == no_index)
    return {};
  if (refreshed.body.pick("_shards")[0].pick("failed")[0].text() != "0")
    throw outage{outage::kind::busy, fmt::format("not all shards of {} answer", index)};
  const answer found = ask(
      "POST", path_of(index, fmt::format("/_search?allow_partial_search_results=false{}", options)),
      query);
  std::ignore = hits_of(found);
  return found.body;
}

json_value search_client::hits_of(const answer& given) const {
  require(given);
  const auto [shards, timed_out, hits] = given.body.pick("_shards", "timed_out", "hits");
  const auto [total, successful] = shards.pick("total", "successful");
  if (total.text() != successful.text() || timed_out.text() == "true")
    throw outage{outage::kind::busy, "not all shards answer"};
  return hits.pick("hits")[0];
}

std::vector<found_document> search_client::get(const std::string& index,
                                               std::span<const std::string> ids) {
  std::vector<found_document> found;
  while (found.size() < ids.size()) {
    const std::size_t done = found.size();
    patiently([&] {
      found.resize(done);
      get_page(index, ids.subspan(done, std::min(ids_in_a_request, ids.size() - done)), found);
    });
  }
  return found;
}

void search_client::get_page(const std::string& index, std::span<const std::string> ids,
                             std::vector<found_document>& found) {
  std::string request = R"({"ids":[)";
  for (const std::string& id : ids) {
    append_json_text(request, id);
    request += &id == &ids.back() ? "]}" : ",";
  }
  const answer given = ask_once("POST", path_of(index, "/_mget"), request);
  require(given);
  const auto [documents] = given.body.pick("docs");
  if (documents.size() != ids.size())
    http_.refuse("does not answer for each document");
  for (const json_value each : documents) {
    const auto [error, is_found, source, version, sequence, term] =
        each.pick("error", "found", "_source", "_version", "_seq_no", "_primary_term");
    // A shard that is away must not pass for one without the document.
    if (const std::string_view type = error.pick("type")[0].text();
        !is_found.exists() && type != no_index)
      throw outage{outage::kind::busy,
                   fmt::format("index {} cannot be read: {}", index, printable(type))};
    found_document& document = found.emplace_back();
    if (is_found.text() == "true")
      document = {
          source.exists() ? std::string{source.text()} : "{}",
          parse_number<seq_no>(version.text()).value_or(0),
          fmt::format(R"(,"if_seq_no":{},"if_primary_term":{})", sequence.text(), term.text())};
  }
}

std::vector<write_answer> search_client::bulk(const std::string& index, const bulk_body& body) {
  std::vector<write_answer> answers(body.size());
  std::vector<std::size_t> pending(body.size());
  std::iota(pending.begin(), pending.end(), 0);
  patiently([&] {
    std::vector<std::size_t> turned_away;
    try {
      while (!pending.empty()) {
        std::size_t count = 0;
        for (std::size_t bytes = 0;
             count < pending.size() &&
             (count == 0 || bytes + body.item(pending[count]).size() < most_request_bytes_);
             ++count)
          bytes += body.item(pending[count]).size() + 1;
        std::ranges::copy(send_items(index, body, std::span{pending}.first(count), answers),
                          std::back_inserter(turned_away));
        pending.erase(pending.begin(), pending.begin() + static_cast<std::ptrdiff_t>(count));
      }
    } catch (const outage&) {
      pending.insert(pending.end(), turned_away.begin(), turned_away.end());
      throw;
    }
    pending = std::move(turned_away);
    if (!pending.empty())
      throw outage{outage::kind::busy, fmt::format("index {} takes no writes now: {}", index,
                                                   printable(last_refusal_))};
  });
  return answers;
}

std::vector<std::size_t> search_client::send_items(const std::string& index, const bulk_body& body,
                                                   std::span<const std::size_t> items,
                                                   std::span<write_answer> answers) {
  std::string request;
  for (const std::size_t place : items)
    request.append(body.item(place)).append(1, '\n');
  const http_reply reply =
      http_.send("POST", path_of(index, "/_bulk?filter_path=error,items.*.status,items.*.error"),
                 request, "application/x-ndjson");
  if (reply.status == 413 && items.size() == 1) {
    answers[items[0]] = {write_answer::kind::rejected,
                         "the document is larger than the server takes"};
    return {};
  }
  if (reply.status == 413) {
    most_request_bytes_ = request.size() / 2;
    last_refusal_ = "the request is too large";
    return {items.begin(), items.end()};
  }

  const answer given = parse(reply);
  require(given);
  const auto [results] = given.body.pick("items");
  if (results.size() != items.size())
    http_.refuse("does not answer for each item of a bulk request");
  std::vector<std::size_t> turned_away;
  auto place = items.begin();
  for (const json_value result : results) {
    const auto [status, error] =
        (result.size() == 1 ? *result.begin() : result).pick("status", "error");
    const std::string_view type = error.pick("type")[0].text();
    if (status.text() == "409" || (status.text() == "404" && !error.exists())) {
      answers[*place] = {.sort = write_answer::kind::outdated, .unseen = version_in(error)};
    } else if (is_rejection(status.text(), type)) {
      answers[*place] = rejection(error);
    } else if (!status.text().starts_with('2')) {
      last_refusal_ = fmt::format("{} {}", status.text(), type);
      turned_away.push_back(*place);
    }
    ++place;
  }
  return turned_away;
}

} // namespace penstock
