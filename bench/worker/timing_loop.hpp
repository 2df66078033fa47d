// The timing loops, which Google Benchmark drives. Counts are fixed beforehand and all preparing stays outside, since
// its own calibration re-enters a benchmark and, with manual time, over-iterates.
#pragma once

#include <functional>
#include <vector>

#include "kernels/sdk/precision.hpp"

namespace bench {

/// Seconds a call on the host's clock, one value a sample of `calls` calls. `before` runs untimed ahead of each sample.
std::vector<double> time_calls(const std::function<void()>& call, Index calls, int samples,
                               const std::function<void()>& before);

/// Likewise for work that times itself and returns its seconds, one value a call.
std::vector<double> time_replays(const std::function<double()>& replay, int samples,
                                 const std::function<void()>& before);

}  // namespace bench
