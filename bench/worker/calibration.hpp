#pragma once

#include <vector>

namespace bench {

/// Seconds of a fixed load on so many threads, a few samples. It shares nothing with the code under test, so a change
/// in it is the machine's. Stored results are held against it, so the load must never change.
std::vector<double> calibration_samples(int threads);

}  // namespace bench
