// Machines side by side, for programs.
#pragma once

#include <string>

#include "bench/analysis/ranking.hpp"

namespace bench {

std::string ranking_json(const Ranking& ranking);

/// One row for each machine and each of: everything, an operation in a precision, a workload, a sustained problem.
std::string ranking_csv(const Ranking& ranking);

}  // namespace bench
