#include "connectors/sql/row_store.hpp"

#include "connectors/sql/conditions.hpp"
#include "connectors/sql/lookup_write.hpp"
#include "core/canonical.hpp"
#include "core/fit.hpp"
#include "core/text.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace penstock {
namespace {

std::vector<row_key> sorted(std::span<const row_key> keys) {
  std::vector<row_key> copy(keys.begin(), keys.end());
  std::ranges::sort(copy);
  return copy;
}

void list_known_columns(const row& image, std::vector<std::size_t>& columns) {
  columns.clear();
  for (std::size_t index = 0; index < image.size(); ++index)
    if (image[index].is_known())
      columns.push_back(index);
}

unique_hit read_hit(const table& target, std::size_t index, const row& found) {
  const std::vector<key_part>& parts = target.key().parts;
  std::vector<std::string> scratch(parts.size());
  std::vector<value> key;
  key.reserve(parts.size());
  for (std::size_t at = 0; at < parts.size(); ++at)
    key.push_back(canonical(target.columns[parts[at].column], found[at + 1], scratch[at]));
  return {.image = parse_number<std::size_t>(found[0].bytes()).value(),
          .index = index,
          .owner = row_key{key}};
}

/// Whether the server can make no value of the column from this one.
bool is_unreadable(const row_store& rows, const column& of, value cell) {
  if (!cell.is_present())
    return false;
  try {
    statement trial{.text = "SELECT ", .may_be_refused = true};
    rows.speech().append_value(trial, of, cell.bytes());
    rows.session().run(trial << rows.speech().no_table());
    return false;
  } catch (const refused_statement&) {
    return true;
  }
}

bool has_unreadable_part(const row_store& rows, const table& target, const unique_key& index,
                         const row& image) {
  return std::ranges::any_of(index.parts, [&](const key_part& part) {
    return is_unreadable(rows, target.columns[part.column], image[part.column]);
  });
}

bool may_be_unreadable(const table& target, const unique_key& index) {
  return !target.is_own && std::ranges::any_of(index.parts, [&](const key_part& part) {
    return target.columns[part.column].type != column_type::integer;
  });
}

/// Some servers refuse a whole statement for one value that they cannot read. No stored row has
/// that value, so the work is done again without the items that have one.
template <class Item, class Test, class Work>
auto with_readable(connection& session, std::vector<Item> items, Test is_unfit, Work work) {
  try {
    return work(std::span<const Item>{items});
  } catch (const refused_statement&) {
    if (session.traits().names_columns || std::erase_if(items, is_unfit) == 0)
      throw;
  }
  return work(std::span<const Item>{items});
}

/// The work gets them in order.
template <class Work>
auto with_readable_keys(const row_store& rows, const table& target, std::span<const row_key> keys,
                        Work work) {
  const auto is_unfit = [&](const row_key& key) {
    return may_be_unreadable(target, target.key()) &&
           has_unreadable_part(rows, target, target.key(), key_image(target, key));
  };
  return with_readable(rows.session(), sorted(keys), is_unfit, work);
}

} // namespace

statement row_store::select(const table& target) const {
  statement query{"SELECT "};
  separator comma{", "};
  for (const column& slot : target.columns) {
    const wrapping around = speech_->readable(slot);
    // Oracle refuses a limit on a query in which two columns have one name.
    query << comma()
          << (slot.generated ? fmt::format("NULL AS unread{}", &slot - target.columns.data())
                             : around.before + speech_->quote(slot.name) + around.after);
  }
  query << " FROM " << speech_->keyed(target) << " WHERE ";
  return query;
}

void row_store::append_condition(statement& sql, const column& of, std::string_view comparison,
                                 std::string_view bytes) const {
  speech_->append_value(sql << speech_->quote(of.name) << comparison, of, bytes);
}

statement row_store::select_job(const table& own, std::string_view job) const {
  statement query = select(own);
  append_condition(query, own.columns.front(), " = ", job);
  return query;
}

std::vector<row> row_store::fetch(const table& target, const statement& query) {
  std::vector<row> rows = session_->run(query);
  std::vector<std::string> scratch(target.columns.size());
  std::vector<value> cells(target.columns.size());
  for (row& found : rows) {
    for (std::size_t index = 0; index < cells.size(); ++index) {
      const column& slot = target.columns[index];
      cells[index] = slot.generated
                         ? value{}
                         : canonical(slot, speech_->restore(slot, found[index]), scratch[index]);
    }
    found = row{cells};
  }
  return rows;
}

