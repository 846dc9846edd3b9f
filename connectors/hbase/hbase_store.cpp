#include "connectors/hbase/hbase_store.hpp"

#include "connectors/hbase/hbase_cells.hpp"
#include "core/text.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <ranges>

namespace penstock {
namespace {

using answer_kind = write_answer::kind;

/// Each is a little below HBase's usual limit.
constexpr std::size_t max_key_bytes = 32'000;
constexpr std::size_t max_cell_bytes = 10'400'000;
constexpr std::size_t sampled_rows = 200;
constexpr seq_no last_offset_version = (seq_no{1} << (offset_bits - 1)) - 1;
constexpr std::string_view for_ever = "2147483647";

std::optional<std::string> find_oversize(const hbase_row& given) {
  if (given.key.size() > max_key_bytes)
    return fmt::format("the row key is longer than {} bytes", max_key_bytes);
  for (const auto& [column, cell] : given.cells)
    if (given.key.size() + column.size() + cell.bytes.size() > max_cell_bytes)
      return fmt::format("the cell {} is larger than {} bytes", column, max_cell_bytes);
  return std::nullopt;
}

/// True also for a column that was not sent.
bool is_shown(const hbase_row& sent, const hbase_row& stored, const std::string& column) {
  const auto given = sent.cells.find(column);
  const auto shown = stored.cells.find(column);
  return given == sent.cells.end() ||
         (shown != stored.cells.end() && shown->second.time == given->second.time &&
          shown->second.bytes == given->second.bytes);
}

std::set<std::string> families_of(const table& of) {
  const document_layout& terms = of.layout->terms();
  const auto named = std::views::values(terms.families);
  std::set<std::string> all{named.begin(), named.end()};
  all.insert(terms.family_of(""));
  return all;
}

void check_family(const std::string& name, std::map<std::string, std::string> attributes,
                  std::vector<diagnostic>& problems) {
  attributes.try_emplace("TTL", for_ever);
  if (attributes["TTL"] != for_ever)
    problems.push_back({.what = fmt::format("{} has a TTL", name),
                        .effect = "nothing is written; its timestamps are versions, so cells would "
                                  "expire at the wrong time",
                        .fix = "alter the family with TTL => 'FOREVER'"});
  if (equal_ignoring_case(attributes["NEW_VERSION_BEHAVIOR"], "true"))
    problems.push_back({.what = fmt::format("{} has NEW_VERSION_BEHAVIOR", name),
                        .effect = "nothing is written; a late write could come back after a delete",
                        .fix = "alter the family with NEW_VERSION_BEHAVIOR => 'false'"});
  if (parse_number<int>(attributes["VERSIONS"]) == 0)
    problems.push_back({.what = fmt::format("{} keeps no version", name),
                        .effect = "nothing is written, since it would be lost",
                        .fix = "alter the family with VERSIONS => 1"});
}

class key_scan final : public key_cursor {
public:
  key_scan(const hbase_client& client, const table& of) : client_{client}, of_{&of} {}

