#pragma once

#include "core/diagnostic.hpp"

#include <nlohmann/json_fwd.hpp>

#include <string>

namespace penstock {

/// The part of a job file that the editor shows, as JSON:
///
///   name
///   stream            brokers, topics, format, time_zone; null if the job has none, or several
///   sources, targets  each a name and an address; a new one has a url instead
///   rules             each its place in the file, from, to, exclude, targets, key, drop, filters
///
/// It has no secret, and nothing in it can send one elsewhere. Calls throw `failure`.
using job_form = nlohmann::ordered_json;

[[nodiscard]] job_form read_form(const std::string& text);

/// The text, changed just where its form differs from this one.
[[nodiscard]] std::string apply_form(const std::string& text, const job_form& wanted);

/// The part of the form that has this line: `stream`, `targets.NAME`, `rules.2`, or else nothing.
[[nodiscard]] std::string find_form_part(const std::string& text, std::size_t line);

} // namespace penstock
