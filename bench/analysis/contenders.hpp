#pragma once

#include "bench/analysis/ranking.hpp"

namespace bench {

/// A ranking with only its machines, its reference, its kind of time and its warnings.
Ranking gather_contenders(std::span<const StoredResult> files, const RankingRequest& request);

}  // namespace bench
