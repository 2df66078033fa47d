#pragma once

namespace bench {

/// A figure between its bounds.
struct Interval {
  double value = 0;
  double low = 0;
  double high = 0;
};

/// The value that Student's t exceeds with the probability `tail`, which is below a half.
double student_quantile(double tail, int degrees);

}  // namespace bench
