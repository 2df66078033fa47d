#pragma once

#include <span>
#include <vector>

#include "bench/records/result.hpp"

namespace bench {

// Each needs at least one value.
double median(std::vector<double> values);
/// Between the two nearest values: 0 gives the least, and 1 the most.
double quantile(std::vector<double> values, double share);
double mean(std::span<const double> values);
double geometric_mean(std::span<const double> values);
/// Of a sample; 0 for one value.
double standard_deviation(std::span<const double> values);

std::vector<double> logarithms(std::vector<double> values);

/// Picks one of a round's times.
using TimeOf = double (*)(const Round&);
inline double real_time(const Round& round) { return round.real_time; }
inline double call_time(const Round& round) { return round.call_time; }
/// A call with copies holds a whole call. Older files, whose two times were taken apart, may say otherwise.
inline double copy_time(const Round& round) { return std::max(round.call_time, round.copy_time.value_or(0)); }

std::vector<double> times(const CaseResult& result, TimeOf time);
/// Whether the case has rounds, and all of them took that time.
bool has_time(const CaseResult& result, TimeOf time);

/// One reading, such as `&Sample::launch_probe`, of every sample that has it.
std::vector<double> sample_readings(std::span<const Round> rounds, auto reading) {
  std::vector<double> values;
  for (const Round& round : rounds) {
    for (const Sample& sample : round.samples) {
      if (const std::optional<double> value = sample.*reading) values.push_back(*value);
    }
  }
  return values;
}

/// The median over the rounds that have this reading.
std::optional<double> median_reading(const CaseResult& result, std::optional<double> Round::* reading);

}  // namespace bench