std::vector<row> row_store::read(const table& target, std::span<const row_key> keys,
                                 lock_mode lock) {
  if (lock == lock_mode::shared && !session_->traits().has_shared_locks)
    lock = lock_mode::exclusive;
  return with_readable_keys(*this, target, keys, [&](std::span<const row_key> rest) {
    std::vector<row> rows;
    while (!rest.empty()) {
      statement query = select(target);
      query.may_be_refused = may_be_unreadable(target, target.key());
      const auto asked = rest.first(append_key_condition(query, *speech_, target, rest));
      query << speech_->locking(lock);
      // The server compared under its collations, so it may have found another row.
      for (row& found : fetch(target, query))
        if (std::ranges::binary_search(asked, row_key{target.key(), found}))
          rows.push_back(std::move(found));
      rest = rest.subspan(asked.size());
    }
    return rows;
  });
}

void row_store::write(const table& target, std::span<const row* const> images) {
  std::vector<std::size_t> columns;
  std::vector<std::size_t> next_columns;
  while (!images.empty()) {
    list_known_columns(*images.front(), columns);
    std::size_t alike = 1;
    for (; alike < images.size(); ++alike) {
      list_known_columns(*images[alike], next_columns);
      if (next_columns != columns)
        break;
    }
    try {
      write_alike(target, columns, images.first(alike));
    } catch (const refused_statement& refused) {
      explain(refused, target, images.first(alike));
      throw;
    }
    images = images.subspan(alike);
  }
}

void row_store::write_alike(const table& target, std::span<const std::size_t> columns,
                            std::span<const row* const> images) {
  if (!target.is_own && !session_->traits().has_upsert) {
    write_by_lookup(*this, target, columns, images);
    return;
  }
  while (!images.empty()) {
    statement sql{.may_be_refused = !target.is_own};
    images = images.subspan(speech_->append_write(sql, target, columns, images));
    session_->run(sql);
  }
}

/// Throws in its place, if there is more to say.
void row_store::explain(const refused_statement& refused, const table& target,
                        std::span<const row* const> images) {
  const refusal& answer = refused.answer();
  if (target.is_own && answer.reason == hold_reason::conflict) // MERGE does not wait for an insert.
    throw outage{outage::kind::busy, "another node has just written that record"};
  if (target.is_own || images.size() > 1 || answer.reason != hold_reason::rejected ||
      session_->traits().names_columns)
    return;
  for (std::size_t index = 0; index < target.columns.size(); ++index)
    if (is_unreadable(*this, target.columns[index], (*images.front())[index]))
      throw refused_statement{
          refused.problem(),
          {answer.reason, fmt::format("the value of {} is refused: {}", target.columns[index].name,
                                      answer.detail)}};
}

void row_store::write(const table& target, std::span<const row> images) {
  std::vector<const row*> pointers;
  pointers.reserve(images.size());
  for (const row& image : images)
    pointers.push_back(&image);
  write(target, pointers);
}

void row_store::remove(const table& target, std::span<const row_key> keys) {
  std::vector<row_key> doomed;
  const auto is_exact = [](const key_part& part) { return part.collation.empty(); };
  if (!std::ranges::all_of(target.key().parts, is_exact)) {
    // Deleting 'abc' must spare 'ABC'. A row that is locked under its exact key has no such twin.
    for (const row& found : read(target, keys, lock_mode::exclusive))
      doomed.emplace_back(target.key(), found);
    keys = doomed;
  }
  with_readable_keys(*this, target, keys, [&](std::span<const row_key> rest) {
    while (!rest.empty()) {
      const wrapping around = speech_->deletion(target);
      statement sql{.text = around.before, .may_be_refused = !target.is_own};
      rest = rest.subspan(append_key_condition(sql, *speech_, target, rest));
      session_->run(sql << around.after);
    }
  });
}

std::vector<unique_hit> row_store::probe(const table& target, std::span<const row* const> images) {
  std::vector<unique_hit> hits;
  for (const std::size_t position : target.contested()) {
    const unique_key& index = target.unique_keys[position];
    std::vector<probed_image> asked;
    for (std::size_t number = 0; number < images.size(); ++number)
      if (can_be_stored(target, index, *images[number]))
        asked.push_back({number, images[number]});

    const auto is_unfit = [&](const probed_image& each) {
      return has_unreadable_part(*this, target, index, *each.image);
    };
    const std::size_t earlier = hits.size();
    with_readable(*session_, std::move(asked), is_unfit, [&](std::span<const probed_image> rest) {
      hits.resize(earlier);
      while (!rest.empty()) {
        statement query{.may_be_refused = may_be_unreadable(target, index)};
        rest = rest.subspan(append_probe(query, *speech_, target, index, rest));
        for (const row& found : session_->run(query))
          hits.push_back(read_hit(target, position, found));
      }
    });
  }
  return hits;
}

} // namespace penstock
