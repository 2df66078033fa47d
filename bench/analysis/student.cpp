#include "bench/analysis/student.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <numbers>

namespace bench {
namespace {

constexpr int kMostDegrees = 200;  // More would narrow an interval by a few percent at most.

/// P(|t| < √degrees · tan(angle)), from the finite series for whole degrees of freedom.
double central_probability(double angle, int degrees) {
  const bool is_odd = degrees % 2 == 1;
  double term = is_odd ? std::cos(angle) : 1;
  double sum = 0;
  for (int power = is_odd ? 1 : 0; power <= degrees - 2; power += 2) {
    sum += term;
    term *= std::cos(angle) * std::cos(angle) * (power + 1) / (power + 2);
  }
  return is_odd ? (angle + std::sin(angle) * sum) * 2 / std::numbers::pi : std::sin(angle) * sum;
}

}  // namespace

double student_quantile(double tail, int degrees) {
  degrees = std::clamp(degrees, 1, kMostDegrees);
  static std::map<std::pair<double, int>, double> known;  // Thousands of cases ask for the same few.
  const auto [entry, is_new] = known.try_emplace({tail, degrees});
  if (!is_new) return entry->second;
  double low = 0;
  double high = std::numbers::pi / 2;
  for (int step = 0; step < 60; ++step) {
    const double middle = (low + high) / 2;
    (central_probability(middle, degrees) < 1 - 2 * tail ? low : high) = middle;
  }
  return entry->second = std::sqrt(degrees) * std::tan(low);
}

}  // namespace bench
