#include "bench/analysis/day_spread.hpp"

#include <algorithm>
#include <cmath>

#include "bench/analysis/change.hpp"
#include "bench/records/hardware.hpp"

namespace bench {
namespace {

constexpr double kLeastDeviceDeviation = 0.0045;
constexpr double kMostFromRounds = 0.01;  // Noisier rounds were not seen to mean noisier days.
constexpr double kHostWorkDeviation = 0.2;
// Of a copy to or from the host, as seen between allocations of shared hosts.
constexpr double kPinnedCopyDeviation = 0.1;
constexpr double kPageableCopyDeviation = 0.3;
constexpr double kDaysOfAssumption = 2;

/// A call that outlasts the device's work by far more than one launch and wait is bound by its launches. So more of
/// it is the host's than shows.
double assumed_call_deviation(const CaseResult& baseline, TimeOf time) {
  constexpr double kManyLaunches = 1e5;  // In nanoseconds.
  constexpr double kLaunchBoundShare = 0.5;
  const bool is_launch_bound = typical_time(baseline, call_time) - typical_time(baseline) > kManyLaunches;
  const double share = std::max(host_share_of(baseline, time), is_launch_bound ? kLaunchBoundShare : 0);
  return std::max(kLeastCallDeviation, kHostWorkDeviation * share);
}

/// A case whose rounds differ, by where its memory lies for one, differs between days too. A CPU's days are told by
/// its calibration load.
double assumed_deviation(const CaseResult& baseline, TimeOf time) {
  if (!baseline.on_gpu()) return 0;
  const double of_call = time == real_time ? 0 : assumed_call_deviation(baseline, time);
  if (depends_on_host(baseline))
    return std::max(of_call, is_pageable_copy(baseline) ? kPageableCopyDeviation : kPinnedCopyDeviation);
  if (time != real_time) return of_call;
  const double of_rounds = standard_deviation(logarithms(times(baseline, real_time)));
  return std::hypot(kLeastDeviceDeviation, std::min(of_rounds, kMostFromRounds));
}

std::optional<double> ratio_on(const Day& day, TimeOf time) {
  if (time == real_time) return day.real_time;
  return time == call_time ? day.call_time : day.copy_time;
}

/// The baseline's own day is the shift 0.
std::vector<double> shifts_of(const CaseResult& baseline, TimeOf time) {
  std::vector<double> shifts{0};
  for (const Day& day : baseline.days) {
    if (const std::optional<double> ratio = ratio_on(day, time)) shifts.push_back(std::log(*ratio));
  }
  return shifts;
}

/// Those of the device time on the new run's card. A day whose card is unknown is taken to be from the baseline's.
std::vector<double> shifts_on_card(const CaseResult& baseline, const Cards& cards) {
  if (!cards.now || !cards.now->id) return {};
  std::vector<double> shifts;
  if (cards.now->id == cards.old) shifts.push_back(0);
  for (const Day& day : baseline.days) {
    if (cards.now->id == (day.gpu_id ? day.gpu_id : cards.old)) shifts.push_back(std::log(day.real_time));
  }
  return shifts;
}

}  // namespace

double DaySpread::reach(double deviations) const {
  // Cards differ by fixed steps. A normal tail drawn from one such step would reach so far that it hid a 10% slowdown.
  constexpr double kBeyondFarthestDay = 0.01;
  const double normal = deviations * deviation;
  if (!farthest) return normal;
  return std::max(cache_edge, std::min(normal, std::hypot(deviations * assumed, *farthest + kBeyondFarthestDay)));
}

DaySpread day_spread_of(const CaseResult& baseline, TimeOf time, const Cards& cards) {
  const bool is_device_time = time == real_time && !depends_on_host(baseline);
  std::vector<double> shifts = shifts_on_card(baseline, cards);
  const bool is_new_card = cards.now && cards.now->id && shifts.empty();
  if (!is_device_time || shifts.empty()) shifts = shifts_of(baseline, time);
  const auto learned = static_cast<double>(shifts.size() - 1);
  const double assumed = assumed_deviation(baseline, time);
  const double seen = std::pow(standard_deviation(shifts), 2) * (1 + 1 / (learned + 1));
  const double variance = (kDaysOfAssumption * assumed * assumed + learned * seen) / (kDaysOfAssumption + learned);
  const double least = time == real_time ? kLeastDeviceDeviation : kLeastCallDeviation;
  DaySpread spread{mean(shifts), std::max(baseline.on_gpu() ? least : 0, std::sqrt(variance)), assumed};
  if (!is_device_time) {
    // A new card sits in a new host, and hosts differ too rarely and too much for quiet days to vouch for it.
    if (is_new_card) spread.deviation = std::max(spread.deviation, assumed);
    return spread;
  }
  spread.farthest = std::max(std::ranges::max(shifts) - spread.centre, spread.centre - std::ranges::min(shifts));
  spread.cache_edge = cache_edge_reach(baseline, cards);
  return spread;
}

double cache_edge_reach(const CaseResult& baseline, const Cards& cards) {
  if (depends_on_host(baseline) || !cards.now || !cards.now->id || !shifts_on_card(baseline, cards).empty()) return 0;
  const double roof = memory_roof(*cards.now);
  if (roof == 0 || baseline.bytes <= static_cast<double>(cards.now->l2_bytes) / 2) return 0;
  return std::max(0.0, std::log(1e9 * baseline.bytes / roof / typical_time(baseline)));
}

double host_share_of(const CaseResult& result, TimeOf time) {
  return std::clamp(1 - median(times(result, real_time)) / median(times(result, time)), 0.0, 1.0);
}

}  // namespace bench
