#include "core/ownership.hpp"

#include "core/diagnostic.hpp"
#include <fmt/format.h>
#include <nlohmann/json.hpp>

namespace penstock {
namespace {

using nlohmann::json;

json by_unit(const bucket_set& buckets) {
  json listed = json::object();
  for (const auto& [unit, number] : buckets)
    listed[unit].push_back(number);
  return listed;
}

bucket_set from_units(const json& listed) {
  bucket_set buckets;
  for (const auto& [unit, numbers] : listed.items())
    for (const int number : numbers)
      buckets.insert({unit, number});
  return buckets;
}

} // namespace

const ownership& gate::state() const {
  static const ownership at_first;
  return said ? *said : at_first;
}

std::string to_string(const bucket_set& buckets) {
  std::string text;
  for (const auto& [unit, number] : buckets)
    text += fmt::format("{}{}:{}", text.empty() ? "" : ",", unit, number);
  return text;
}

std::string encode(const ownership& state) {
  return json{
      {"epoch", state.epoch}, {"moved", by_unit(state.moved)}, {"paused", by_unit(state.paused)}}
      .dump();
}

ownership decode_ownership(std::string_view stored) {
  try {
    const json record = json::parse(stored);
    return {record.at("epoch"), from_units(record.at("moved")), from_units(record.at("paused"))};
  } catch (const json::exception&) {
    bad_message(
        "a record of who owns the buckets is not as Penstock wrote it",
        "leave the tables of `_penstock` to Penstock, and have the producer publish them whole");
  }
}

} // namespace penstock
