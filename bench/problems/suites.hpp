// From suites, names and seeds to problems.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "kernels/sdk/operation.hpp"

namespace bench {

/// In the order of the enumeration.
inline const std::vector<std::string> kSuiteNames{"quick", "standard", "full", "edge", "models"};

std::vector<Problem> suite_problems(Suite suite);

/// `count` shapes of moderate cost for each operation, in each of its precisions; the same ones for the same seed.
std::vector<Problem> random_problems(int count, std::uint64_t seed);

}  // namespace bench
