#include "connectors/store/document.hpp"

#include "core/diagnostic.hpp"
#include "core/text.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <ranges>

namespace penstock {
namespace {

using members = std::vector<std::pair<std::string, std::string>>;

/// Among the parts' names, where none starts so.
constexpr std::string_view parent_name = "_";

json_value parse_object(std::string_view text) {
  thread_local json_parser parser;
  return parser.parse(text);
}

void append_members(std::string& to, const members& all) {
  for (const auto& [name, text] : all) {
    append_json_text(to, name);
    to.append(1, ':').append(text).append(1, ',');
  }
}

/// Replaces the last comma, if there is one.
void close(std::string& text, char bracket) {
  if (text.ends_with(','))
    text.pop_back();
  text += bracket;
}

std::string object_of(const members& all) {
  std::string text = "{";
  append_members(text, all);
  close(text, '}');
  return text;
}

std::vector<std::string> objects_in(const members& shown, part_shape shape) {
  if (shape == part_shape::flat)
    return {object_of(shown)};
  std::vector<std::string> objects;
  for (const json_value member : parse_object(object_of(shown))) {
    if (member.is(json_kind::object))
      objects.emplace_back(member.text());
    for (const json_value element : member.is(json_kind::array) ? member : json_value{})
      objects.emplace_back(element.is(json_kind::object) ? element.text() : "{}");
  }
  return objects;
}

} // namespace

stored_row document_row::as_stored(const table& of, const row_key& key) const {
  return {version, by, fields ? std::optional{read_json_row(of, *fields, &key)} : std::nullopt,
          is_hidden, fields.value_or("")};
}

document::document(json_value source, seq_no version) {
  members unclaimed;
  for (const json_value member : source)
    if (!member.name().starts_with(stamp_field))
      unclaimed.emplace_back(member.name(), raw_json(member));
  const auto [by, parts, deleted] = source.pick(stamp_field, parts_field, deleted_field);
  if (!parts.exists())
    parts_[""].rows[""] = {version, parse_stamp(by.text())};
  for (const json_value notes : parts)
    read_part(notes, unclaimed);
  if (deleted.text() != "true")
    parts_[""].shown = std::move(unclaimed);
}

void document::read_part(json_value notes, members& unclaimed) {
  const std::string name{notes.name() == parent_name ? "" : notes.name()};
  const auto [shape, rows, fields] = notes.pick("shape", "rows", "fields");
  part_state& part = parts_[name];
  part.shape = parse_part_shape(shape.text()).value_or(part_shape::flat);
  for (const json_value entry : rows) {
    const auto [version, by, hidden] = entry.pick("version", "stamp", "hidden");
    part.rows[std::string{entry.name()}] = {
        parse_number<seq_no>(version.text()).value_or(no_version), parse_stamp(by.text()),
        hidden.exists() ? std::optional<std::string>{hidden.text()} : std::nullopt,
        hidden.exists()};
  }

  const auto claim = [&](std::string_view field_name) {
    const auto found = std::ranges::find(unclaimed, field_name, &members::value_type::first);
    if (found == unclaimed.end())
      return;
    (part.shown ? *part.shown : part.shown.emplace()).push_back(std::move(*found));
    unclaimed.erase(found);
  };
  if (part.shape != part_shape::flat)
    claim(name);
  if (fields.exists())
    part.shown.emplace();
  for (const json_value field_name : fields)
    claim(field_name.text());
}

document_rows document::rows_of(const table& of) const {
  const auto found = parts_.find(of.layout->terms().part);
  if (found == parts_.end())
    return {};
  const part_state& part = found->second;
  document_rows rows = part.rows;
  for (std::string& object :
       part.shown ? objects_in(*part.shown, part.shape) : std::vector<std::string>{}) {
    std::optional<std::string> name =
        of.layout->is_part() ? of.layout->name_of(of, read_json_row(of, object, nullptr)) : "";
    // Another writer's stays, under a name that no key gives, so that a comparison stumbles on it.
    if (!name || (rows.contains(*name) && rows[*name].fields))
      name = fmt::format("%?{}", rows.size());
    rows[*name].fields = std::move(object);
  }
  return rows;
}

void document::set_rows(const std::string& part, part_shape shape, document_rows rows) {
  part_state state{part.empty() ? part_shape::flat : shape};
  std::string array = "[";
  for (document_row& each : std::views::values(rows)) {
    each.is_hidden = each.fields && state.shown;
    if (!each.fields || each.is_hidden)
      continue;
    if (state.shape == part_shape::array) {
      array.append(*each.fields).append(1, ',');
    } else if (state.shape == part_shape::object) {
      state.shown = {{part, *each.fields}};
    } else {
      members& shown = state.shown.emplace();
      for (const json_value member : parse_object(*each.fields))
        shown.emplace_back(member.name(), raw_json(member));
    }
    each.fields.reset();
  }
  close(array, ']');
  if (state.shape == part_shape::array)
    state.shown = {{part, std::move(array)}};
  state.rows = std::move(rows);
  parts_[part] = std::move(state);
}

seq_no document::highest_version() const {
  seq_no highest = no_version;
  for (const part_state& part : std::views::values(parts_))
    for (const document_row& each : std::views::values(part.rows))
      highest = std::max(highest, each.version);
  return highest;
}

std::string document::text() const {
  std::string text = "{";
  for (const part_state& part : std::views::values(parts_))
    if (part.shown)
      append_members(text, *part.shown);
  if (!parts_.contains("") || !parts_.at("").shown)
    text += fmt::format(R"("{}":true,)", deleted_field);

  text += fmt::format(R"("{}":{{)", parts_field);
  for (const auto& [name, part] : parts_) {
    append_json_text(text, name.empty() ? parent_name : name);
    text += fmt::format(R"(:{{"shape":"{}",)", to_string(part.shape));
    if (part.shape == part_shape::flat && part.shown && !name.empty()) {
      text += R"("fields":[)";
      for (const std::string& field_name : std::views::keys(*part.shown)) {
        append_json_text(text, field_name);
        text += ',';
      }
      close(text, ']');
      text += ',';
    }
    text += R"("rows":{)";
    for (const auto& [row_name, each] : part.rows) {
      if (each.version == no_version && !each.fields)
        continue;
      append_json_text(text, row_name);
      text +=
          fmt::format(R"(:{{"version":{},"stamp":"{}"{}{}}},)", each.version, to_string(each.by),
                      each.fields ? R"(,"hidden":)" : "", each.fields.value_or(""));
    }
    close(text, '}');
    text += "},";
  }
  close(text, '}');
  return text + '}';
}

} // namespace penstock
