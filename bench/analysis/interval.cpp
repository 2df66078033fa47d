#include "bench/analysis/interval.hpp"

#include <boost/math/distributions/students_t.hpp>

#include <algorithm>
#include <map>

namespace bench {

double student_quantile(double tail, int degrees) {
  constexpr int kMostDegrees = 200;  // More would narrow an interval by a few percent at most.
  degrees = std::clamp(degrees, 1, kMostDegrees);
  static std::map<std::pair<double, int>, double> known;  // Thousands of cases ask for the same few.
  const auto [entry, is_new] = known.try_emplace({tail, degrees});
  if (is_new) entry->second = boost::math::quantile(complement(boost::math::students_t(degrees), tail));
  return entry->second;
}

}  // namespace bench
