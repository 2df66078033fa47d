#pragma once

#include <span>

#include "bench/gate/suspects.hpp"
#include "bench/run/cases.hpp"

namespace bench {

/// Measures the cases and judges them against the baseline. Suspects get more rounds and, if their tuner chose
/// differently, a second try with the baseline's algorithm. `context` is that of the new run.
Checked check_against_baseline(const Result& baseline, const Context& context, const Inventory& inventory,
                               std::span<const Case> cases, const Thresholds& thresholds);

}  // namespace bench
