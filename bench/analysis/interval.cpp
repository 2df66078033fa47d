#include "bench/analysis/interval.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <vector>

#include "bench/results/statistics.hpp"

namespace bench {
namespace {

/// Student's two-sided 95% points. Past the table its last entry stands in, which is at most 14% too wide.
double student_95(std::size_t degrees) {
  constexpr std::array kPoints{12.706, 4.303, 3.182, 2.776, 2.571, 2.447, 2.365, 2.306, 2.262, 2.228};
  return kPoints.at(std::min(degrees, kPoints.size()) - 1);
}

double standard_error_of_logs(std::span<const double> values) {
  std::vector<double> logs(values.size());
  std::ranges::transform(values, logs.begin(), [](double value) { return std::log(value); });
  return standard_deviation(logs) / std::sqrt(static_cast<double>(logs.size()));
}

}  // namespace

Interval ratio_interval(std::span<const double> numerators, std::span<const double> denominators) {
  const double ratio = geometric_mean(numerators) / geometric_mean(denominators);
  const double margin = std::exp(student_95(std::min(numerators.size(), denominators.size()) - 1) *
                                 std::hypot(standard_error_of_logs(numerators), standard_error_of_logs(denominators)));
  return {ratio, ratio / margin, ratio * margin};
}

}  // namespace bench
