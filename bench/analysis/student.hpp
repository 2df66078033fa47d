#pragma once

namespace bench {

/// The value that Student's t exceeds with the probability `tail`, which is below a half.
double student_quantile(double tail, int degrees);

}  // namespace bench
