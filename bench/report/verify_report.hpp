// What `bench verify` found. A case that passed has one round, with its error and no time.
#pragma once

#include <span>

#include "bench/records/result.hpp"
#include "bench/report/output.hpp"

namespace bench {

/// The document has counts and the largest error for each operation, implementation and precision.
Output verify_report(std::span<const CaseResult> results);

}  // namespace bench
