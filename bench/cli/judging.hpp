// What `check`, `compare` and `history` share.
#pragma once

#include "bench/cli/options.hpp"
#include "bench/report/verdict_report.hpp"

namespace bench {

/// --threshold, with the rules of --thresholds or of thresholds.csv in --dir.
Thresholds load_thresholds(const Options& options);

/// Writes --junit, prints the verdicts, and returns their exit code.
int deliver_verdicts(const Options& options, VerdictReport report);

}  // namespace bench
