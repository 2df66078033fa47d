// The charts of the hardware report.
#pragma once

#include <vector>

#include "bench/analysis/ranking.hpp"
#include "bench/report/charts.hpp"

namespace bench {

/// The headline first, then the other standings that rest on everything or on a workload.
std::vector<BarChart> speed_bars(const Ranking& ranking);

/// One an operation, in fp32, for the reference and the fastest few.
std::vector<Plot> throughput_plots(const Ranking& ranking);

/// One for each of those machines that has roofs.
std::vector<Plot> roofline_plots(const Ranking& ranking);

/// Without dots if no machine has a price.
Plot price_plot(const Ranking& ranking);

}  // namespace bench
