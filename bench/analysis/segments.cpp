#include "bench/analysis/segments.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numbers>
#include <numeric>

#include "bench/analysis/interval.hpp"
#include "bench/records/statistics.hpp"

namespace bench {
namespace {

constexpr std::size_t kShortestLevel = 2;
constexpr std::size_t kShortestSlope = 5;
constexpr double kOutlierNoises = 4;
constexpr double kMedianToDeviation = 1.4826;

struct Steps {
  double usual = 0;
  double noise = 0;  ///< Of one value.
};

/// From neighbours' differences, which a step or a slope hardly touches.
Steps steps_of(std::span<const double> values, double least_noise) {
  std::vector<double> steps;
  for (std::size_t i = 1; i < values.size(); ++i) steps.push_back(values[i] - values[i - 1]);
  const double usual = median(steps);
  for (double& step : steps) step = std::abs(step - usual) / std::numbers::sqrt2;
  const double rough = std::max(least_noise, kMedianToDeviation * median(steps));
  for (double& step : steps) step = step > kOutlierNoises * rough ? rough * rough : step * step;
  return {usual, std::max(least_noise, std::sqrt(mean(steps)))};
}

void flatten_outliers(std::vector<double>& values, const Steps& steps) {
  for (std::size_t i = 0; i < values.size(); ++i) {
    const double from_before = i > 0 ? values[i - 1] + steps.usual : values[1] - steps.usual;
    const double from_after = i + 1 < values.size() ? values[i + 1] - steps.usual : from_before;
    const double allowed = std::clamp(values[i], std::min(from_before, from_after), std::max(from_before, from_after));
    // The first value is judged by two later ones, lest an outlier in the second take it along.
    const bool agrees_with_third =
        i == 0 && std::abs(values[0] - (values[2] - 2 * steps.usual)) <= kOutlierNoises * steps.noise;
    if (std::abs(values[i] - allowed) > kOutlierNoises * steps.noise && !agrees_with_third)
      values[i] = std::midpoint(from_before, from_after);
  }
}

}  // namespace

std::vector<Segment> find_segments(std::vector<double> values, double least_noise, double false_alarms) {
  const std::size_t count = values.size();
  if (count < 2 * kShortestLevel) return {{0, count - 1, median(values)}};
  const Steps steps = steps_of(values, least_noise);
  flatten_outliers(values, steps);
  // Neighbouring differences overlap, so they are worth about two thirds of their number; the floor is worth some too.
  const int degrees = static_cast<int>(2 * count / 3 + 4);
  const double price =
      std::pow(student_quantile(false_alarms / 2 / static_cast<double>(count), degrees) * steps.noise, 2);

  std::vector<double> costs(count + 1, std::numeric_limits<double>::infinity());  // Of the first so many values.
  std::vector<Segment> closing(count + 1);
  costs[0] = 0;
  for (std::size_t first = 0; first < count; ++first) {
    double sum = 0;
    double squares = 0;
    double moment = 0;
    for (std::size_t last = first; last < count; ++last) {
      const auto length = static_cast<double>(last - first + 1);
      const double value = values[last] - values[first];
      sum += value;
      squares += value * value;
      moment += value * (length - 1);
      if (length < kShortestLevel) continue;
      const double centre = (length - 1) / 2;
      const double covariance = moment - centre * sum;
      const double slope = covariance / (length * (length * length - 1) / 12);
      const bool is_sloped = length >= kShortestSlope && slope * covariance > price;
      const double cost =
          costs[first] + price + squares - sum * sum / length + (is_sloped ? price - slope * covariance : 0);
      if (cost >= costs[last + 1]) continue;
      costs[last + 1] = cost;
      closing[last + 1] = {first, last, values[first] + sum / length - (is_sloped ? slope * centre : 0),
                           is_sloped ? slope : 0};
    }
  }
  std::vector<Segment> segments;
  for (std::size_t end = count; end > 0; end = closing[end].first) segments.push_back(closing[end]);
  std::ranges::reverse(segments);
  return segments;
}

}  // namespace bench
