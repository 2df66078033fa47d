#include "bench/report/units.hpp"

#include <fmt/format.h>

#include <cmath>

namespace bench {

std::string format_number(double value) {
  if (!std::isfinite(value) || value <= 0 || value >= 1e15 || value < 1e-4) return fmt::format("{:.3g}", value);
  // Rounded first, so that 9.996 prints as 10.0 and not as 10.00.
  const int magnitude = static_cast<int>(std::floor(std::log10(std::stod(fmt::format("{:.2e}", value))) + 1e-9));
  return magnitude < 3 ? fmt::format("{:.{}f}", value, 2 - magnitude) : format_count(std::llround(value));
}

std::string format_count(Index count) {
  std::string text = std::to_string(count);
  for (auto position = std::ssize(text) - 3; position > 0; position -= 3) text.insert(position, ",");
  return text;
}

std::string format_time(std::optional<double> nanoseconds) {
  if (!nanoseconds) return "-";
  double value = *nanoseconds;
  for (const char* unit : {" ns", " us", " ms"}) {
    if (value < 999.5) return format_number(value) + unit;
    value /= 1000;
  }
  return format_number(value) + " s";
}

std::string format_value(const std::optional<Interval>& ratio) { return ratio ? format_ratio(ratio->value) : "-"; }

std::string format_range(const std::optional<Interval>& ratio) {
  return ratio ? format_number(ratio->low) + " to " + format_number(ratio->high) : "-";
}

std::string format_ratio(std::optional<double> ratio) { return ratio ? format_number(*ratio) + "x" : "-"; }

}  // namespace bench
