// How far a case's time moves from one day to another, which the rounds of one day cannot show.
#pragma once

#include "bench/records/statistics.hpp"

namespace bench {

/// Two days' calls of a GPU case differ by at least this much.
inline constexpr double kLeastCallDeviation = 0.02;

/// In natural logarithms.
struct DaySpread {
  double centre = 0;     ///< The usual day's shift from the baseline's.
  double deviation = 0;  ///< Of a new day's shift from that.
};

/// From the days that the case has learned. While they are few, an assumption from its rounds has the larger weight.
DaySpread day_spread_of(const CaseResult& baseline, TimeOf time);

/// The share of a GPU case's call, or call with copies, that is not the device's time.
double host_share_of(const CaseResult& result, TimeOf time);

}  // namespace bench
