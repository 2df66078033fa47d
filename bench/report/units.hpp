#pragma once

#include <optional>
#include <string>

#include "bench/analysis/interval.hpp"
#include "kernels/api/precision.hpp"

namespace bench {

/// Three significant digits, and commas from a thousand on.
std::string format_number(double value);
std::string format_count(Index count);

// These give "-" where there is no value.
std::string format_time(std::optional<double> nanoseconds);
/// "12.3x"
std::string format_ratio(std::optional<double> ratio);
std::string format_value(const std::optional<Interval>& ratio);
/// "11.9 to 12.8"
std::string format_range(const std::optional<Interval>& ratio);

}  // namespace bench
