#pragma once

#include <optional>
#include <string>

#include "bench/analysis/estimate.hpp"

namespace bench {

/// Three significant digits, and commas from a thousand on.
std::string format_number(double value);
std::string format_count(Index count);

/// "1 case", "2 cases"
std::string counted(std::size_t count, std::string_view noun);
std::string format_bytes(Index bytes);
/// For a size from a user's file, which may be beyond any integer.
std::string format_bytes(double bytes);

/// Whether the case does so little arithmetic that its rate is better told in bytes.
bool is_counted_in_bytes(const CaseResult& result);
/// "52,000 GFLOP/s" or "3,050 GB/s", for a call that takes so many billionths of `unit`.
std::string format_rate(const CaseResult& result, double billionths, std::string_view unit = "s");
/// With the digits that the time has earned.
std::string format_rate(const CaseResult& result, const Estimate& nanoseconds);

// These give "-" where there is no value.
std::string format_time(std::optional<double> nanoseconds);
std::string format_watts(std::optional<double> watts);
std::string format_joules(std::optional<double> joules);
/// 0.05 is "5%".
std::string format_percent(std::optional<double> share);
/// "12.3x"
std::string format_ratio(std::optional<double> ratio);

// These show the digits that the interval has earned, and round its bounds outwards. A ratio gets more where a
// bound would round to 1.
/// "12x"
std::string format_value(const std::optional<Interval>& ratio);
/// "9.5 to 15"
std::string format_range(const std::optional<Interval>& ratio);
/// "12x (9.5-15)"
std::string ratio_with_range(const std::optional<Estimate>& ratio);
/// "2.6 ms (2.1-3.2)"
std::string time_with_range(const std::optional<Estimate>& nanoseconds);
/// "9.5-15x"
std::string ratio_range(const std::optional<Estimate>& ratio);
/// "2.1-3.2 ms"
std::string time_range(const std::optional<Estimate>& nanoseconds);

}  // namespace bench
