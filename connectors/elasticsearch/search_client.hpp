#pragma once

#include "connectors/formats/json.hpp"
#include "connectors/http/http_client.hpp"
#include "core/versioned_store.hpp"

#include <span>
#include <vector>

namespace penstock {

/// Elasticsearch allows no longer id.
constexpr std::size_t max_id_bytes = 512;

struct found_document {
  /// Empty if there is no such document.
  std::string source;
  seq_no version = no_version;
  /// The members of a bulk action that hold only while it is unchanged.
  std::string condition;
};

/// The lines of a bulk request to one index.
class bulk_body {
public:
  /// Each returns the text, to which the document is then appended. It must be one line.
  std::string& index(std::string_view id, seq_no version, std::string_view version_type);
  /// `condition` is a `found_document`'s, so empty where there must be no document.
  std::string& replace(std::string_view id, std::string_view condition);
  void remove(std::string_view id, std::string_view condition);

  [[nodiscard]] std::size_t size() const { return starts_.size(); }
  /// Without its last line end.
  [[nodiscard]] std::string_view item(std::size_t place) const;

private:
  std::string& add(std::string_view action, std::string_view id);

  std::string text_;
  std::vector<std::size_t> starts_;
};

/// Elasticsearch's and OpenSearch's API. Calls throw `outage` or `failure`.
class search_client {
public:
  /// Throws `failure` for an unknown option.
  explicit search_client(const endpoint& address);
  search_client(const search_client& other) : http_{other.http_} {}
  search_client& operator=(const search_client&) = delete;

  struct answer {
    long status = 0;
    /// Valid until the next call.
    json_value body;
    /// The type of its error, if it is one.
    std::string error;
  };

  /// It waits a moment for a server that is overloaded, so the request must bear repeating.
  [[nodiscard]] answer ask(const char* method, const std::string& path, std::string_view body = {});
  [[nodiscard]] answer ask_once(const char* method, const std::string& path,
                                std::string_view body = {});
  /// Throws unless the status is one of success, or the error is of the `tolerated` type.
  void require(const answer& given, std::string_view tolerated = {}) const;

  /// It sees all earlier writes. Absent if there is no such index.
  [[nodiscard]] json_value search(const std::string& index, std::string_view query,
                                  std::string_view options = {});
  /// Throws unless every shard has answered.
  [[nodiscard]] json_value hits_of(const answer& given) const;

  [[nodiscard]] std::vector<found_document> get(const std::string& index,
                                                std::span<const std::string> ids);
  /// One answer for each item.
  [[nodiscard]] std::vector<write_answer> bulk(const std::string& index, const bulk_body& body);

private:
  [[nodiscard]] answer parse(const http_reply& reply);
  void get_page(const std::string& index, std::span<const std::string> ids,
                std::vector<found_document>& found);
  /// Returns the items that the server was too busy for.
  [[nodiscard]] std::vector<std::size_t> send_items(const std::string& index, const bulk_body& body,
                                                    std::span<const std::size_t> items,
                                                    std::span<write_answer> answers);

  http_client http_;
  json_parser parser_;
  std::size_t most_request_bytes_ = std::size_t{8} << 20U;
  std::string last_refusal_;
};

/// `/INDEX` and the rest.
[[nodiscard]] std::string path_of(const std::string& index, std::string_view rest = {});

} // namespace penstock
