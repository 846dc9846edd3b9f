#include "migration/id_counters.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace penstock {
namespace {

bool has_generated_key(const table& of) {
  return std::ranges::any_of(
      of.key().parts, [&](const key_part& part) { return of.columns[part.column].auto_increment; });
}

bool is_open_on_both_sides(const bucketing& terms, const bucket_set& moved) {
  if (terms.owner != tenure::by_bucket)
    return terms.owner == tenure::both;
  const auto count = std::ranges::count_if(moved, [&](const bucket& each) {
    return each.unit == terms.unit && each.number != bucket::rest;
  });
  return terms.formula && count > 0 && count < terms.count;
}

[[noreturn]] void refuse(const feeder& from, const std::string& other, std::string_view or_else) {
  throw failure{{from.by->location,
                 fmt::format("{} and {} could both generate the same AUTO_INCREMENT key",
                             describe(from), other),
                 "no bucket moves; one such row would overwrite the other",
                 fmt::format("give the servers one auto_increment_increment and different offsets, "
                             "or their sequences one increment and different starts, "
                             "or have the application make the ids{}",
                             or_else)}};
}

/// Asks for each table once.
class series_book {
public:
  explicit series_book(source_tables& sources) : sources_{&sources} {}

  const id_series& of(const feeder& from) {
    if (!known_.contains(&from))
      known_[&from] =
          sources_->server_of(from).reader().generated_ids_of(from.definition.value().name);
    return known_[&from];
  }

private:
  source_tables* sources_;
  std::map<const feeder*, id_series> known_;
};

} // namespace

bool shares_counter(const rule& by, const table_schema& source, const table_schema& destination) {
  const auto counted = std::ranges::find_if(source.columns, &column::auto_increment);
  const auto name =
      counted == source.columns.end() ? std::nullopt : by.target_column(counted->name);
  const auto index = name ? destination.find_column(*name) : std::nullopt;
  return index && destination.columns[*index].auto_increment;
}

std::optional<counter_step> plan_counter(target& link, const table_name& of, std::uint64_t needed) {
  needed = std::max(needed, link.reader().lowest_free_id(of));
  const std::uint64_t now = needed > 1 ? link.reader().next_id(of) : 1;
  return now < needed ? std::optional{counter_step{now, needed}} : std::nullopt;
}

void refuse_ids_on_both_sides(inquiry& asked, const bucket_set& moved) {
  series_book series{asked.sides.sources()};

  for (const table_pair& pair : asked.pairs) {
    const table& destination = pair.destination();
    if (!has_generated_key(destination) ||
        !is_open_on_both_sides(destination.buckets->terms, moved))
      continue;
    const id_series here = asked.sides.link().reader().generated_ids_of(destination.name);
    for (const feeder* from : asked.sides.sources().feeders_of(destination))
      if (has_generated_key(from->definition.value()) && series.of(*from).meets(here))
        refuse(*from, asked.about.address.name + ":" + to_string(destination.name),
               "; or move all buckets at once");
  }
}

void refuse_ids_among_sources(source_tables& sources, const catalog& tables) {
  series_book series{sources};
  for (const table* destination : tables.tables()) {
    std::vector<const feeder*> issuers;
    for (const feeder* from : sources.feeders_of(*destination)) {
      if (!from->definition || !has_generated_key(*from->definition))
        continue;
      for (const feeder* other : issuers)
        if (other->origins == from->origins && series.of(*other).meets(series.of(*from)))
          refuse(*from, describe(*other), "");
      issuers.push_back(from);
    }
  }
}

void advance_ids(inquiry& asked, const bucket_set& moving) {
  source_tables& sources = asked.sides.sources();
  std::map<const feeder*, std::uint64_t> counters;
  for (const table_pair& pair : asked.pairs) {
    const table& destination = pair.destination();
    const auto is_its_unit = [&](const bucket& each) {
      return each.unit == destination.buckets->terms.unit;
    };
    if (std::ranges::none_of(destination.columns, &column::auto_increment) ||
        std::ranges::none_of(moving, is_its_unit))
      continue;
    std::uint64_t needed = 1;
    for (const feeder* from : sources.feeders_of(destination)) {
      if (!counters.contains(from))
        counters[from] =
            shares_counter(*from->by, from->definition.value(), destination)
                ? sources.server_of(*from).reader().next_id(from->definition.value().name)
                : 1;
      needed = std::max(needed, counters[from]);
    }
    if (const auto step = plan_counter(asked.sides.link(), destination.name, needed))
      asked.sides.link().raise_next_id(destination.name, step->to);
  }
}

} // namespace penstock
