#include "app/first_job.hpp"

#include "config/job_file.hpp"
#include "config/toml_spelling.hpp"
#include "migration/table_pages.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace penstock {
namespace {

[[noreturn]] void refuse(std::string what, std::string fix) {
  throw failure{
      {.what = std::move(what), .effect = "no job file was written", .fix = std::move(fix)}};
}

std::string list_of(const std::vector<std::string>& texts) {
  std::vector<std::string> items;
  std::ranges::transform(texts, std::back_inserter(items), toml_text);
  return fmt::format("[{}]", fmt::join(items, ", "));
}

/// A `?` also matches a character that a rule cannot spell.
std::string as_glob(std::string name) {
  std::ranges::replace_if(
      name,
      [](char letter) {
        return std::string_view{"[]{}()|\\^%,`.*$"}.find(letter) != std::string_view::npos;
      },
      '?');
  return name;
}

std::string stream_section(const first_job& found) {
  const init_options& given = found.given;
  if (given.brokers.empty())
    return "# With no [stream], this job copies and verifies, and follows no changes.\n";
  std::string text =
      fmt::format("[stream]\nbrokers = {}\ntopics = {}\nformat = {}\n", toml_text(given.brokers),
                  list_of(given.topics), toml_text(given.format));
  if (!given.time_zone.empty())
    text += fmt::format("time_zone = {}\n", toml_text(given.time_zone));
  else if (given.format != "debezium")
    text += "# time_zone = \"UTC\"        # the producer's; a TIMESTAMP stops the job until this "
            "is set\n";
  if (found.lacks_types)
    text += "# The messages have no schemas. If a value is in doubt, the job stops and names one "
            "of these.\n"
            "# decimal_mode = \"precise\"\n# binary_mode = \"bytes\"\n# bigint_unsigned_mode = "
            "\"long\"\n";
  if (!given.properties.empty())
    text += "\n[stream.properties]         # for librdkafka\n";
  for (const std::string& each : given.properties)
    text += fmt::format("{} = {}\n", toml_text(each.substr(0, each.find('='))),
                        toml_text(each.substr(each.find('=') + 1)));
  return text;
}

/// Empty for a table that its database's rule suits.
std::string own_rule(const table_schema& table, const std::string& to) {
  const unique_key* key = find_sound_key(table);
  if (key != nullptr && key->primary)
    return {};
  const std::string start = "\n[[tables]]\nfrom = " + toml_text(as_glob(table.name.database) + "." +
                                                                as_glob(table.name.table));
  if (key == nullptr)
    return start + "\nexclude = true              # NOT COPIED: it has no key that is unique and "
                   "NOT NULL\n";
  std::vector<std::string> columns;
  columns.reserve(key->parts.size());
  for (const key_part& part : key->parts)
    columns.push_back(table.columns[part.column].name);
  return fmt::format("{}\n{}key = {}   # it has no primary key\n", start, to, list_of(columns));
}

/// PostgreSQL's usual schema says nothing about what it holds, and its database does.
std::string telling_name(const first_job& found, const std::string& database) {
  return database == "public" && is_plain_name(found.source_database) ? found.source_database
                                                                      : database;
}

std::string destination_line(const first_job& found, const std::string& database) {
  if (found.is_in_place)
    return "to = \"{db}_copy.{table}\"    # the source's server is the target's too\n";
  const std::string name = telling_name(found, database);
  const bool is_kept =
      found.has_schemas || name == database || std::ranges::count(found.given.databases, name) > 0;
  return fmt::format("to = \"{}.{{table}}\"\n", is_kept ? "{db}" : name);
}

/// Debezium has a topic for each table, which appears with the table's first change.
std::string pattern_for(const std::string& topic, const table_name& table) {
  return topic.ends_with("." + to_string(table))
             ? topic.substr(0, topic.size() - table.table.size()) + "*"
             : topic;
}

} // namespace

std::string write_job(const first_job& found) {
  const init_options& given = found.given;
  std::string text = fmt::format(
      R"(# The next steps: penstock schema create, copy, run and verify, each with this file.
name = {}   # also the Kafka consumer group
ddl = "additive"            # new tables and columns follow by themselves; "stop" waits for you
# http = "127.0.0.1:8080"   # has `run` serve the console and /metrics

{}
# A password can also be ${{VARIABLE}}, or stand in a `password_file`.
[sources.old]               # only read: by copy, verify and repair
url = {}

[targets.new]
url = {}
)",
      toml_text(given.name), stream_section(found), toml_text(given.source),
      toml_text(given.target));

  for (const std::string& database : given.databases)
    text +=
        fmt::format("\n[[tables]]                  # the most specific rule wins\nfrom = {}\n{}",
                    toml_text(as_glob(database) + ".*"), destination_line(found, database));
  for (const table_schema& each : found.tables)
    text += own_rule(each, destination_line(found, each.name.database));
  return text;
}

void choose_input(first_job& found, const std::map<std::string, topic_sample>& samples) {
  init_options& given = found.given;
  std::set<std::string> present;
  for (const table_schema& each : found.tables)
    present.insert(each.name.database);
  for (const std::string& name : given.databases)
    if (!present.contains(name))
      refuse(fmt::format("the source has no tables in {}", name),
             fmt::format("give --database one of: {}", fmt::join(present, ", ")));

  std::set<std::string> databases{given.databases.begin(), given.databases.end()};
  std::set<std::string> topics;
  std::set<std::string> formats;
  for (const auto& [topic, sample] : samples) {
    for (const table_name& table : sample.tables) {
      const bool is_there = std::ranges::count(found.tables, table, &table_schema::name) > 0;
      if (!is_there || (!given.databases.empty() && !databases.contains(table.database)) ||
          (!given.format.empty() && sample.format != given.format))
        continue;
      databases.insert(table.database);
      topics.insert(pattern_for(topic, table));
      formats.insert(sample.format);
      found.lacks_types = found.lacks_types || sample.lacks_types;
    }
  }
  for (const auto& [topic, sample] :
       samples) // Debezium's DDL is in the topic that the others start with.
    if (!sample.altered_databases.empty() &&
        std::ranges::any_of(databases, [&, &prefix = topic](const std::string& name) {
          return topics.contains(fmt::format("{}.{}.*", prefix, name));
        }))
      topics.insert(topic);

  if (!given.brokers.empty() && given.format.empty() && formats.size() > 1)
    refuse(fmt::format("the source's rows come in several formats: {}", fmt::join(formats, ", ")),
           "choose with --topic or --format");
  if (!given.brokers.empty() && formats.empty() && (given.topics.empty() || given.format.empty()))
    refuse("no topic has a change to one of the source's tables yet",
           "change a row and run this again; or give --topic and --format");
  if (databases.empty() && present.size() != 1)
    refuse("nothing tells which database is meant",
           fmt::format("give --database one or more of: {}", fmt::join(present, ", ")));

  given.databases.assign(databases.empty() ? present.begin() : databases.begin(),
                         databases.empty() ? present.end() : databases.end());
  if (given.databases.front().empty())
    refuse("the source has no databases for a rule to name", "write this job by hand");
  if (given.topics.empty())
    given.topics.assign(topics.begin(), topics.end());
  if (given.format.empty() && !formats.empty())
    given.format = *formats.begin();
  if (const std::string name = telling_name(found, given.databases.front()); given.name.empty())
    given.name = is_plain_name(name) ? name : "job";
  std::erase_if(found.tables, [&](const table_schema& each) {
    return std::ranges::count(given.databases, each.name.database) == 0;
  });
}

} // namespace penstock
