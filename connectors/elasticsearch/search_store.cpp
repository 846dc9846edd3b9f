#include "connectors/elasticsearch/search_store.hpp"

#include "connectors/elasticsearch/search_index.hpp"

#include <fmt/format.h>

#include <ranges>

namespace penstock {
namespace {

using answer_kind = write_answer::kind;

/// In each, some writer of a document gets on.
constexpr int most_rounds = 32;

std::optional<std::string> find_obstacle(const table& target, const row_write& given,
                                         const std::string& id) {
  if (id.size() > max_id_bytes)
    return fmt::format("the document's id is longer than {} bytes", max_id_bytes);
  return given.image == nullptr ? std::nullopt : find_unspellable(target, *given.image);
}

std::string_view kept_fields(const row_write& given) {
  return given.keeps_fields && given.over != nullptr ? std::string_view{given.over->notes} : "";
}

void append_whole(std::string& text, const table& target, const row_write& given) {
  if (given.image == nullptr) {
    text.append("{\"").append(deleted_field).append("\":true}");
  } else {
    append_json_row(text, target, *given.image, kept_fields(given));
  }
  text.pop_back();
  fmt::format_to(std::back_inserter(text), R"({}"{}":"{}"}})", text.ends_with('{') ? "" : ",",
                 stamp_field, to_string(given.by));
}

} // namespace

std::vector<write_answer> search_store::write(const table& target,
                                              std::span<const row_write> writes) {
  const table_layout& layout = *target.layout;
  std::vector<write_answer> answers(writes.size());
  write_groups groups;
  bulk_body body;
  std::vector<std::size_t> sent;
  for (std::size_t place = 0; place < writes.size(); ++place) {
    const row_write& given = writes[place];
    std::string id = layout.id_of(target, *given.key);
    if (auto obstacle = find_obstacle(target, given, id)) {
      answers[place] = {answer_kind::rejected, std::move(*obstacle)};
    } else if (layout.terms().is_joined) {
      groups[std::move(id)].push_back(place);
    } else {
      append_whole(body.index(id, given.version, "external"), target, given);
      sent.push_back(place);
    }
  }
  auto place = sent.begin();
  for (write_answer& answer : client_.bulk(layout.home(), body))
    answers[*place++] = std::move(answer);
  write_joined(target, writes, std::move(groups), answers);
  return answers;
}

void search_store::write_joined(const table& target, std::span<const row_write> writes,
                                write_groups groups, std::span<write_answer> answers) {
  write_groups suspects;
  for (const auto& [id, places] : groups)
    if (places.size() > 1)
      suspects.emplace(id, places);
  const auto settle = [&](write_groups pending) {
    for (int round = 0; !pending.empty(); ++round) {
      if (round == most_rounds)
        throw outage{outage::kind::busy, "other writers keep changing the same documents"};
      pending = merge(target, writes, pending, answers);
    }
  };
  settle(std::move(groups));

  // A document that was rejected for one row must not hold back the others.
  for (std::vector<std::size_t>& places : std::views::values(suspects))
    std::erase_if(places,
                  [&](std::size_t place) { return answers[place].sort != answer_kind::rejected; });
  while (std::erase_if(suspects, [](const auto& entry) { return entry.second.empty(); }),
         !suspects.empty()) {
    write_groups singles;
    for (auto& [id, places] : suspects) {
      singles[id] = {places.back()};
      places.pop_back();
    }
    settle(std::move(singles));
  }
}

search_store::write_groups search_store::merge(const table& target,
                                               std::span<const row_write> writes,
                                               const write_groups& groups,
                                               std::span<write_answer> answers) {
  const table_layout& layout = *target.layout;
  const auto ids = std::views::keys(groups);
  const std::vector<found_document> found =
      client_.get(layout.home(), std::vector(ids.begin(), ids.end()));

  bulk_body body;
  write_groups sent;
  auto stored = found.begin();
  for (const auto& [id, places] : groups) {
    document whole = parse(*stored);
    document_rows rows = whole.rows_of(target);
    for (const std::size_t place : places) {
      const row_write& given = writes[place];
      document_row& present = rows[layout.name_of(target, *given.key)];
      answers[place] = {answer_kind::outdated};
      if (given.version <= present.version)
        continue;
      present = {given.version, given.by};
      if (given.image != nullptr)
        append_json_row(present.fields.emplace(), target, *given.image, kept_fields(given));
      sent[id].push_back(place);
    }
    if (sent.contains(id)) {
      whole.set_rows(layout.terms().part, layout.terms().shape, std::move(rows));
      body.replace(id, stored->condition) += whole.text();
    }
    ++stored;
  }

  const std::vector<write_answer> results = client_.bulk(layout.home(), body);
  write_groups again;
  auto result = results.begin();
  for (const auto& [id, places] : sent) {
    for (const std::size_t place : places)
      answers[place] = *result;
    if (result++->sort == answer_kind::outdated)
      again.emplace(id, places);
  }
  return again;
}

document search_store::parse(const found_document& found) {
  return found.source.empty() ? document{} : document{parser_.parse(found.source), found.version};
}

std::vector<stored_row> search_store::read(const table& target, std::span<const row_key> keys) {
  std::map<std::string, std::vector<std::size_t>> places;
  for (std::size_t place = 0; place < keys.size(); ++place)
    places[target.layout->id_of(target, keys[place])].push_back(place);
  const auto ids = std::views::keys(places);
  const std::vector<found_document> found =
      client_.get(target.layout->home(), std::vector(ids.begin(), ids.end()));

  std::vector<stored_row> stored(keys.size());
  auto each = found.begin();
  for (const std::vector<std::size_t>& of_document : std::views::values(places)) {
    document_rows rows = parse(*each).rows_of(target);
    for (const std::size_t place : of_document) {
      stored[place] =
          rows[target.layout->name_of(target, keys[place])].as_stored(target, keys[place]);
      if (!target.layout->terms().is_joined) // Whatever it notes from a time when it was joined.
        stored[place].version = each->version;
    }
    ++each;
  }
  return stored;
}

std::vector<diagnostic> search_store::check(const table& of) {
  return check_index(client_, of.layout->home());
}

bool search_store::has_room(const table& of) {
  return client_.ask("GET", path_of(of.layout->home(), "/_settings")).status != 404;
}

void search_store::make_room(const table& of) {
  prepare_index(client_, of);
}

seq_no search_store::sample_versions(const std::string& home) {
  return sample_index(client_, home);
}

std::unique_ptr<key_cursor> search_store::list_keys(const table& of) {
  return scroll_keys(client_, of);
}

std::unique_ptr<target> open_elasticsearch_target(const endpoint& address,
                                                  const std::string& job_name) {
  return make_store_target(std::make_unique<search_store>(address), address, job_name);
}

} // namespace penstock
