#include "bench/report/units.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace bench {
namespace {

/// With so many significant digits. `rounded` is std::round, std::floor or std::ceil.
std::string with_digits(double value, int digits, double (*rounded)(double)) {
  if (!std::isfinite(value) || value <= 0 || value >= 1e15 || value < 1e-4)
    return fmt::format("{:.{}g}", value, digits);
  const auto last_place = [&](double number) {
    return static_cast<int>(std::floor(std::log10(number) + 1e-9)) + 1 - digits;
  };
  const double unit = std::pow(10, last_place(value));
  constexpr double kFine = 1e6;  // So that 1.2 stays 1.2 in either direction, though no double is.
  const double kept = rounded(std::round(value / unit * kFine) / kFine) * unit;
  return last_place(kept) < 0 ? fmt::format("{:.{}f}", kept, -last_place(kept)) : format_count(std::llround(kept));
}

struct Digits {
  std::string value, low, high;
};

Digits earned_digits(const Interval& interval, double unit = 1, int least = 1) {
  constexpr double kThreeDigitReach = 1.04;
  constexpr double kTwoDigitReach = 2;
  const double reach = interval.high / interval.value;
  const int digits = std::max(least, 1 + (reach < kTwoDigitReach ? 1 : 0) + (reach < kThreeDigitReach ? 1 : 0));
  return {with_digits(interval.value / unit, digits, std::round), with_digits(interval.low / unit, digits, std::floor),
          with_digits(interval.high / unit, digits, std::ceil)};
}

/// With up to three digits where fewer would round a bound to 1, and a win or a loss would read as a tie.
Digits ratio_digits(const Interval& ratio) {
  const auto ends_within = [&](double low, double high) {
    return (ratio.low > 1 && ratio.low < low) || (ratio.high < 1 && ratio.high > high);
  };
  return earned_digits(ratio, 1, 1 + (ends_within(2, 0.9) ? 1 : 0) + (ends_within(1.1, 0.99) ? 1 : 0));
}

/// The nanoseconds in the unit that suits a time, and its name.
std::pair<double, std::string> unit_for(double nanoseconds) {
  double unit = 1;
  for (const char* name : {" ns", " us", " ms"}) {
    if (nanoseconds < 999.5 * unit) return {unit, name};
    unit *= 1000;
  }
  return {unit, " s"};
}

}  // namespace

std::string format_number(double value) {
  if (!std::isfinite(value) || value <= 0 || value >= 1e15 || value < 1e-4) return fmt::format("{:.3g}", value);
  // Rounded first, so that 9.996 prints as 10.0 and not as 10.00.
  const int magnitude = static_cast<int>(std::floor(std::log10(std::stod(fmt::format("{:.2e}", value))) + 1e-9));
  return magnitude < 3 ? fmt::format("{:.{}f}", value, 2 - magnitude) : format_count(std::llround(value));
}

std::string format_count(Index count) { return fmt::to_string(fmt::group_digits(count)); }

std::string format_time(std::optional<double> nanoseconds) {
  if (!nanoseconds) return "-";
  const auto [unit, name] = unit_for(*nanoseconds);
  return format_number(*nanoseconds / unit) + name;
}

std::string counted(std::size_t count, std::string_view noun) {
  return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

std::string format_bytes(Index bytes) { return fmt::format("{:.0f} GiB", static_cast<double>(bytes) / (1 << 30)); }

std::string format_bytes(double bytes) { return format_bytes(static_cast<Index>(std::min(bytes, 1e18))); }

bool is_counted_in_bytes(const CaseResult& result) {
  constexpr double kMostFlopsPerByte = 2;
  return result.flops < kMostFlopsPerByte * result.bytes;
}

std::string format_rate(const CaseResult& result, double billionths, std::string_view unit) {
  const bool in_bytes = is_counted_in_bytes(result);
  const double work = in_bytes ? result.bytes : result.flops;
  return work > 0 ? fmt::format("{} {}/{}", format_number(work / billionths), in_bytes ? "GB" : "GFLOP", unit) : "-";
}

std::string format_rate(const CaseResult& result, const Estimate& nanoseconds) {
  const bool in_bytes = is_counted_in_bytes(result);
  const Estimate rate = Estimate{in_bytes ? result.bytes : result.flops} / nanoseconds;
  return rate.value > 0 ? earned_digits(rate.interval()).value + (in_bytes ? " GB/s" : " GFLOP/s") : "-";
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

std::string format_value(const std::optional<Interval>& ratio) {
  return ratio ? ratio_digits(*ratio).value + "x" : "-";
}

std::string format_range(const std::optional<Interval>& ratio) {
  return ratio ? ratio_digits(*ratio).low + " to " + ratio_digits(*ratio).high : "-";
}

std::string ratio_with_range(const std::optional<Estimate>& ratio) {
  if (!ratio) return "-";
  const auto [value, low, high] = ratio_digits(ratio->interval());
  return fmt::format("{}x ({}-{})", value, low, high);
}

std::string time_with_range(const std::optional<Estimate>& nanoseconds) {
  if (!nanoseconds) return "-";
  const auto [unit, name] = unit_for(nanoseconds->value);
  const auto [value, low, high] = earned_digits(nanoseconds->interval(), unit);
  return fmt::format("{}{} ({}-{})", value, name, low, high);
}

std::string ratio_range(const std::optional<Estimate>& ratio) {
  if (!ratio) return "-";
  const auto [value, low, high] = ratio_digits(ratio->interval());
  return fmt::format("{}-{}x", low, high);
}

std::string time_range(const std::optional<Estimate>& nanoseconds) {
  if (!nanoseconds) return "-";
  const auto [unit, name] = unit_for(nanoseconds->interval().high);
  const auto [value, low, high] = earned_digits(nanoseconds->interval(), unit);
  return fmt::format("{}-{}{}", low, high, name);
}

std::string format_ratio(std::optional<double> ratio) { return ratio ? format_number(*ratio) + "x" : "-"; }

}  // namespace bench
