#include "bench/records/statistics.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "bench/support/mapped.hpp"

namespace bench {

double median(std::vector<double> values) {
  std::ranges::sort(values);
  return std::midpoint(values.at((values.size() - 1) / 2), values.at(values.size() / 2));
}

double quantile(std::vector<double> values, double share) {
  std::ranges::sort(values);
  const double place = share * static_cast<double>(values.size() - 1);
  const auto below = static_cast<std::size_t>(place);
  return std::lerp(values.at(below), values.at(std::min(below + 1, values.size() - 1)), place - std::floor(place));
}

double mean(std::span<const double> values) {
  return std::accumulate(values.begin(), values.end(), 0.0) / static_cast<double>(values.size());
}

double geometric_mean(std::span<const double> values) {
  return std::exp(mean(logarithms({values.begin(), values.end()})));
}

double standard_deviation(std::span<const double> values) {
  if (values.size() < 2) return 0;
  const double centre = mean(values);
  double squares = 0;
  for (const double value : values) squares += (value - centre) * (value - centre);
  return std::sqrt(squares / static_cast<double>(values.size() - 1));
}

std::vector<double> logarithms(std::vector<double> values) {
  for (double& value : values) value = std::log(value);
  return values;
}

std::optional<double> median_reading(const CaseResult& result, std::optional<double> Round::* reading) {
  std::vector<double> values;
  for (const Round& round : result.rounds) {
    if (const double value = (round.*reading).value_or(0); value > 0) values.push_back(value);
  }
  return values.empty() ? std::nullopt : std::optional(median(values));
}

std::vector<double> times(const CaseResult& result, TimeOf time) { return mapped(result.rounds, time); }

bool has_time(const CaseResult& result, TimeOf time) {
  return !result.rounds.empty() &&
         std::ranges::all_of(result.rounds, [&](const Round& round) { return time != copy_time || round.copy_time; });
}

}  // namespace bench
