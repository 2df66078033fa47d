#include "bench/analysis/estimate.hpp"

#include <algorithm>
#include <cmath>

#include "bench/records/host_state.hpp"
#include "bench/support/mapped.hpp"

namespace bench {
namespace {

/// How far whole runs lie apart even where all of a run's samples agree, as repeated runs have shown.
struct Floor {
  double shared;
  double own;
};
constexpr Floor kDeviceFloor{0.007, 0.015};
constexpr Floor kCpuFloor{0.18, 0.10};
constexpr Floor kLaunchFloor{0.18, 0.10};  // For the part of a GPU's call that is the host's work.

/// How much the values differ among themselves, in the sense of a standard deviation of their logarithms.
double spread_of(const std::vector<double>& values) {
  constexpr double kDeviationsBetweenQuartiles = 1.35;
  return std::log(quantile(values, 0.75) / quantile(values, 0.25)) / kDeviationsBetweenQuartiles;
}

/// The same from the faster half alone, since how slow the slow spells were says nothing of the quiet samples.
double quiet_spread_of(const std::vector<double>& samples) {
  constexpr double kDeviationsToMedian = 1.28;
  return std::log(median(samples) / quantile(samples, kQuietSamples)) / kDeviationsToMedian;
}

/// How much faster a CPU case may be on a quieter host, if even its quiet samples were crowded. Cases slow by about the
/// square of the probe. Steady crowding may be the machine's nature, so it counts only as far as the probe also moved.
double crowding_reach(const CaseResult& result) {
  const std::vector<double> together = sample_readings(result.rounds, &Sample::arithmetic_probe);
  const std::vector<double> alone = sample_readings(result.rounds, &Sample::lone_probe);
  if (together.empty() || alone.empty()) return 0;
  const double crowding = crowding_in(together, alone);
  const auto [least, most] = std::ranges::minmax(together);
  return std::log(std::min(std::pow(std::max(crowding, 1.0), 2), most / least));
}

Estimate of_device_clock(const CaseResult& result) {
  constexpr double kDeviationsToNextRun = 2.33;  // 1.645 for nine in ten, times √2 for two runs' errors.
  constexpr double kReachOfOneRound = 0.03;
  const std::vector<double> rounds = times(result, real_time);
  const double seen = rounds.size() == 1 ? kReachOfOneRound
                                         : kDeviationsToNextRun * standard_deviation(logarithms(rounds)) /
                                               std::sqrt(static_cast<double>(rounds.size()));
  return {median(rounds), kDeviceFloor.shared, std::hypot(kDeviceFloor.own, seen)};
}

Estimate of_host_clock(const CaseResult& result, TimeOf which) {
  std::vector<double> values;
  double load = 0;
  for (const Round& round : result.rounds) {
    for (const Sample& sample : round.samples)
      values.push_back(which({sample.call_time, sample.call_time, sample.copy_time}));
    load = std::max(load, round.other_load.value_or(0));
  }
  const bool has_samples = !values.empty();
  if (!has_samples) values = times(result, which);
  const double value = quantile(values, has_samples ? kQuietSamples : 0.5);
  const double seen = has_samples ? quiet_spread_of(values) : spread_of(values);
  if (!result.on_gpu())
    return {value, std::hypot(kCpuFloor.shared, load, crowding_reach(result)), std::hypot(kCpuFloor.own, seen)};
  const Estimate device = of_device_clock(result);
  const double host_share = std::clamp(1 - device.value / value, 0.0, 1.0);
  return {value, std::hypot(device.shared_reach, host_share * kLaunchFloor.shared),
          std::hypot(device.own_reach, host_share * kLaunchFloor.own, seen)};
}

/// `shares` add up to 1.
Estimate combined(double value, std::span<const Estimate> estimates, std::span<const double> shares) {
  Estimate whole{value};
  for (std::size_t i = 0; i < estimates.size(); ++i) {
    whole.shared_reach += shares[i] * estimates[i].shared_reach;
    whole.own_reach = std::hypot(whole.own_reach, shares[i] * estimates[i].own_reach);
  }
  return whole;
}

}  // namespace

Interval Estimate::interval() const {
  const double factor = std::exp(std::hypot(shared_reach, own_reach));
  return {value, value / factor, value * factor};
}

Estimate estimate(const CaseResult& result, TimeOf which) {
  if (!result.on_gpu()) return of_host_clock(result, real_time);
  return which == real_time ? of_device_clock(result) : of_host_clock(result, which);
}

Estimate operator/(const Estimate& above, const Estimate& below) {
  return {above.value / below.value, std::hypot(above.shared_reach, below.shared_reach),
          std::hypot(above.own_reach, below.own_reach)};
}

Estimate geometric_mean(std::span<const Estimate> estimates) {
  return combined(geometric_mean(mapped(estimates, &Estimate::value)), estimates,
                  std::vector(estimates.size(), 1 / static_cast<double>(estimates.size())));
}

Estimate weighted_sum(std::span<const Estimate> estimates, std::span<const double> counts) {
  std::vector<double> shares(estimates.size());
  double sum = 0;
  for (std::size_t i = 0; i < shares.size(); ++i) sum += shares[i] = counts[i] * estimates[i].value;
  for (double& share : shares) share /= sum;
  return combined(sum, estimates, shares);
}

}  // namespace bench
