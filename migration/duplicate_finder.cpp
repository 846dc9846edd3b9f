#include "migration/duplicate_finder.hpp"

#include "core/target_specs.hpp"
#include "core/text.hpp"
#include "migration/key_review.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace penstock {
namespace {

std::string describe(const table& in, const unique_key& key) {
  std::vector<std::string> names;
  names.reserve(key.parts.size());
  for (const key_part& part : key.parts)
    names.push_back(in.columns[part.column].name +
                    (part.prefix > 0 ? fmt::format("({})", part.prefix) : ""));
  if (key.opaque)
    return "unique key " + key.name;
  return fmt::format("{} key ({})", key.primary ? "primary" : "unique", fmt::join(names, ", "));
}

std::string_view indexed_part(const column& of, const key_part& part, std::string_view bytes) {
  if (part.prefix == 0)
    return bytes;
  return of.holds_bytes() || !is_utf8(bytes) ? bytes.substr(0, part.prefix)
                                             : utf8_prefix(bytes, part.prefix);
}

} // namespace

std::string note_of(std::initializer_list<std::string_view> labels, const unique_key& key,
                    const row& image) {
  const std::vector<value> first(labels.begin(), labels.end());
  return row_key{first}.bytes() + row_key{key, image}.bytes();
}

void duplicate_finder::add(const source_table& from, std::span<const placed_row> rows) {
  std::map<const table*, std::vector<const placed_row*>> by_model;
  for (const placed_row& each : rows) {
    const table* model = each.destination->model;
    by_model[model == nullptr ? each.destination : model].push_back(&each);
  }
  for (const auto& [model, alike] : by_model)
    for (std::size_t place = 0; place < model->unique_keys.size(); ++place)
      add_key(from, alike, place);
}

void duplicate_finder::add_key(const source_table& from, std::vector<const placed_row*> rows,
                               std::size_t place) {
  const placed_row& first = *rows.front();
  const table& model = *first.destination;
  const unique_key& key = model.unique_keys[place];
  bool is_known = !key.opaque;
  for (const key_part& part : key.parts) {
    if (!first.image[part.column].is_known() && model.columns[part.column].auto_increment)
      return; // The target sees to it.
    is_known = is_known && first.image[part.column].is_known();
  }
  if (!is_known) {
    audit_finding& found = report_->add(
        {.kind = audit_kind::unchecked,
         .where = from.by->location,
         .what = fmt::format("only the target can work out its {}", describe(model, key)),
         .fix = "look for duplicates by hand, or let `copy` hold them",
         .is_note = true});
    for (const placed_row* each : rows)
      found.tables.try_emplace(on_->describe(each->destination->name));
    return;
  }

  std::erase_if(rows, [&](const placed_row* each) { // NULL equals nothing.
    return std::ranges::any_of(
        key.parts, [&](const key_part& part) { return each->image[part.column].is_null(); });
  });
  std::vector<std::vector<std::string>> weights;
  for (const key_part& part : rows.empty() ? std::span<const key_part>{} : std::span{key.parts})
    weights.push_back(weigh(rows, part));
  const std::string holder = describe(from);
  std::vector<value> parts(weights.size());
  for (std::size_t at = 0; at < rows.size(); ++at) {
    for (std::size_t part = 0; part < parts.size(); ++part)
      parts[part] = value{weights[part][at]};
    const table* in = rows[at]->destination;
    log_.add(scope_of({in, &in->unique_keys[place], from.by}), row_key{parts}.bytes(), ++entries_,
             note_of({holder}, key, rows[at]->image));
  }
}

std::vector<std::string> duplicate_finder::weigh(std::span<const placed_row* const> rows,
                                                 const key_part& part) const {
  const column& slot = rows.front()->destination->columns[part.column];
  std::vector<std::string_view> texts;
  texts.reserve(rows.size());
  for (const placed_row* each : rows)
    texts.push_back(indexed_part(slot, part, each->image[part.column].bytes()));
  if (part.collation.empty())
    return {texts.begin(), texts.end()};

  std::vector<std::string_view> distinct = texts; // An origin is the same in all.
  std::ranges::sort(distinct);
  distinct.erase(std::ranges::unique(distinct).begin(), distinct.end());
  const std::vector<std::string> known =
      on_->time.persist([&] { return on_->link.surveyor().weigh(slot, part, distinct); });
  std::vector<std::string> weights;
  weights.reserve(texts.size());
  for (const std::string_view text : texts)
    weights.push_back(known.at(
        static_cast<std::size_t>(std::ranges::lower_bound(distinct, text) - distinct.begin())));
  return weights;
}

std::uint32_t duplicate_finder::scope_of(const scope& wanted) {
  const auto [found, is_new] =
      scope_numbers_.try_emplace(wanted.key, static_cast<std::uint32_t>(scopes_.size()));
  if (is_new)
    scopes_.push_back(wanted);
  return found->second;
}

void duplicate_finder::finish() {
  log_.visit([&](std::uint32_t number, std::int64_t count, std::span<const std::string> notes) {
    on_->time.check();
    report(scopes_.at(number), count, notes);
  });
}

void duplicate_finder::report(const scope& where, std::int64_t count,
                              std::span<const std::string> notes) {
  audit_example example{.table = on_->describe(where.in->name)};
  for (const std::string& note : notes)
    example.holders.emplace_back(row_key::parts_of(note).at(0).bytes());
  std::ranges::sort(example.holders);
  const bool is_within = example.holders.front() == example.holders.back();
  const bool needs_origin = !is_within && where.by->origin.empty() && where.by->key.empty();

  audit_finding& found = report_->add(
      {.kind = audit_kind::duplicate,
       .where = where.by->location,
       .what = fmt::format("rows of {} collide on the target's {}",
                           is_within ? "one source table" : "different source tables",
                           describe(*where.in, *where.key)),
       .fix = needs_origin
                  ? "change them at the source; or keep them apart with `origin = { origin = "
                    "\"{source}:{db}.{table}\" }`, in the key; or `drop` the id and match by `key`"
                  : "change them at the source, or give the target a key that tells them apart: "
                    "more columns, a longer prefix or a binary collation"});
  if (found.tables.empty() && needs_origin)
    found.statements = suggest_origin(where);
  found.tables[example.table] += count;
  if (!found.wants_examples())
    return;
  const std::vector<value> cells = row_key::parts_of(notes.front());
  for (const key_part& part : where.key->parts)
    example.key.push_back({where.in->columns[part.column].name,
                           std::string{cells.at(example.key.size() + 1).bytes()}});
  found.examples.push_back(std::move(example));
}

std::vector<std::string> duplicate_finder::suggest_origin(const scope& where) const {
  using enum alteration::kind;
  const table_name& name = where.in->name;
  key_spec key = spec_of(*where.in, *where.key);
  key.parts.push_back({"origin"});
  std::vector<alteration> steps{
      {.sort = add_column, .table = name, .columns = {{origin_column("origin")}}}};
  if (!key.primary)
    steps.push_back({.sort = drop_key, .table = name, .name = key.name});
  steps.push_back({.sort = key.primary ? replace_key : add_key, .table = name, .keys = {key}});

  const ddl_speller spell = on_->time.persist([&] { return on_->link.speller(); });
  std::vector<std::string> statements;
  for (const alteration& step : steps) {
    const std::vector<std::string> more = spell(step);
    if (more.empty())
      return {};
    statements.insert(statements.end(), more.begin(), more.end());
  }
  return statements;
}

} // namespace penstock
