#pragma once

#include "core/row.hpp"
#include "core/schema.hpp"

#include <optional>
#include <string>
#include <string_view>

/// The one spelling of each value, whichever producer or server it came from.
///
///   integer, bit, year, decimal   -12.5: no exponent, no spare zeros
///   real                          the shortest text that gives the same double
///   text, json, enumeration, set  UTF-8; labels, never positions; CHAR without trailing spaces
///   binary, geometry              the bytes; BINARY with its padding; the SRID, then WKB
///   date, time, datetime          2031-04-02, -838:59:59.5, 2031-04-02 09:00:00.25
///   timestamp                     as datetime, in UTC
///
/// Where an engine has them: a boolean is 1 or 0, a UUID is in lower case, an array is JSON, and
/// the values beyond all others are NaN, Infinity and -Infinity, for times too.
namespace penstock {

/// Respells `given` for its column, using `scratch` if the bytes change. It never alters what the
/// value means: one that cannot be respelled comes back as it was, for `misfit` to report.
[[nodiscard]] value canonical(const column& target, value given, std::string& scratch);

/// The canonical name of NaN or of an infinity, if the text is any engine's or producer's.
[[nodiscard]] std::optional<std::string_view> special_value(std::string_view text);

[[nodiscard]] bool is_uuid(std::string_view text);

/// The canonical form of a decimal number, which may have an exponent.
[[nodiscard]] std::optional<std::string> plain_decimal(std::string_view text);

/// The finite double that `text` spells. Nothing for a BIGINT or DECIMAL that it would round.
[[nodiscard]] std::optional<double> as_double(std::string_view text);

/// The single-precision number that `number` spells or was widened from, if there is one.
[[nodiscard]] std::optional<float> as_single(double number);

} // namespace penstock
