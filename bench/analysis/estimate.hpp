// A time or a ratio with how far the next run's may lie from it. docs/measuring.md gives the method and its trials.
#pragma once

#include <span>

#include "bench/analysis/interval.hpp"
#include "bench/records/statistics.hpp"

namespace bench {

/// The two reaches are natural logarithms. Together they hold the next run's figure nine times in ten.
struct Estimate {
  double value = 0;
  double shared_reach = 0;  ///< What moves all of a run's cases at once, and so stays in their mean.
  double own_reach = 0;     ///< What each case has to itself.

  [[nodiscard]] Interval interval() const;
};

/// Of a case with at least one round.
Estimate estimate(const CaseResult& result, TimeOf which);

Estimate operator/(const Estimate& above, const Estimate& below);

/// Needs at least one.
Estimate geometric_mean(std::span<const Estimate> estimates);
Estimate weighted_sum(std::span<const Estimate> estimates, std::span<const double> counts);

}  // namespace bench