  std::vector<row_key> next(std::size_t count) override {
    std::vector<row_key> keys;
    while (keys.empty()) {
      const std::vector<hbase_row> page = client_.scan(of_->layout->home(), after_, "", count);
      if (page.empty())
        break;
      for (const hbase_row& stored : page)
        for (const std::string& name : names_in(*of_, stored))
          keys.push_back(key_spelled(*of_, stored.key, name));
      after_ = page.back().key;
      if (!is_utf8(after_)) // No scan can go on from there.
        std::ignore = key_spelled(*of_, after_, "");
    }
    return keys;
  }

private:
  hbase_client client_;
  const table* of_;
  std::string after_;
};

} // namespace

std::vector<write_answer> hbase_store::write(const table& target,
                                             std::span<const row_write> writes) {
  const table_layout& layout = *target.layout;
  std::vector<write_answer> answers(writes.size());
  std::vector<hbase_row> unread;
  std::vector<std::size_t> places;
  std::map<std::size_t, hbase_row> created;
  std::vector<row_request> to_read_back;
  for (std::size_t place = 0; place < writes.size(); ++place) {
    const row_write& given = writes[place];
    const bool has_json = given.image != nullptr && (layout.is_part() || repeats_rows_);
    auto obstacle = has_json ? find_unspellable(target, *given.image) : std::nullopt;
    hbase_row cells = obstacle ? hbase_row{} : cells_of(target, given, repeats_rows_);
    obstacle = obstacle ? obstacle : find_oversize(cells);
    if (obstacle) {
      answers[place] = {answer_kind::rejected, std::move(*obstacle)};
      continue;
    }
    const std::string marker = marker_column(target, layout.name_of(target, *given.key));
    // A row that read as absent may lie under another writer's delete, which would hide this too.
    const bool may_be_hidden =
        given.over == nullptr || (given.over->version == no_version && given.image != nullptr);
    if (given.image == nullptr && !layout.is_part())
      to_read_back.push_back({cells.key});
    else if (may_be_hidden)
      to_read_back.push_back({cells.key, layout.is_part()
                                             ? std::vector{marker}
                                             : std::vector{marker, witness_column(target)}});
    if (given.over == nullptr) {
      unread.push_back(std::move(cells));
      places.push_back(place);
    } else if (!client_.put_if(layout.home(), cells, marker, given.over->notes)) {
      answers[place].sort = answer_kind::outdated;
    } else if (may_be_hidden) {
      created.emplace(place, std::move(cells));
    }
  }

  client_.put(layout.home(), unread);
  // Also where there are no cells: the delete hides an older put that is still on its way.
  for (std::size_t place = 0; place < writes.size() && !layout.is_part(); ++place)
    if (writes[place].image == nullptr && answers[place].sort == answer_kind::written)
      client_.erase_up_to(layout.home(), layout.id_of(target, *writes[place].key),
                          defined_columns(target), writes[place].version);
  std::map<std::string, hbase_row> found = client_.get(layout.home(), to_read_back);
  for (hbase_row& stored : std::views::values(found))
    finish_delete(target, stored);
  const auto confirm = [&](std::size_t place, const hbase_row& sent) {
    const hbase_row& stored = found[sent.key];
    if (!is_shown(sent, stored,
                  marker_column(target, layout.name_of(target, *writes[place].key))) ||
        !is_shown(sent, stored, witness_column(target)))
      answers[place].sort = answer_kind::outdated;
  };
  for (std::size_t index = 0; index < unread.size(); ++index)
    confirm(places[index], unread[index]);
  for (const auto& [place, sent] : created) {
    confirm(place, sent);
    // HBase does not tell how far a delete reaches. This is as far as the epoch's offsets do.
    if (!found[sent.key].cells.contains(
            marker_column(target, layout.name_of(target, *writes[place].key))))
      answers[place].unseen = writes[place].version | last_offset_version;
  }
  return answers;
}

void hbase_store::finish_delete(const table& of, hbase_row& stored) {
  const std::vector<std::string> remains = remains_in(of, stored);
  if (!remains.empty())
    client_.erase_up_to(of.layout->home(), stored.key, remains,
                        stored.cells.at(marker_column(of, "")).time.value());
  for (const std::string& column : remains)
    stored.cells.erase(column);
}

std::vector<stored_row> hbase_store::read_rows(const table& of, std::span<const row_key> keys,
                                               bool finishes_deletes) {
  const table_layout& layout = *of.layout;
  std::vector<std::string> ids;
  std::vector<row_request> wanted;
  for (const row_key& key : keys)
    if (const std::string& id = ids.emplace_back(layout.id_of(of, key)); id.size() <= max_key_bytes)
      wanted.push_back({id, layout.is_part()
                                ? std::vector{marker_column(of, layout.name_of(of, key))}
                                : std::vector<std::string>{}});
  std::map<std::string, hbase_row> found = client_.get(layout.home(), wanted);

  std::vector<stored_row> rows;
  for (const row_key& key : keys) {
    hbase_row& stored = found[ids[rows.size()]];
    if (finishes_deletes)
      finish_delete(of, stored);
    rows.push_back(row_in(of, stored, key));
  }
  return rows;
}

std::vector<stored_row> hbase_store::read(const table& target, std::span<const row_key> keys) {
  return read_rows(target, keys, true);
}

std::vector<std::optional<row>> hbase_store::look(const table& of, std::span<const row_key> keys) {
  std::vector<std::optional<row>> seen;
  for (stored_row& each : read_rows(of, keys, false))
    seen.push_back(std::move(each.image));
  return seen;
}

std::vector<diagnostic> hbase_store::check(const table& of) {
  std::vector<diagnostic> problems;
  const bool is_learned = of.columns.size() > of.key().parts.size();
  for (const std::string& name : std::views::keys(of.layout->terms().families))
    if (!name.empty() && is_learned && !of.layout->is_part() && !of.find_column(name))
      problems.push_back({.what = fmt::format("`families` has {}, which is no column of {}", name,
                                              to_string(of.name)),
                          .fix = "give the column's name in the target",
                          .level = severity::warning});
  for (const auto& [home, needed] :
       {std::pair{of.layout->home(), families_of(of)}, {records_name, {"d"}}}) {
    const std::optional<family_map> present = client_.describe(home);
    for (const std::string& family : present ? needed : std::set<std::string>{}) {
      if (present->contains(family))
        check_family(fmt::format("family {} of {}", family, home), present->at(family), problems);
      else
        problems.push_back(
            {.what = fmt::format("table {} has no family {}", home, family),
             .effect = "nothing is written",
             .fix = R"(add it, or name the table's own with families = { NAME = ["*"] })"});
    }
  }
  return problems;
}

void hbase_store::make_room(const table& of) {
  client_.create(of.layout->home(), families_of(of));
}

seq_no hbase_store::sample_versions(const std::string& home) {
  seq_no highest = no_version;
  for (const hbase_row& stored : client_.scan(home, "", "", sampled_rows))
    for (const hbase_cell& cell : std::views::values(stored.cells))
      highest = std::max(highest, cell.time.value_or(0));
  return highest;
}

std::unique_ptr<key_cursor> hbase_store::list_keys(const table& of) {
  return std::make_unique<key_scan>(client_, of);
}

} // namespace penstock
