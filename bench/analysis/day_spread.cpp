#include "bench/analysis/day_spread.hpp"

#include <algorithm>
#include <cmath>

#include "bench/analysis/change.hpp"

namespace bench {
namespace {

constexpr double kLeastDeviceDeviation = 0.0045;
constexpr double kMostFromRounds = 0.01;  // Noisier rounds were not seen to mean noisier days.
constexpr double kHostWorkDeviation = 0.2;
// Of a copy to or from the host, as seen between allocations of shared hosts.
constexpr double kPinnedCopyDeviation = 0.1;
constexpr double kPageableCopyDeviation = 0.3;
constexpr double kDaysOfAssumption = 2;

/// A case whose rounds differ, by where its memory lies for one, differs between days too. A CPU's days are told by
/// its calibration load.
double assumed_deviation(const CaseResult& baseline, TimeOf time) {
  if (!baseline.on_gpu()) return 0;
  if (time != real_time) return std::max(kLeastCallDeviation, kHostWorkDeviation * host_share_of(baseline, time));
  if (depends_on_host(baseline)) return is_pageable_copy(baseline) ? kPageableCopyDeviation : kPinnedCopyDeviation;
  const double of_rounds = standard_deviation(logarithms(times(baseline, real_time)));
  return std::hypot(kLeastDeviceDeviation, std::min(of_rounds, kMostFromRounds));
}

std::optional<double> ratio_on(const Day& day, TimeOf time) {
  if (time == real_time) return day.real_time;
  return time == call_time ? day.call_time : day.copy_time;
}

}  // namespace

DaySpread day_spread_of(const CaseResult& baseline, TimeOf time) {
  std::vector<double> shifts{0};  // The baseline's own day.
  for (const Day& day : baseline.days) {
    if (const std::optional<double> ratio = ratio_on(day, time)) shifts.push_back(std::log(*ratio));
  }
  const auto learned = static_cast<double>(shifts.size() - 1);
  const double seen = std::pow(standard_deviation(shifts), 2) * (1 + 1 / (learned + 1));
  const double variance = (kDaysOfAssumption * std::pow(assumed_deviation(baseline, time), 2) + learned * seen) /
                          (kDaysOfAssumption + learned);
  const double least = time == real_time ? kLeastDeviceDeviation : kLeastCallDeviation;
  return {mean(shifts), std::max(baseline.on_gpu() ? least : 0, std::sqrt(variance))};
}

double host_share_of(const CaseResult& result, TimeOf time) {
  return std::clamp(1 - median(times(result, real_time)) / median(times(result, time)), 0.0, 1.0);
}

}  // namespace bench
