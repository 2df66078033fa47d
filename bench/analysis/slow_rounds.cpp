#include "bench/analysis/slow_rounds.hpp"

#include <algorithm>

#include "bench/records/host_state.hpp"

namespace bench {
namespace {

constexpr double kFarOnDevice = 1.25;
constexpr double kFarOnHost = 2.5;  // A host's slow spell can double a time.
constexpr double kGoodPart = 0.2;
constexpr double kSlowOldRound = 0.85;  // As a quantile: beyond a lone accident, within a good part.

/// How much slower than in the old run the fixed loads were during this round.
double host_slowdown_in(const Round& round, const CaseResult& old) {
  double slowdown = 1;
  const auto weigh = [&](std::optional<double> before, std::optional<double> now) {
    if (before && now) slowdown = std::max(slowdown, *now / *before);
  };
  for (const auto load : {&Round::calibration_time, &Round::read_time}) weigh(median_reading(old, load), round.*load);
  weigh(launch_probe_of(old.rounds), launch_probe_of({&round, 1}));
  return slowdown;
}

}  // namespace

bool SlowRounds::are_a_good_part() const {
  return count >= 2 && static_cast<double>(count) >= kGoodPart * static_cast<double>(rounds);
}

SlowRounds find_slow_rounds(const CasePair& pair, TimeOf time, double threshold) {
  const std::vector<double> old = times(*pair.old, time);
  // A pageable copy has no calibration load, so its own fastest round tells how the host's memory does today.
  const double level = is_pageable_copy(*pair.old) ? typical_time(*pair.now, time) / typical_time(*pair.old, time) : 1;
  const double slow_before = quantile(old, kSlowOldRound) * std::max(1.0, level);
  std::vector<double> slow;
  for (const Round& round : pair.now->rounds) {
    const bool on_host = time != real_time || depends_on_host(*pair.old) || round.timing == "stream";
    const double limit = slow_before * std::max(on_host ? kFarOnHost : kFarOnDevice, 1 + threshold);
    if (time(round) <= limit || round.host_delayed) continue;
    if (time != real_time && time(round) - slow_before <= kLeastCallGrowth) continue;
    if (!on_host ||
        (round.other_load.value_or(0) < kBusyLoad && time(round) > limit * host_slowdown_in(round, *pair.old)))
      slow.push_back(time(round));
  }
  return {slow.size(), pair.now->rounds.size(), slow.empty() ? 1 : median(slow) / median(old)};
}

}  // namespace bench
