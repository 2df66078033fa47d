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

std::string counted(std::size_t count, std::string_view noun) {
  return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

std::string format_bytes(Index bytes) { return fmt::format("{:.0f} GiB", static_cast<double>(bytes) / (1 << 30)); }

bool is_counted_in_bytes(const CaseResult& result) {
  constexpr double kMostFlopsPerByte = 2;
  return result.flops < kMostFlopsPerByte * result.bytes;
}

std::string format_rate(const CaseResult& result, double billionths, std::string_view unit) {
  const bool in_bytes = is_counted_in_bytes(result);
  const double work = in_bytes ? result.bytes : result.flops;
  return work > 0 ? fmt::format("{} {}/{}", format_number(work / billionths), in_bytes ? "GB" : "GFLOP", unit) : "-";
}

std::string format_watts(std::optional<double> watts) { return watts ? format_number(*watts) + " W" : "-"; }

std::string format_joules(std::optional<double> joules) {
  if (!joules) return "-";
  return *joules < 1 ? format_number(*joules * 1e3) + " mJ" : format_number(*joules) + " J";
}

std::string format_percent(std::optional<double> share) {
  if (!share) return "-";
  return *share < 0.1 ? fmt::format("{:g}%", std::round(*share * 1000) / 10) : fmt::format("{:.0f}%", *share * 100);
}

std::string format_value(const std::optional<Interval>& ratio) { return ratio ? format_ratio(ratio->value) : "-"; }

std::string format_range(const std::optional<Interval>& ratio) {
  return ratio ? format_number(ratio->low) + " to " + format_number(ratio->high) : "-";
}

std::string format_ratio(std::optional<double> ratio) { return ratio ? format_number(*ratio) + "x" : "-"; }

}  // namespace bench
