// Finding, mending and parsing the JSON of a result file.
#pragma once

#include <functional>
#include <string_view>

#include "bench/records/json_fields.hpp"

namespace bench {

/// Where a result's JSON starts, past any log lines; npos if no line starts an object.
std::size_t find_json(std::string_view text);

/// Mends what older Google Benchmarks write and no parser takes: Windows paths and control characters get their
/// escapes, and the C libraries' words for NaN and infinity become null. Valid strings stay as they are, and so does
/// whatever follows the object that the text starts with.
std::string repaired_json(std::string_view text);

/// Parses the object that the text starts with, but hands each element of its "benchmarks" list to `take` and then
/// forgets it, so that a large file never stands in memory as a tree. Returns the rest. NaN and Infinity become null.
/// Throws InputError if it is invalid, cut off, too deep or too wide, or if a second result follows.
Json parse_by_rows(std::string_view text, const std::function<void(const Json&)>& take);

}  // namespace bench
